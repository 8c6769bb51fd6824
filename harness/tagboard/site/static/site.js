// What every page shares. A classic script, as modules do not load from file://. Pages are whole without it.
"use strict";

document.documentElement.classList.add("js");

const isPhone = matchMedia("(max-width: 640px)").matches;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** The address is the only state. Controls write to it and views are drawn from it, so the two cannot disagree. */
const address = {
  views: [],
  get: (key) => new URLSearchParams(location.search).get(key) ?? "",
  list: (key) => [...new Set(address.get(key).split(",").filter(Boolean))],
  /** Changes of one `series` in a row, such as the letters of a search, are one step of the history. */
  set(changes, series = null) {
    const next = new URL(location.href);
    for (const [key, value] of Object.entries(changes)) {
      if (value) next.searchParams.set(key, value);
      else next.searchParams.delete(key);
    }
    const href = next.href.replaceAll("%2C", ",");
    if (series && history.state === series) history.replaceState(series, "", href);
    else if (href !== location.href) history.pushState(series, "", href);
    address.draw();
  },
  follow(view) {
    address.views.push(view);
    view();
  },
  draw: () => address.views.forEach((view) => view()),
};
addEventListener("popstate", address.draw);
addEventListener("pageshow", address.draw);

const entriesQuery = (names) => (names.length ? `entries=${names.map(encodeURIComponent)}` : "");

function makeButton(text, className, onClick) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: text, className });
  button.addEventListener("click", () => onClick(button));
  return button;
}

/** Buttons under data-choice="x" choose which of the elements with data-x show. The first is the default. */
function setUpChoice(group) {
  const key = group.dataset.choice;
  const buttons = all("button", group);
  for (const button of buttons) {
    button.addEventListener("click", () => address.set({ [key]: button === buttons[0] ? "" : button.value }));
  }
  address.follow(() => {
    const chosen = buttons.find((button) => button.value === address.get(key)) ?? buttons[0];
    for (const button of buttons) button.ariaPressed = button === chosen;
    for (const part of all(`[data-${key}]`)) part.hidden = !part.dataset[key].split(" ").includes(chosen.value);
  });
}

/** A button with data-unfolds="x" shows and hides the elements with data-fold="x". What is `roomy-open` folds on a phone alone. */
function setUpFold(button) {
  const key = button.dataset.unfolds;
  if (button.matches(".roomy-open") && !isPhone) return button.remove();
  button.addEventListener("click", () => {
    const open = address.list("open");
    address.set({ open: (open.includes(key) ? open.filter((each) => each !== key) : [...open, key]).join(",") }, "open");
  });
  address.follow(() => {
    const isOpen = address.list("open").includes(key);
    button.ariaExpanded = isOpen;
    for (const part of all(`[data-fold="${key}"]`)) part.hidden = !isOpen;
  });
}

/** On a phone each row becomes a block, in which a cell repeats its column's name. */
function setUpStack(table) {
  const nameOf = (header) => header.dataset.label ?? (header.querySelector("button") ?? header).firstChild?.textContent ?? "";
  const names = all("thead tr > *", table).map(nameOf);
  for (const cell of all("tbody td", table)) cell.dataset.label ??= names[cell.cellIndex];
}

/** A box that scrolls takes the keyboard, and fades where there is more. One that fits lets its headers stick. */
function setUpScroll(box) {
  const content = box.firstElementChild;
  const update = () => {
    const fits = content.offsetWidth <= box.offsetWidth;
    box.classList.toggle("fits", fits);
    box.classList.toggle("more", box.scrollLeft + box.offsetWidth < content.offsetWidth - 1);
    box.tabIndex = fits ? -1 : 0;
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(update));
  observer.observe(box);
  observer.observe(content);
  box.addEventListener("scroll", update, { passive: true });
}

/** The point nearest to the pointer, or reached by the arrow keys, is named and linked under its plot. */
function setUpPlot(plot) {
  const readout = plot.closest("figure").querySelector(".readout");
  const marks = () => all(".mark:not(.dimmed)", plot);
  const choose = (mark) => {
    if (!mark || mark.matches(".chosen")) return;
    for (const each of all(".mark", plot)) each.classList.toggle("chosen", each === mark);
    const link = Object.assign(document.createElement("a"), { textContent: mark.querySelector("title").textContent });
    link.href = mark.getAttribute("href");
    readout.replaceChildren(link);
  };
  const chooseNearest = (event) => {
    const distance = (mark) => {
      const { x, y, width, height } = mark.querySelector(".dot").getBoundingClientRect();
      return Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
    };
    const near = marks().map((mark) => [distance(mark), mark]).filter(([gap]) => gap < 40);
    choose(near.sort(([a], [b]) => a - b)[0]?.[1]);
  };
  plot.tabIndex = 0;
  plot.addEventListener("pointermove", chooseNearest);
  plot.addEventListener("pointerdown", chooseNearest);
  plot.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter") readout.querySelector("a")?.click();
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const shown = marks();
    choose(shown.at((shown.findIndex((mark) => mark.matches(".chosen")) + step) % shown.length));
  });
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
  all("[data-unfolds]").forEach(setUpFold);
  all(".stacked").forEach(setUpStack);
  all(".scroll").forEach(setUpScroll);
  all(".plot").forEach(setUpPlot);
  all(".code").forEach(setUpCopy);
  if (isPhone) all("details.roomy-open").forEach((each) => (each.open = false));
});
