import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { allPages, backgroundOf, inEveryBrowser, paperColour, phone, printedPages, resize, unfold } from "./browser.mjs";

const axeSource = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const isDialogOpen = (open) => document.getElementById("evidence").open === open;

inEveryBrowser((check) => {
  check("axe-core finds nothing serious", allPages, async (tab) => {
    await unfold(tab);
    await tab.evaluate(axeSource);
    const serious = await tab.evaluate(async () =>
      (await axe.run()).violations.filter((one) => /serious|critical/.test(one.impact)).map((one) => `${one.id}: ${one.nodes[0].html}`));
    assert.deepEqual(serious, []);
  });

  check("the source, its grid and the timeline are shown, and no rank", ["program"], async (tab) => {
    await unfold(tab);
    assert.match(await tab.$eval(".source .main", (row) => row.innerText), /\d m?s\s+[\d,]+\s+\d+\s.*\[:, /s);
    assert.ok((await tab.$$(".grid .selected")).length >= 2);
    const text = await tab.$eval("main", (main) => main.innerText);
    for (const title of ["The run over time", "Recorded against replayed time"]) assert.ok(text.includes(title), title);
    assert.deepEqual(text.match(/.*\branks?\b.*/gi), null);
  });

  check("paper has the folded findings, and says what it leaves out", ["starter", "program", "darshan"], async (tab, { theme }) => {
    const rules = await tab.$$eval("article .findings .basis code:first-child", (names) => names.map((name) => name.textContent));
    const folds = await tab.$$eval("details:not([open], .printed)", (all) => all.filter((one) => one.checkVisibility() && !one.closest("footer")).length);
    const text = (await printedPages(tab)).join("").replace(/\s/g, "");
    assert.ok(rules.length > 0);
    assert.deepEqual(rules.filter((rule) => !text.includes(`${rule}from`)), []);
    assert.ok(text.split("(leftoutoftheprint)").length - 1 >= folds);
    assert.equal(await backgroundOf(tab), paperColour[theme]);
  });

  check("a phone shows all of the slow line, and of its source", ["program", "advice"], async (tab) => {
    await resize(tab, phone);
    await unfold(tab);
    const cut = await tab.$$eval(".line code, .source .main code, #answer pre span", (all) => all.filter((one) => one.checkVisibility())
      .map((one) => [one.textContent, one.getBoundingClientRect()]).filter(([text, box]) => box.right > innerWidth || text.length > 40 && box.width < 120));
    assert.deepEqual(cut, []);
  });

  check("a run's dialog gives the place and the focus back, and keeps Close in view", ["starter"], async (tab) => {
    await tab.click("nav .level-2:nth-child(2) a");
    const link = await tab.$("#conclusion ~ * td.evidence a, [data-block=sweep-layouts] [aria-label=Ranking] td.evidence a");
    await link.evaluate((one) => (one.scrollIntoView({ block: "center" }), one.focus()));
    const place = await tab.evaluate(() => Math.round(scrollY)); // Firefox restores it only to within a pixel
    assert.ok(place > 2000);
    for (const close of [() => tab.click("dialog button"), () => tab.keyboard.press("Escape")]) {
      await tab.keyboard.press("Enter");
      await tab.waitForFunction(isDialogOpen, {}, true);
      const isCloseInView = await tab.$eval("dialog", (dialog) => {
        dialog.querySelectorAll("details").forEach((run) => (run.open = true));
        dialog.scrollTop = dialog.scrollHeight;
        return dialog.scrollTop > 0 && dialog.querySelector("button").getBoundingClientRect().top >= dialog.getBoundingClientRect().top;
      });
      assert.ok(isCloseInView);
      await close();
      await tab.waitForFunction(() => !history.state && !document.getElementById("evidence").open);
      await resize(tab, tab.viewport());
      assert.deepEqual(await link.evaluate((one) => [Math.round(scrollY), document.activeElement === one]), [place, true]);
    }
  });

  check("the arrow keys walk a flame graph", ["starter"], async (tab) => {
    await tab.focus(".flame");
    const status = () => tab.$eval(".flame + p", (line) => line.textContent);
    const root = await status();
    await tab.keyboard.press("ArrowDown");
    assert.notEqual(await status(), root);
    assert.equal(await status(), await tab.$eval(".flame .current", (frame) => frame.title));
    await tab.keyboard.press("ArrowUp");
    assert.equal(await status(), root);
  });

  check("reload keeps the theme, Back closes the runs, and a run's link opens it", ["starter"], async (tab, { theme, open }) => {
    await tab.reload();
    assert.equal(await backgroundOf(tab), paperColour[theme]);
    const link = await tab.$('[aria-label="Ranking"] td.evidence a');
    await link.click();
    await tab.waitForFunction(isDialogOpen, {}, true);
    assert.match(await tab.$eval("dialog", (dialog) => dialog.innerText), /hdf5_iotest --exact/);
    await tab.evaluate(() => history.back());
    await tab.waitForFunction(isDialogOpen, {}, false);
    const other = await open(await link.evaluate((one) => one.href));
    assert.ok(await other.$eval(":target pre", (text) => text.checkVisibility() && text.getBoundingClientRect().top < innerHeight));
  });
});
