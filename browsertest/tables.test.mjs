import assert from "node:assert/strict";
import { allPages, inEveryBrowser, phone, printedPages, resize, unfold } from "./browser.mjs";

const ranking = '[aria-label="Ranking"]';

// rowsOf returns the rows in view, each as its values by column.
const rowsOf = (tab, table = ranking) =>
  tab.$eval(`${table} table`, ({ tHead, tBodies }) =>
    [...tBodies[0].rows].filter((row) => row.checkVisibility()).map((row) =>
      Object.fromEntries([...row.cells].map((cell, i) => [tHead.rows[0].cells[i].textContent, cell.firstChild?.textContent.trim()]))));

async function filter(tab, query) {
  const input = await tab.$('[aria-label="Filter Ranking"]');
  await input.evaluate((field) => (field.focus(), field.select()));
  await tab.keyboard.type(query);
  return tab.$eval(ranking, (box) => box.previousElementSibling.textContent);
}

// saveAll returns the file that each table's button would save.
const saveAll = (tab) =>
  tab.evaluate(() => {
    const files = [];
    HTMLAnchorElement.prototype.click = function () {
      files.push({ name: this.download, lines: decodeURIComponent(this.href).split("\ufeff")[1].trim().split("\r\n") });
    };
    document.querySelectorAll(".tools button").forEach((button) => button.click());
    return files;
  });

