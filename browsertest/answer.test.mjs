// The first screens, against the JSON of the same labs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { copied, directoryOf, hdf5lab, inEveryBrowser, programPages, textOf, unfold } from "./browser.mjs";

const statuses = {};
const statusOf = (page) => (statuses[page] ??= hdf5lab("-C", directoryOf(page), "status"));

function secondsOf(text) {
  const [, digits, unit] = text.match(/([\d.,]+) ([mµ]?s)\b/);
  return Number(digits.replaceAll(",", "")) * { s: 1, ms: 1e-3, µs: 1e-6 }[unit];
}

const assertNear = (text, seconds) => assert.ok(Math.abs(secondsOf(text) / seconds - 1) < 0.006, `${text} is not ${seconds}`);

// inCopy gives body a directory with some of a lab's files, and a way to run a program there.
async function inCopy(page, files, body) {
  const directory = mkdtempSync(join(tmpdir(), "hdf5lab-copy-"));
  try {
    for (const name of files) cpSync(join(directoryOf(page), name), join(directory, name));
    await body(directory, (program, ...words) => execFileSync(program, words, { cwd: directory, encoding: "utf8" }));
  } finally {
    rmSync(directory, { recursive: true });
  }
}

const python = process.env.PYTHON ?? "/usr/bin/python3";

