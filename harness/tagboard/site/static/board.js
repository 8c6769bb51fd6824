// Sorting, filtering and picking on a board.
"use strict";

const table = document.getElementById("board");
const rows = all("tbody tr", table);
const headers = all("th[data-key]", table);
const form = document.querySelector(".controls");
const fields = all("[name]", form);
const boxes = all(".pick input", table);

function sort() {
  const header = headers.find((each) => each.dataset.key === address.get("sort")) ?? headers[0];
  const order = { asc: "ascending", desc: "descending" }[address.get("order")] ?? header.dataset.order;
  const sign = order === "descending" ? -1 : 1;
  const cell = (row) => row.cells[header.cellIndex];
  const byTitle = (a, b) => sign * cell(a).textContent.localeCompare(cell(b).textContent, "en", { numeric: true });
  const byValue = (a, b) => {
    const [first, second] = [a, b].map((row) => Number(cell(row).dataset.value));
    // A missing value is last in either direction.
    return Number.isNaN(first) - Number.isNaN(second) || sign * (first - second) || 0;
  };
  table.tBodies[0].append(...[...rows].sort(header.dataset.key === "entry" ? byTitle : byValue));
  table.classList.toggle("reordered", header !== headers[0] || sign < 0);
  for (const each of headers) each.ariaSort = each === header ? order : null;
}

function filter() {
  const { q, modality, family, encoder } = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  const words = q.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const about = row.dataset;
    const text = [row.querySelector("th a").textContent, ...Object.values(about)].join(" ").toLowerCase();
    row.hidden = !(
      words.every((word) => text.includes(word)) &&
      (!modality || about.modality === modality) &&
      (!family || about.family === family) &&
      (!encoder || about.encoder.split(" ").includes(encoder))
    );
  }
  const shown = new Set(rows.filter((row) => !row.hidden).map((row) => row.dataset.entry));
  for (const mark of all(".mark")) mark.classList.toggle("dimmed", !shown.has(mark.dataset.entry));
  const total = `${rows.length} ${rows.length === 1 ? "entry" : "entries"}`;
  document.getElementById("shown").textContent = shown.size < rows.length ? `${shown.size} of ${total}` : total;
  document.getElementById("nothing").hidden = shown.size > 0;
}

function pick() {
  const picked = boxes.filter((box) => box.checked).map((box) => box.value);
  for (const box of boxes) box.disabled = picked.length >= 4 && !box.checked;
  const link = document.getElementById("compare");
  link.search = picked.length ? `entries=${picked.join(",")}` : "";
  link.textContent = picked.length ? `Compare ${picked.length} picked` : "Compare";
  link.classList.toggle("ready", picked.length > 1);
}

function keepFilters() {
  address.set(Object.fromEntries(fields.map((field) => [field.name, field.value])));
  filter();
}

for (const header of headers) {
  const button = makeButton("", "", () => {
    const turned = { ascending: "desc", descending: "asc" }[header.ariaSort] ?? "";
    address.set({ sort: header.dataset.key, order: turned });
    sort();
  });
  button.append(...header.childNodes);
  header.append(button);
}
for (const field of fields) {
  field.value = address.get(field.name);
  if (field.selectedIndex === -1) field.value = "";
}
form.addEventListener("input", keepFilters);
form.addEventListener("submit", (event) => event.preventDefault());
document.querySelector("#nothing button").addEventListener("click", () => {
  form.reset();
  keepFilters();
});
table.addEventListener("change", pick);
addEventListener("pageshow", pick); // the browser restores ticks on the way back
sort();
filter();
