"use strict";
// Only the charts need this script; the rest of the page is complete without it.
// Text from the lab is never treated as markup here.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const root = document.documentElement;

  function element(tag, properties) {
    return Object.assign(document.createElement(tag), properties);
  }

  // The pixels that a legend needs below its first row. ECharts wraps it, but does not move the plot.
  function legendOverflow(legend, width) {
    const [letter, symbol, row] = [7, 40, 24];
    let [rows, used] = [0, 0];
    for (const name of legend.show ? legend.data : []) {
      const item = name.length * letter + symbol;
      if (used > 0 && used + item > width) {
        rows++;
        used = 0;
      }
      used += item;
    }
    return rows * row;
  }

  function drawChart(box) {
    const style = getComputedStyle(root);
    const resolve = (colour) =>
      colour.startsWith("var(") ? style.getPropertyValue(colour.slice(4, -1)).trim() : colour;
    const themed = (key, value) => {
      if (key !== "color") return value;
      return Array.isArray(value) ? value.map(resolve) : resolve(value);
    };
    const option = JSON.parse(box.nextElementSibling.textContent, themed);
    const muted = style.getPropertyValue("--muted").trim();
    option.textStyle = { color: muted, fontFamily: "system-ui, sans-serif" };
    // Without this, ECharts rounds the position of a mark to the nearest hundredth.
    for (const series of option.series ?? []) if (series.markLine) series.markLine.precision = -1;
    const extra = legendOverflow(option.legend, box.clientWidth);
    box.dataset.height ??= box.clientHeight;
    box.style.height = `${Number(box.dataset.height) + extra}px`;
    for (const grid of [option.grid].flat()) grid.top = Number(grid.top) + extra;
    Object.assign(option.tooltip, { renderMode: "richText", confine: true });
    Object.assign(option.yAxis[0].axisLabel, {
      width: box.clientWidth * 0.42,
      overflow: "truncate",
      fontFamily: option.textStyle.fontFamily,
    });
    echarts.dispose(box);
    echarts.init(box, null, { renderer: "svg" }).setOption(option);
    // With a view box, the chart scales to the paper when the page is printed.
    box.querySelector("svg").setAttribute("viewBox", `0 0 ${box.clientWidth} ${box.clientHeight}`);
  }

  const drawCharts = () => all(".chart").filter((box) => box.clientWidth > 0).forEach(drawChart);

  function setTheme(dark) {
    root.classList.toggle("dark", dark);
    drawCharts();
  }

  function sortBy(header) {
    const table = header.closest("table");
    const ascending = header.getAttribute("aria-sort") !== "ascending";
    all("th", table).forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const compare = (a, b) =>
      header.classList.contains("number")
        ? Number(a.dataset.value ?? Number.MAX_VALUE) - Number(b.dataset.value ?? Number.MAX_VALUE)
        : a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    const column = header.cellIndex;
    const sign = ascending ? 1 : -1;
    const rows = [...table.tBodies[0].rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
    table.tBodies[0].append(...rows);
  }

  // Numbers are saved in bytes and seconds. A leading quote keeps a spreadsheet from taking text as a formula.
  function saveCSV(table, name) {
    const field = (cell) => {
      const text = cell.matches("td.evidence") ? cell.parentElement.dataset.runs ?? "" : cell.textContent;
      return cell.dataset.value ?? `"${text.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
    };
    const lines = [...table.rows].filter((row) => !row.hidden).map((row) => [...row.cells].map(field).join(","));
    const href = "data:text/csv;charset=utf-8," + encodeURIComponent("\ufeff" + lines.join("\r\n") + "\r\n");
    element("a", { href, download: name.replace(/\W+/g, "-") + ".csv" }).click();
  }

  function filterRows(table, query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const names = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
    for (const row of table.tBodies[0].rows) {
      const text = [...row.cells].map((cell, i) => `${names[i]}=${cell.textContent}`).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
  }

  function equipTable(box) {
    const filterFrom = 9;
    const table = box.firstElementChild;
    const name = box.getAttribute("aria-label");
    for (const header of all("th:not(.evidence)", table)) {
      const onclick = () => sortBy(header);
      header.replaceChildren(element("button", { type: "button", textContent: header.textContent, onclick }));
    }
    const tools = element("div", { className: "tools" });
    if (table.tBodies[0].rows.length >= filterFrom) {
      const placeholder = "Filter: word, or column=value";
      const filter = element("input", { type: "search", placeholder, size: 28, ariaLabel: `Filter ${name}` });
      filter.oninput = () => filterRows(table, filter.value);
      tools.append(filter);
    }
    const save = () => saveCSV(table, name);
    tools.append(element("button", { type: "button", textContent: "Save as CSV", onclick: save }));
    box.after(tools);
  }

  function showRuns(event) {
    const row = event.target.closest("td.number, .evidence a")?.closest("[data-runs]");
    if (!row) return;
    event.preventDefault();
    const ids = row.dataset.runs.split(" ");
    const copies = ids.flatMap((id) => document.getElementById(`run-${id}`)?.cloneNode(true) ?? []);
    copies.forEach((copy, i) => {
      copy.removeAttribute("id");
      copy.open = i === 0;
    });
    const dialog = document.getElementById("evidence");
    dialog.lastElementChild.replaceChildren(...copies);
    dialog.showModal();
  }

  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.onchange = () => setTheme(prefersDark.matches);
  const toggleTheme = () => setTheme(!root.classList.contains("dark"));
  Object.assign(document.getElementById("theme"), { hidden: false, onclick: toggleTheme });
  document.getElementById("contents").open = !matchMedia("(max-width: 860px)").matches;
  all(".table").forEach(equipTable);
  document.addEventListener("click", showRuns);

  // The page is printed in the light theme, whichever theme is on the screen.
  let darkOnScreen = false;
  addEventListener("beforeprint", () => {
    darkOnScreen = root.classList.contains("dark");
    setTheme(false);
  });
  addEventListener("afterprint", () => setTheme(darkOnScreen));
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) drawCharts();
    width = innerWidth;
  });
  setTheme(prefersDark.matches);
})();
