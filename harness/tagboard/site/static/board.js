// Sorting, filtering, picking and downloading on a board.
"use strict";

const table = document.getElementById("board");
const rows = all("tbody tr", table);
const headers = all("th[data-key]", table);
const form = document.querySelector(".controls");
const fields = all("[name]", form);
const boxes = all(".pick input", table);
const MOST_PICKS = 4;

function sort() {
  const header = headers.find((each) => each.dataset.key === address.get("sort")) ?? headers[0];
  const order = new Map([["asc", "ascending"], ["desc", "descending"]]).get(address.get("order")) ?? header.dataset.order;
  const sign = order === "descending" ? -1 : 1;
  const cell = (row) => row.cells[header.cellIndex];
  const byTitle = (a, b) => sign * cell(a).textContent.localeCompare(cell(b).textContent, "en", { numeric: true });
  const byValue = (a, b) => {
    const [first, second] = [a, b].map((row) => Number(cell(row).dataset.value));
    // A missing value is last in either direction.
    return Number.isNaN(first) - Number.isNaN(second) || sign * (first - second) || 0;
  };
  const sorted = rows.toSorted(header.dataset.key === "entry" ? byTitle : byValue);
  // Moving a row takes the keyboard's focus off it.
  if (sorted.some((row, position) => row.sectionRowIndex !== position)) table.tBodies[0].append(...sorted);
  for (const each of headers) each.ariaSort = each === header ? order : null;
}

function filter() {
  for (const field of fields) {
    if (field.value !== address.get(field.name)) field.value = address.get(field.name);
    if (field.selectedIndex === -1) field.value = "";
  }
  const { q, ...choices } = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  const words = q.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const about = row.dataset;
    const text = [row.querySelector("th a").textContent, ...Object.values(about)].join(" ").toLowerCase();
    const has = ([key, value]) => !value || (key === "encoder" ? about.encoder.split(" ") : [about[key]]).includes(value);
    row.hidden = !(words.every((word) => text.includes(word)) && Object.entries(choices).every(has));
  }
  const shown = new Set(shownRows().map((row) => row.dataset.entry));
  for (const mark of all("#costs .mark")) mark.classList.toggle("dimmed", !shown.has(mark.dataset.entry));
  const total = `${rows.length} ${rows.length === 1 ? "entry" : "entries"}`;
  document.getElementById("shown").textContent = shown.size < rows.length ? `${shown.size} of ${total}` : total;
  document.getElementById("nothing").hidden = shown.size > 0;
}

function shownRows() {
  return all("tbody tr:not([hidden])", table);
}

function pick() {
  const picked = address.list("pick").filter((name) => boxes.some((box) => box.value === name)).slice(0, MOST_PICKS);
  for (const box of boxes) {
    box.checked = picked.includes(box.value);
    box.disabled = picked.length === MOST_PICKS && !box.checked;
  }
  const link = document.getElementById("compare");
  link.search = entriesQuery(picked);
  link.textContent = picked.length ? `Compare ${picked.length} picked` : "Compare";
  link.classList.toggle("ready", picked.length > 1);
}

/** The lines of the board's CSV file are in the page, since a page on disk may not fetch that file. */
function offerShown() {
  const [header, ...lines] = JSON.parse(document.getElementById("csv").textContent);
  const chosen = shownRows().map((row) => lines[rows.indexOf(row)]);
  const link = document.getElementById("download-shown");
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([header, ...chosen], { type: "text/csv" }));
  link.textContent = `CSV of the ${chosen.length} shown`;
  link.hidden = chosen.length === 0;
}

for (const header of headers) {
  const button = makeButton("", "", () => {
    const turned = { ascending: "desc", descending: "asc" }[header.ariaSort] ?? "";
    address.set({ sort: header.dataset.key, order: turned });
  });
  button.append(...header.childNodes);
  header.append(button);
}
form.addEventListener("input", ({ target }) => address.set({ [target.name]: target.value }, target.name === "q" && "q"));
form.addEventListener("submit", (event) => event.preventDefault());
document.querySelector("#nothing button").addEventListener("click", () => {
  address.set(Object.fromEntries(fields.map((field) => [field.name, ""])));
  fields[0].focus();
});
table.addEventListener("change", () => {
  address.set({ pick: boxes.filter((box) => box.checked).map((box) => box.value).join(",") }, "pick");
});
// A suite's table has no picks and no file of its own.
(boxes.length ? [sort, filter, pick, offerShown] : [sort, filter]).forEach(address.follow);