inEveryBrowser((check) => {
  check("the first screen has the program, its own times, and their runs", programPages, async (tab, { page }) => {
    const { whole_run: run, headline, lines } = statusOf(page);
    assert.equal(await tab.title(), `${run.program} · hdf5lab`);
    assert.equal(await textOf(tab, ".headline"), headline);
    assert.ok(headline.startsWith(run.program));
    assertNear(headline, run.before_s);
    const figures = await tab.$$eval("#answer a.figure", (links) => links.map((link) => [link.textContent, link.dataset.runs]));
    const expected = [run.before_s, run.after_s, ...lines.map((line) => line.seconds)].filter(Boolean);
    assert.equal(figures.length, expected.length);
    figures.forEach(([text], i) => assertNear(text, expected[i]));
    const runs = hdf5lab("-C", directoryOf(page), "export");
    const kinds = figures.flatMap(([, ids]) => ids.split(" ")).map((id) => runs.find((one) => one.id === id).kind);
    assert.deepEqual([...new Set(kinds)], ["program"]);
    await tab.click("#answer a.figure");
    assert.match(await textOf(tab, "dialog[open]"), new RegExp(run.program));
  });

  check("the slow line is in view with its kinds, and the search is folded", programPages.slice(0, 5), async (tab, { page }) => {
    const [line] = statusOf(page).lines;
    const [kind] = Object.entries(line.kinds).sort((a, b) => b[1] - a[1])[0];
    const text = await textOf(tab, "#answer .line");
    for (const part of [line.where, line.dataset ?? line.call, kind, `${line.calls.toLocaleString("en")} call`]) assert.ok(text.includes(part), part);
    if (line.needed_bytes) assertNear(text.split("floor")[1], line.floor_s);
    assert.ok(await tab.$eval("#answer .line", (one) => one.getBoundingClientRect().bottom < innerHeight));
    assert.equal(await tab.$$eval(".block, .phases", (all) => all.filter((one) => one.checkVisibility()).length), 0);
  });

  check("a count of calls is exact", ["advice"], async (tab) => assert.match(await textOf(tab, "#answer .line"), /\b9,000 calls of H5Fopen/));

  check("no sentence is about a search that did not happen", ["well_written", "mostly_computing"], async (tab) => {
    await unfold(tab);
    assert.match(await textOf(tab, ".detail"), /No change was tried/);
    assert.equal((await textOf(tab, "main")).match(/.*(0 candidates|diminishing|beat the baseline|there is none|collective).*/), null);
  });

  check("the patch is in view, and applies when it is saved or copied", ["program"], async (tab) => {
    assert.ok(await tab.$eval(".patch pre", (diff) => diff.getBoundingClientRect().bottom < innerHeight));
    const [name, address] = await tab.$eval(".patch a[download]", (link) => [link.download, link.href]);
    const saved = Buffer.from(await (await fetch(address)).arrayBuffer());
    assert.deepEqual(saved, readFileSync(join(directoryOf("program"), name)));
    assert.equal(await copied(tab, await tab.$(".patch")), saved.toString());
    await inCopy("program", ["read_columns.py", "table.h5"], (directory, run) => {
      writeFileSync(join(directory, name), saved);
      assert.match(run("sh", "-c", "patch -p1 < fix.patch"), /patching file read_columns.py/);
      assert.equal(run(python, "read_columns.py"), "3974488.0\n");
    });
  });

  check("the link to the settings leads to code that works as pasted", ["program"], async (tab) => {
    await tab.click('#answer a[href="#apply"]');
    const figure = await tab.evaluateHandle(() =>
      [...document.querySelectorAll("figure.code")].find((one) => one.getBoundingClientRect().top >= 0));
    assert.ok(await figure.evaluate((one) => one.getBoundingClientRect().top < 600 && one.textContent.trim().startsWith("h5py")));
    const code = await copied(tab, figure);
    await inCopy("program", ["table.h5"], (_, run) => {
      const cache = run(python, "-c", `import h5py\n${code}\nprint(h5py.File("table.h5").id.get_access_plist().get_cache()[2])`);
      assert.equal(cache.trim(), code.match(/rdcc_nbytes=(\d+)/)[1]);
    });
  });

  check("verify has each line before and after", ["verified"], async (tab) => {
    const [line] = statusOf("verified").verified.lines;
    const cells = await tab.$$eval("#answer tbody tr:first-child td", (all) => all.map((cell) => cell.textContent));
    assert.deepEqual([cells[0], cells[5]], [line.where, line.now.join(", ")]);
    [line.before_s, line.after_s].forEach((seconds, i) => assertNear(cells[i + 1], seconds));
  });

  check("a picture is what the call did", ["selections"], async (tab) => {
    const grids = await tab.$$eval(".grids", (all) => all.map((one) => ({
      text: one.parentElement.innerText,
      boxes: [...one.querySelectorAll(".grid .selected")].map(({ style }) => [parseFloat(style.top), parseFloat(style.height)]),
      next: [...one.querySelectorAll(".grid .next")].map(({ style }) => parseFloat(style.top)),
    })));
    const [rows, cube] = ["/rows is read", "/cube is written"].map((title) => grids.find(({ text }) => text.includes(title)));
    assert.deepEqual(rows.boxes, Array.from({ length: 20 }, (_, i) => [5 * i, 2.5]));
    assert.match(rows.text, /One read takes 20x5000 elements, or 781 KiB/);
    assert.match(cube.text, /Down: dimension 1, with 300 elements.*One write takes 1x200x200/s);
    assert.equal(new Set(cube.next).size, 3);
  });

  check("a Darshan log names its layers, counts its findings, and says what is untested", ["darshan"], async (tab) => {
    const headline = await textOf(tab, ".headline");
    const [, seconds, layer] = headline.match(/spent (.*?) of .* in (HDF5|MPI-IO|POSIX)/);
    const layers = await tab.$$eval('[aria-label="Each layer"] tbody tr', (rows) =>
      Object.fromEntries(rows.map(({ cells }) => [cells[0].textContent, Number(cells[6].dataset.value)])));
    assertNear(seconds, layers[layer] + (layers.STDIO ?? 0));
    const counted = [...headline.matchAll(/(\d+) (?:finding|symptom|cheap finding)/g)].reduce((sum, [, count]) => sum + Number(count), 0);
    assert.equal(counted, (await tab.$$("article .findings > li")).length);
    const answer = await textOf(tab, "#answer");
    assert.match(answer, /estimates.*no cure has been tested/);
    assert.equal(answer.includes("If the program uses HDF5"), !("HDF5" in layers));
    assert.doesNotMatch(await textOf(tab, "main"), /The time of each/);
  });

  check("a sweep has its spread, its interval, and how sure the winner is", ["sweep"], async (tab) => {
    const totals = await tab.$$eval('[aria-label="Ranking"] td:nth-child(2)', (cells) => cells.map((cell) => cell.firstChild.textContent.trim()));
    const answer = await textOf(tab, "#answer");
    assert.ok(answer.includes(`at ${totals[0]}, is`) && answer.includes(`the slowest, at ${totals.at(-1)}`), answer);
    assert.match(answer, /With 1 run of each case, it cannot be told from the others.*95% interval .* from \d+ pairs/s);
    assert.doesNotMatch(answer, /too few for an interval/);
  });

  check("two traces are compared by line", ["compare"], async (tab) => {
    assert.match(await textOf(tab, '[aria-label="By line and dataset"]'), /read_columns\.py:\d+\s+\/table\s+1\s+20\s/);
  });

  check("a ranking has the executables of its JSON", ["ranking"], async (tab) => {
    const { ranking } = hdf5lab("diagnose", new URL("../internal/tools/darshan/testdata", import.meta.url).pathname);
    const names = await tab.$$eval("#answer tbody td:first-child", (cells) => cells.map((cell) => cell.textContent));
    assert.deepEqual(names, ranking.executables.map((one) => one.executable));
  });
});

test("the command.sh of each replay repeats it with its settings", async () => {
  for (const page of ["advice", "setting"]) {
    const replays = hdf5lab("-C", directoryOf(page), "export").filter((run) => run.kind === "replay");
    for (const { id, label } of new Map(replays.map((run) => [JSON.stringify(run.settings), run])).values()) {
      await inCopy(page, [], (directory, run) => {
        assert.match(run("sh", join(directoryOf(page), "runs", id, "command.sh")), /^The replay with .*took/, label);
        assert.deepEqual(readdirSync(directory), []);
      });
    }
  }
});
