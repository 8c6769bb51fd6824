// Shows the entries that are picked. Every figure was worked out when the site was built.
"use strict";

const pairs = JSON.parse(document.getElementById("pairs").textContent);
const selects = all("#picker select");
const names = all("option", selects[0]).slice(1).map((option) => option.value);

function pairItem(first, second, reach) {
  const pair = pairs[`${first} ${second}`];
  const item = document.getElementById("pair").content.cloneNode(true);
  for (const part of all("[data-profiles]", item)) part.hidden = !pair.profiles;
  for (const part of all("[data-field]", item)) {
    part.textContent = pair[part.dataset.field] ?? "";
    part.hidden = !part.textContent;
  }
  const strip = item.querySelector(".strip");
  if (pair.strip) {
    const [low, mean, high] = pair.strip.map((value) => `${50 + (46 * value) / reach}%`);
    strip.querySelector(".span").setAttribute("x1", low);
    strip.querySelector(".span").setAttribute("x2", high);
    strip.querySelector("circle").setAttribute("cx", mean);
  } else {
    strip.remove();
  }
  return item;
}

/** Fewer than two are made up with the board's leaders. */
function readPicks() {
  const known = address.list("entries").filter((name) => names.includes(name));
  return [...new Set([...known, ...names])].slice(0, Math.min(Math.max(known.length, 2), selects.length));
}

function show() {
  const asked = address.list("entries");
  const picked = readPicks();
  selects.forEach((select, position) => {
    select.value = picked[position] ?? "";
    select.closest("label").hidden = position > picked.length || position >= names.length;
    for (const option of select.options) {
      option.disabled = option.value ? option.value !== select.value && picked.includes(option.value) : position < 2;
    }
  });
  for (const link of all(".switcher a")) link.search = entriesQuery(asked);
  for (const part of all("#comparison [data-entry]")) {
    const position = picked.indexOf(part.dataset.entry);
    part.toggleAttribute("hidden", position < 0);
    selects.forEach((_, each) => part.classList.toggle(`series-${each}`, each === position));
  }
  const ranked = names.filter((name) => picked.includes(name));
  const couples = ranked.flatMap((first, position) => ranked.slice(position + 1).map((second) => [first, second]));
  const reach = Math.max(1e-4, ...couples.flatMap((couple) => pairs[couple.join(" ")].strip ?? []).map(Math.abs));
  document.querySelector(".pairs").replaceChildren(...couples.map((couple) => pairItem(...couple, reach)));
  document.getElementById("differences").hidden = couples.length === 0;
  for (const card of all("#profiles")) card.hidden = !card.querySelector("tr[data-entry]:not([hidden])");

  const unknown = asked.filter((name) => !names.includes(name));
  const hint = document.getElementById("hint");
  hint.textContent = [
    unknown.length ? `Not on this board: ${unknown.join(", ")}.` : "",
    asked.length - unknown.length > selects.length ? `Only the first ${selects.length} are shown.` : "",
    names.length < 2 ? "This board has only one entry." : "",
  ].join(" ").trim();
  hint.hidden = !hint.textContent;
}

document.getElementById("picker").addEventListener("change", () => {
  address.set({ entries: selects.map((select) => select.value).filter(Boolean).join(",") });
});
address.follow(show);
