// Sorts, filters and saves the tables.
const { equipTable, fitTable } = (() => {
  const headersOf = (table) => [...table.tHead.rows[0].cells];
  // A cell's note, such as an interval, is not part of its value.
  const textOf = (cell) => (cell.firstChild?.nodeName === "SMALL" ? "" : cell.firstChild?.textContent ?? "").trim();

  function sortBy(header) {
    const table = header.closest("table");
    const ascending = header.getAttribute("aria-sort") !== "ascending";
    headersOf(table).forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const valueOf = (cell) => Number(cell.dataset.value ?? Number.MAX_VALUE);
    const compare = (a, b) => valueOf(a) - valueOf(b) || (a.dataset.value ? 0 : compareTexts(textOf(a), textOf(b)));
    const column = header.cellIndex;
    const sign = ascending ? 1 : -1;
    const rows = [...table.tBodies[0].rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
    table.tBodies[0].append(...rows);
  }

  // A leading quote keeps a spreadsheet from taking text as a formula.
  const quoted = (text) => `"${text.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;

  // fieldsOf returns the CSV's columns for one of the table's, each as its title and a function of a cell.
  function fieldsOf(header, rows) {
    const [name, unit] = [header.textContent, header.dataset.unit];
    if (header.matches(".evidence")) return [["Runs", (cell) => quoted(cell.parentElement.dataset.runs ?? "")]];
    if (!header.matches(".number") || unit === "mixed") return [[name, (cell) => quoted(cell.textContent)]];
    const titled = (part) => name + part + (unit ? ` (${unit})` : "");
    const fields = [[titled(""), (cell) => cell.dataset.value ?? quoted(cell.textContent)]];
    if (rows.some((row) => row.cells[header.cellIndex].dataset.low)) {
      fields.push([titled(", 95% low"), (cell) => cell.dataset.low ?? ""], [titled(", 95% high"), (cell) => cell.dataset.high ?? ""]);
    }
    return fields;
  }

  function saveCSV(box) {
    const table = box.firstElementChild;
    const rows = [...table.tBodies[0].rows].filter((row) => !row.hidden);
    const columns = headersOf(table).map((header) => fieldsOf(header, rows));
    const lines = [
      columns.flat().map(([title]) => quoted(title)),
      ...rows.map((row) => columns.flatMap((fields, i) => fields.map(([, of]) => of(row.cells[i])))),
    ];
    const text = "\ufeff" + lines.map((line) => line.join(",") + "\r\n").join("");
    const name = `${box.closest("[data-block]")?.dataset.block ?? "answer"} ${box.ariaLabel}`;
    const download = name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "").slice(0, 80) + ".csv";
    element("a", { href: "data:text/csv;charset=utf-8," + encodeURIComponent(text), download }).click();
  }

  // A value is in quotes, or a number that may have its unit after a space, or a word.
  const value = String.raw`"[^"]*"|[\d.]+(?:,\d{3}(?![\d]))* (?:[mµ]?s|[kmgtp]i?b?(?:/s)?|b|min)(?=[ ,]|$)|[^\s,]+`;
  const list = new RegExp(`^(?:${value})?(?: ?, ?(?:${value}))*,?`);
  const valuesOf = (text) => [text, ...(text.match(new RegExp(value, "g")) ?? [])];

  // parse returns a test of a row for each term. A term is COLUMN = VALUES, KEY = VALUES inside a cell, or a word.
  function parse(query, table) {
    const names = headersOf(table).map((header) => header.textContent.toLowerCase());
    const tidy = (text) => text.toLowerCase().replace(/\s*=\s*/g, "=").replace(/\s+/g, " ").trim();
    const textsOf = (row) => [...row.cells].map((cell) => textOf(cell).toLowerCase());
    const inside = (row, key) => textsOf(row).flatMap((text) => tidy(text).split(/,? /))
      .filter((pair) => pair.startsWith(key + "=")).map((pair) => pair.slice(key.length + 1));
    const tests = [];
    for (let rest = tidy(query.replace(/(^|\s)[;#].*/, "")); rest; rest = rest.trim()) {
      const column = names.filter((one) => rest.startsWith(one + "=")).sort((a, b) => b.length - a.length)[0];
      const key = column ?? rest.match(/^([^\s=]+)=/)?.[1];
      rest = rest.slice(key ? key.length + 1 : 0);
      const [term] = rest.match(key ? list : /^\S*/);
      rest = rest.slice(term.length);
      const shownIn = (row) => (column ? [textsOf(row)[names.indexOf(column)]] : inside(row, key));
      if (!key) tests.push((row) => textsOf(row).some((text) => text.includes(term)));
      else tests.push((row) => shownIn(row).some((shown) => !term || valuesOf(term).some((typed) => isSameValue(shown, typed))));
    }
    return tests;
  }

  function filterRows(table, query, status) {
    const [tests, rows] = [parse(query, table), [...table.tBodies[0].rows]];
    for (const row of rows) row.hidden = !tests.every((test) => test(row));
    const shown = rows.filter((row) => !row.hidden).length;
    status.textContent = tests.length ? `${shown} of ${rows.length} rows match “${query.trim()}”.` : "";
    if (shown === 0) status.textContent += ` The columns are: ${headersOf(table).map((header) => header.textContent).join(", ")}.`;
  }

  function equipTable(box) {
    const filterFrom = 9;
    const table = box.firstElementChild;
    for (const header of all("th:not(.evidence)", table)) {
      const onclick = () => sortBy(header);
      header.replaceChildren(element("button", { type: "button", textContent: header.textContent, onclick }));
    }
    const tools = element("div", { className: "tools" });
    box.before(tools);
    if (table.tBodies[0].rows.length >= filterFrom) {
      const status = element("p", { className: "filtered", role: "status" });
      const placeholder = "Filter: word, or column = value";
      const filter = element("input", { type: "search", placeholder, size: 28, ariaLabel: `Filter ${box.ariaLabel}` });
      filter.oninput = () => filterRows(table, filter.value, status);
      tools.append(filter);
      box.before(status);
    }
    tools.append(element("button", { type: "button", textContent: "Save as CSV", onclick: () => saveCSV(box) }));
  }

  // A table that is too wide gets tighter. On a phone it then shows each row as a card, with its columns' names.
  function fitTable(box) {
    const fits = () => box.scrollWidth <= box.clientWidth + 1;
    box.classList.remove("cards", "tight");
    if (fits()) return;
    box.classList.add("tight");
    if (fits() || box.clientWidth > 600) return;
    const names = headersOf(box.firstElementChild).map((header) => header.textContent);
    for (const cell of all("td", box)) cell.dataset.name = names[cell.cellIndex];
    box.classList.replace("tight", "cards");
  }

  return { equipTable, fitTable };
})();
