// Opens the pages of make-pages in each browser and theme. A console error or a request fails the test.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const programPages = ["program", "setting", "advice", "well_written", "mostly_computing", "verified"];
export const chartPages = ["starter", "program", "setting", "sweep", "darshan", "tools"];
export const allPages = [...programPages, "starter", "sweep", "selections", "darshan", "tools", "compare", "ranking"];
export const paperColour = { light: "rgb(255, 255, 255)", dark: "rgb(20, 24, 31)" };
export const phone = { width: 375, height: 700 };
export const desktop = { width: 1366, height: 768 };

const pathOf = (program) => execFileSync("sh", ["-c", 'command -v "$0"', program], { encoding: "utf8" }).trim();

// The options keep each browser from calling home.
export const launchers = {
  chromium: () => ({
    executablePath: pathOf(process.env.CHROMIUM ?? "chromium"),
    args: ["--disable-quic", "--disable-component-update", ...(process.getuid() === 0 ? ["--no-sandbox"] : [])],
  }),
  firefox: () => ({
    browser: "firefox",
    executablePath: pathOf(process.env.FIREFOX ?? "firefox-esr"),
    extraPrefsFirefox: { "dom.events.testing.asyncClipboard": true, "network.dns.disabled": true },
  }),
};

async function openTab(browser, address, complaints) {
  const tab = await browser.newPage();
  tab.on("pageerror", (error) => complaints.push(`exception: ${error.message}`));
  tab.on("console", (message) => complaints.push(`console: ${message.text()}`));
  tab.on("request", (request) => {
    const url = request.url();
    if (!url.startsWith("data:") && url.split("#")[0] !== address.split("#")[0]) complaints.push(`request: ${url}`);
  });
  await tab.setViewport(desktop);
  await tab.goto(address);
  return tab;
}

export const backgroundOf = (tab) => tab.evaluate(() => getComputedStyle(document.body).backgroundColor);

const nextFrame = (tab) => tab.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

// unfold opens the notebook of a program's page, which draws its charts.
export async function unfold(tab) {
  await tab.evaluate(() => new Promise((done) => {
    const fold = document.querySelector("#notebook:not([open])");
    if (!fold) return done();
    document.addEventListener("toggle", () => done(), true);
    fold.open = true;
  }));
}

export const textOf = (tab, selector) => tab.$eval(selector, (one) => one.innerText);

export const directoryOf = (page) => resolve(process.env.PAGES, page);

// hdf5lab returns the JSON of a command.
export const hdf5lab = (...words) => JSON.parse(execFileSync("hdf5lab", ["--json", ...words], { encoding: "utf8", maxBuffer: 1 << 28 }));

// pasted reads the clipboard as a user does.
export async function pasted(tab) {
  await tab.evaluate(() => document.body.appendChild(document.createElement("textarea")).focus());
  await tab.keyboard.down("Control");
  await tab.keyboard.press("v", { commands: ["Paste"] });
  await tab.keyboard.up("Control");
  return tab.evaluate(() => document.activeElement.value);
}

export async function copied(tab, figure) {
  await (await figure.$("button")).click();
  await tab.waitForFunction((one) => one.querySelector("button").textContent === "Copied", {}, figure);
  return pasted(tab);
}

export async function resize(tab, size) {
  await tab.setViewport(size);
  await nextFrame(tab);
}

// printedPages returns the text of each A4 page.
export async function printedPages(tab) {
  const directory = mkdtempSync(join(tmpdir(), "hdf5lab-print-"));
  try {
    const path = join(directory, "page.pdf");
    await tab.pdf({ path, format: "A4", margin: { top: "1cm", bottom: "1cm", left: "1cm", right: "1cm" }, timeout: 120e3 });
    return execFileSync("pdftotext", ["-raw", path, "-"], { encoding: "utf8", maxBuffer: 1 << 28 }).split("\f");
  } finally {
    rmSync(directory, { recursive: true });
  }
}

// define gets check(title, pages, body). A body gets a fresh tab, and the page, the theme and a way to open more.
export function inEveryBrowser(define) {
  for (const name of (process.env.BROWSERS ?? "chromium firefox").split(" ")) {
    describe(name, () => {
      let browser;
      before(async () => (browser = await puppeteer.launch(launchers[name]())));
      after(() => browser?.close());
      const run = async (page, theme, body) => {
        const [complaints, tabs] = [[], []];
        const open = async (address) => tabs[tabs.push(await openTab(browser, address, complaints)) - 1];
        try {
          const tab = await open(pathToFileURL(join(directoryOf(page), "logbook.html")).href);
          if ((await backgroundOf(tab)) !== paperColour[theme]) await tab.click("#theme");
          assert.equal(await backgroundOf(tab), paperColour[theme]);
          await body(tab, { page, theme, open });
          assert.deepEqual(complaints, []);
        } finally {
          for (const tab of tabs) await tab.close();
        }
      };
      define((title, pages, body) => {
        for (const theme of Object.keys(paperColour)) {
          for (const page of pages) test(`${title}: ${page}, ${theme}`, () => run(page, theme, body));
        }
      });
    });
  }
}
