"use strict";

const FIRST_ROWS = 15;
const MORE_ROWS = 100;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const formatted = (count) => count.toLocaleString("en");

function setUpSlider() {
  const stops = JSON.parse(document.getElementById("stops").textContent);
  const slider = document.getElementById("beta");
  const list = document.getElementById("standings");
  const rows = all("li", list).sort((one, other) => one.dataset.system - other.dataset.system);

  function show() {
    const stop = stops[slider.value];
    document.getElementById("meaning").textContent = stop.meaning;
    slider.setAttribute("aria-valuetext", stop.meaning);
    rows.forEach((row, system) => {
      row.querySelector(".metric").textContent = stop.metric;
      row.querySelector("b").textContent = stop.scores[system];
      row.querySelector("i").style.width = `${100 * (parseFloat(stop.scores[system]) || 0)}%`;
    });
    list.append(...stop.order.map((system) => rows[system]));
  }
  slider.addEventListener("input", show);
  show();
}

function setUpChooser() {
  document.getElementById("chooser")?.addEventListener("change", ({ target }) => {
    all(".system").forEach((system, position) => (system.hidden = position !== Number(target.value)));
  });
}

/** Return a function that shows the first of the rows it is given, and hides every other row. */
function pager(section, rows) {
  const bar = section.querySelector(".pager");
  const more = bar.querySelector("button");
  let chosen, limit;

  function draw() {
    const shown = new Set(chosen.slice(0, limit));
    for (const row of rows) row.hidden = !shown.has(row);
    const filtered = chosen.length < rows.length ? " that match" : "";
    bar.querySelector("span").textContent = chosen.length
      ? `Showing ${formatted(shown.size)} of ${formatted(chosen.length)}${filtered}.`
      : "Nothing matches.";
    bar.hidden = shown.size === rows.length;
    more.hidden = shown.size === chosen.length;
  }
  more.addEventListener("click", () => {
    limit += MORE_ROWS;
    draw();
  });
  return (wanted) => {
    [chosen, limit] = [wanted, FIRST_ROWS];
    draw();
  };
}

function setUpSorting(section) {
  const body = section.querySelector("tbody");
  const rows = [...body.rows];
  const headers = all("thead th", section);
  const show = pager(section, rows);
  const byName = new Intl.Collator("en", { numeric: true }).compare;

  headers.forEach((header, column) => {
    const text = (row) => row.cells[column].textContent;
    const value = (row) => Number(text(row).replaceAll(",", ""));
    header.querySelector("button").addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      rows.sort((one, other) => {
        if (column === 0) return sign * byName(text(one), text(other));
        // "n/a" is neither high nor low, so it comes last either way.
        return isNaN(value(one)) - isNaN(value(other)) || sign * (value(one) - value(other)) || 0;
      });
      body.append(...rows);
      show(rows);
    });
  });
  show(rows);
}

function setUpSearch(section) {
  const filters = section.querySelector(".filters");
  if (!filters) return;
  const [search, kind] = filters.children;
  const rows = all("ol > li", section);
  const show = pager(section, rows);
  const folded = (text) => text.normalize("NFC").toLowerCase();
  const searchable = (row) => folded(all(".text, bdi", row).map((part) => part.textContent).join("\n"));
  let texts;

  filters.addEventListener("input", () => {
    texts ??= rows.map(searchable);
    const words = folded(search.value).split(/\s+/);
    const ofKind = (row) => !kind.value || row.className === kind.value;
    show(rows.filter((row, at) => ofKind(row) && words.every((word) => texts[at].includes(word))));
  });
  show(rows);
}

setUpSlider();
setUpChooser();
all(".labels").forEach(setUpSorting);
all(".mistakes").forEach(setUpSearch);
document.documentElement.classList.add("scripted");
