// Shows the entries that are picked. Every figure was worked out when the site was built.
"use strict";

const pairs = JSON.parse(document.getElementById("pairs").textContent);
const selects = all("#picker select");
const names = all("option", selects[0]).slice(1).map((option) => option.value);

function pairItem(first, second, reach) {
  const pair = pairs[`${first} ${second}`];
  const item = document.getElementById("pair").content.cloneNode(true);
  item.querySelector("[data-first]").textContent = first;
  item.querySelector("[data-second]").textContent = second;
  for (const part of all("[data-profiles]", item)) part.hidden = !pair.profiles;
  for (const part of all("[data-field]", item)) part.textContent = pair[part.dataset.field] ?? "";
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

function show(notice = "") {
  const picked = selects.map((select) => select.value);
  for (const select of selects) {
    for (const option of select.options) {
      option.disabled = option.value !== "" && option.value !== select.value && picked.includes(option.value);
    }
  }
  for (const part of all("#comparison [data-entry]")) {
    const position = picked.indexOf(part.dataset.entry);
    part.toggleAttribute("hidden", position < 0);
    picked.forEach((_, each) => part.classList.toggle(`series-${each}`, each === position));
  }
  const ranked = names.filter((name) => picked.includes(name));
  const couples = ranked.flatMap((first, position) => ranked.slice(position + 1).map((second) => [first, second]));
  const reach = Math.max(1e-4, ...couples.flatMap((couple) => pairs[couple.join(" ")].strip ?? []).map(Math.abs));
  document.querySelector(".pairs").replaceChildren(...couples.map((couple) => pairItem(...couple, reach)));
  document.getElementById("differences").hidden = couples.length === 0;
  document.getElementById("comparison").hidden = ranked.length === 0;
  for (const card of all("#profiles")) card.hidden = !card.querySelector("tr[data-entry]:not([hidden])");

  const advice = names.length < 2 ? "This board has only one entry." : "Pick at least two entries.";
  const hint = document.getElementById("hint");
  hint.textContent = [notice, ranked.length < 2 ? advice : ""].join(" ").trim();
  hint.hidden = !hint.textContent;
}

/** The picks follow to the other boards. */
function keep(picked) {
  for (const link of all(".switcher a")) link.search = picked.length ? `entries=${picked.join(",")}` : "";
}

document.getElementById("picker").addEventListener("change", () => {
  const picked = selects.map((select) => select.value).filter(Boolean);
  address.set({ entries: picked.join(",") });
  keep(picked);
  show();
});

const asked = [...new Set(address.get("entries").split(",").filter(Boolean))];
const known = asked.filter((name) => names.includes(name));
const unknown = asked.filter((name) => !names.includes(name));
// Fewer than two are made up with the board's leaders.
const chosen = [...new Set([...known, ...names])].slice(0, Math.max(known.length, 2));
selects.forEach((select, position) => (select.value = chosen[position] ?? ""));
keep(asked);
show(unknown.length ? `Not on this board: ${unknown.join(", ")}.` : "");
