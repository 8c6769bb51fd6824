// What every page shares. A classic script, as modules do not load from file://. Pages are whole without it.
"use strict";

document.documentElement.classList.add("js");

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** The view's state lives in the address, so that a link shows others the same view. */
const address = {
  get: (key) => new URLSearchParams(location.search).get(key) ?? "",
  set(changes) {
    const next = new URL(location.href);
    for (const [key, value] of Object.entries(changes)) {
      if (value) next.searchParams.set(key, value);
      else next.searchParams.delete(key);
    }
    history.replaceState(null, "", next.href.replaceAll("%2C", ","));
  },
};

function makeButton(text, className, onClick) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: text, className });
  button.addEventListener("click", () => onClick(button));
  return button;
}

/** Buttons under data-choice="x" choose which of the elements with data-x show. The first is the default. */
function setUpChoice(group) {
  const key = group.dataset.choice;
  const buttons = all("button", group);
  const show = () => {
    const chosen = buttons.find((button) => button.value === address.get(key)) ?? buttons[0];
    for (const button of buttons) button.setAttribute("aria-pressed", button === chosen);
    for (const part of all(`[data-${key}]`)) part.hidden = !part.dataset[key].split(" ").includes(chosen.value);
  };
  for (const button of buttons) {
    button.addEventListener("click", () => {
      address.set({ [key]: button === buttons[0] ? "" : button.value });
      show();
    });
  }
  show();
}

function setUpTabs(nav) {
  const tabs = all("a", nav);
  const show = () => {
    const chosen = tabs.find((tab) => tab.hash === location.hash) ?? tabs[0];
    for (const tab of tabs) {
      tab.ariaCurrent = tab === chosen ? "true" : null;
      document.getElementById(tab.hash.slice(1)).hidden = tab !== chosen;
    }
  };
  for (const tab of tabs) {
    tab.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      history.replaceState(null, "", tab.hash);
      show();
    });
  }
  addEventListener("hashchange", show);
  show();
}

function setUpFold(card) {
  const rows = all("tbody tr", card);
  const later = rows.slice(10);
  if (later.length < 3) return;
  const toggle = (button) => {
    const folded = !later[0].hidden;
    for (const row of later) row.hidden = folded;
    button.textContent = folded ? `Show all ${rows.length} entries` : "Show the first 10";
    button.ariaExpanded = !folded;
  };
  toggle(card.appendChild(makeButton("", "unfold", toggle)));
}

/** A fade shows that there is more to the right. A box that need not scroll stops trying, so that headers can stick. */
function setUpScroll(box) {
  const table = box.firstElementChild;
  const update = () => {
    box.classList.toggle("fits", table.offsetWidth <= box.offsetWidth);
    box.classList.toggle("more", box.scrollLeft + box.offsetWidth < table.offsetWidth - 1);
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(update));
  observer.observe(box);
  observer.observe(table);
  box.addEventListener("scroll", update, { passive: true });
}

function setUpCopy(block) {
  const copy = async (button) => {
    const copied = navigator.clipboard.writeText(block.querySelector("code").textContent);
    button.textContent = await copied.then(() => "Copied", () => "Not allowed");
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  if (navigator.clipboard) block.append(makeButton("Copy", "pill", copy));
}

addEventListener("DOMContentLoaded", () => {
  all("[data-choice]").forEach(setUpChoice);
  all("[data-tabs]").forEach(setUpTabs);
  all("[data-fold]").forEach(setUpFold);
  all(".scroll").forEach(setUpScroll);
  all(".code").forEach(setUpCopy);
});