inEveryBrowser((check) => {
  check("a filter is exact, by INI key, and counts", ["sweep"], async (tab) => {
    const all = await rowsOf(tab);
    assert.equal(all.length, 384);
    const { Write: write } = all[200];
    const filters = {
      "dataset-rank = 4": (row) => row["dataset-rank"] === "4",
      "dataset-rank = 3, 4": (row) => row["dataset-rank"] !== "2",
      "alignment-increment = 4096": (row) => row["alignment-increment"] === "4KiB",
      "meta-block-size = 2KiB ; a comment": (row) => row["meta-block-size"] === "2048",
      "Sieve-Buffer = 64k, 2 MiB fill-values = YES": (row) => row["sieve-buffer"] === "64KiB" && row["fill-values"] === "true",
      "Place=1": (row) => row.Place === "1",
      [`write=${write}`]: (row) => row.Write === write,
      "layout=chunked fill-values = false": (row) => row.layout === "chunked" && row["fill-values"] === "false",
    };
    for (const [query, matches] of Object.entries(filters)) {
      const wanted = all.filter(matches);
      assert.ok(wanted.length > 0, query);
      assert.ok((await filter(tab, query)).startsWith(`${wanted.length} of 384`), query);
      assert.deepEqual(await rowsOf(tab), wanted, query);
    }
    assert.equal(all.filter(filters["dataset-rank = 4"]).length, 128);
    assert.match(await filter(tab, "io=posix"), /^0 of 384 .* The columns are: .*dataset-rank/);
  });

  check("every column sorts by quantity", ["sweep", "darshan", "starter", "compare"], async (tab) => {
    const columns = await tab.$$eval(".table th button", (buttons) => buttons.map((button) => {
      button.click();
      const { cellIndex } = button.parentElement;
      return [...button.closest("table").tBodies[0].rows].map((row) => row.cells[cellIndex].firstChild?.textContent.trim() ?? "");
    }));
    const scales = { "": 1, B: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, µs: 1e-6, ms: 1e-3, s: 1 };
    let mixed = 0;
    for (const column of columns) {
      const matches = column.map((text) => text.match(/^[<≤≥]? ?([\d.,]+) ?(\w*|µs)$/)).filter((match) => match?.[2] in scales);
      const values = matches.map(([, digits, unit]) => Number(digits.replaceAll(",", "")) * scales[unit]);
      assert.deepEqual(values, values.toSorted((a, b) => a - b), column.join("|"));
      if (new Set(matches.map(([, , unit]) => unit)).size > 1) mixed++;
    }
    assert.ok(mixed > 0);
  });

  check("the filter is the next stop after the table's title, and a desktop has no cards", ["sweep"], async (tab) => {
    await tab.focus('[aria-label="Filter Ranking"]');
    for (let step = 0; step < 2; step++) await tab.keyboard.press("Tab");
    assert.ok(await tab.$eval(ranking, (box) => box.contains(document.activeElement)));
    assert.deepEqual(await tab.$$(".cards"), []);
    const lefts = await tab.$$eval(`${ranking} td:nth-child(2)`, (cells) => cells.map((cell) => cell.getBoundingClientRect().right));
    assert.ok(new Set(lefts).size === 1 && lefts[0] < 1366);
  });

  check("paper breaks no word of a table", ["sweep", "darshan"], async (tab) => {
    const words = await tab.$$eval(".table :is(th, td:not(.long))", (cells) =>
      [...new Set(cells.filter((cell) => cell.checkVisibility()).flatMap((cell) => cell.innerText.match(/\p{L}{3,}/gu) ?? []))]);
    const printed = new Set((await printedPages(tab)).join(" ").normalize("NFKC").match(/\p{L}+/gu));
    assert.ok(words.length > 10);
    assert.deepEqual(words.filter((word) => !printed.has(word)), []);
  });

  check("a CSV has units, intervals and a name of its own", ["starter"], async (tab) => {
    const files = await saveAll(tab);
    assert.equal(new Set(files.map((file) => file.name)).size, files.length);
    const [header, first] = files.find((file) => file.name === "sweep-layouts-ranking.csv").lines;
    assert.match(header, /"Total \(s\)","Total, 95% low \(s\)","Total, 95% high \(s\)"/);
    assert.match(header, /"Write \((s|bytes\/s|B\/s)\)"/);
    const total = await tab.$eval(`[data-block=sweep-layouts] ${ranking} td[data-low]`, ({ dataset }) => ({ ...dataset }));
    assert.ok(first.includes([total.value, total.low, total.high].join(",")), first);
  });

  check("a phone shows each case with its result", allPages, async (tab) => {
    await resize(tab, phone);
    await unfold(tab);
    assert.ok((await tab.evaluate(() => document.documentElement.scrollWidth)) <= phone.width);
    const hidden = await tab.$$eval(".table td", (cells) =>
      cells.filter((cell) => cell.checkVisibility() && cell.getBoundingClientRect().right > innerWidth).map((cell) => cell.textContent));
    assert.deepEqual(hidden, []);
  });

  check("paper has the column names on each page, the last column and the filter", ["sweep"], async (tab) => {
    await filter(tab, "dataset-rank = 4");
    const links = await tab.$$eval(`${ranking} tr:not([hidden]) td.evidence`, (cells) => cells.map((cell) => cell.textContent));
    const pages = (await printedPages(tab)).map((page) => page.replace(/\s/g, ""));
    assert.ok(pages.some((page) => page.includes("128of384rowsmatch")));
    const rowsOn = (page) => page.split(new RegExp(`B${links[0].replace(/\s/g, "")}`)).length - 1;
    const withRows = pages.filter(rowsOn);
    assert.ok(withRows.length > 1);
    assert.equal(withRows.reduce((sum, page) => sum + rowsOn(page), 0), 128);
    assert.deepEqual(withRows.filter((page) => !page.includes("PlaceTotal")), []);
  });

  check("focus stays clear of the sticky header", ["sweep"], async (tab) => {
    await tab.$eval(`${ranking} tr:last-child a`, (link) => link.focus());
    await tab.keyboard.down("Shift");
    for (let step = 0; step < 30; step++) {
      await tab.keyboard.press("Tab");
      const isOnTop = await tab.evaluate(() => {
        const { left, top, width } = document.activeElement.getBoundingClientRect();
        return document.elementFromPoint(left + width / 2, top + 3) === document.activeElement;
      });
      assert.ok(isOnTop, `after ${step + 1} steps back`);
    }
    await tab.keyboard.up("Shift");
  });
});
