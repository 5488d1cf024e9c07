import assert from "node:assert/strict";
import { chartPages, desktop, inEveryBrowser, phone, resize, unfold } from "./browser.mjs";

const chartsOf = async (tab) =>
  (await unfold(tab)) ?? tab.$$eval(".chart", (boxes) =>
    boxes.map((box) => ({
      title: box.ariaLabel.split(". ")[0],
      ...JSON.parse(box.nextElementSibling.textContent, (key, value) => (key.endsWith("Axis") ? value[0] ?? value : value)),
      table: box.parentElement.querySelector("table").tBodies[0].textContent,
      width: box.clientWidth,
      labels: [...box.querySelectorAll("svg text")].map((text) => text.textContent),
    })));

const withoutSpaces = (text) => text.replace(/\s/g, "");
const quantities = (text) => text.match(/\d[\d.,]*(?: (?:[mµ]?s|[KMGT]?i?B(?:\/s)?)\b|%|×)/g) ?? [];

// hover points at a place in a chart's own coordinates, and returns the tip that appears.
async function hover(tab, index, point, offset = 0) {
  const [x, y] = await tab.evaluate((index, point) => {
    const box = document.querySelectorAll(".chart")[index];
    const [x, y] = echarts.getInstanceByDom(box).convertToPixel({ gridIndex: 0 }, point);
    scrollBy(0, box.getBoundingClientRect().top + y - innerHeight / 2);
    return [box.getBoundingClientRect().left + x, box.getBoundingClientRect().top + y];
  }, index, point);
  await tab.mouse.move(x, y + offset);
  const tip = await tab.waitForFunction((index) => {
    const tip = document.querySelectorAll(".chart")[index].querySelector(".tip");
    return tip && getComputedStyle(tip).visibility !== "hidden" && tip.textContent;
  }, { timeout: 5000 }, index);
  return tip.jsonValue();
}

inEveryBrowser((check) => {
  check("every mark has a tip in plain numbers", chartPages, async (tab) => {
    await unfold(tab);
    const tips = await tab.$$eval(".chart", (boxes) => boxes.flatMap((box) => {
      const { series, tooltip: [{ formatter }] } = echarts.getInstanceByDom(box).getOption();
      return series.flatMap((one) => one.markLine?.data ?? one.data).map((data) => `${box.ariaLabel.slice(0, 30)}|${formatter({ data }).textContent}`);
    }));
    assert.ok(tips.length > 0);
    assert.deepEqual(tips.filter((tip) => /\|(undefined)?$|series|\0|NaN|\.\d{5}/.test(tip)), []);
  });

  check("a mark inside an interval shows the numbers of its table cell", ["starter"], async (tab) => {
    let hovered = 0;
    for (const [index, { title, option, table }] of (await chartsOf(tab)).entries()) {
      const [left, row, right] = option.series.find((series) => series.renderItem === "intervalShape")?.data[0].value ?? [];
      if (!right) continue;
      const tip = await hover(tab, index, [(left + Math.min(right, option.xAxis.max ?? right)) / 2, row], 5);
      assert.ok(quantities(tip).length >= 2, `${title}: ${tip}`);
      assert.deepEqual(quantities(tip).filter((one) => one !== "95%" && !table.includes(one)), [], `${title}: ${tip}`);
      hovered++;
    }
    assert.ok(hovered >= 2);
  });

  check("the dashed line says what it is", ["starter"], async (tab) => {
    const [mark] = (await chartsOf(tab))[0].option.series.find((series) => series.markLine).markLine.data;
    const tip = await hover(tab, 0, [mark.xAxis, 0], -13);
    assert.equal(tip, mark.name);
    assert.match(tip, /(ceiling|fio).* \d[\d.]* [mµ]?s/i);
  });

  check("axes have the tables' units, and room for the medians", chartPages, async (tab) => {
    for (const { title, option: { xAxis }, labels } of await chartsOf(tab)) {
      const ticks = labels.filter((label) => /^[\d.,]+( [mµ]?s)?$/.test(label));
      if (xAxis.axisLabel.formatter === "secondsTick") assert.ok(ticks.some((tick) => tick.endsWith("s")), title);
      assert.deepEqual(ticks.filter((tick) => /^0\.\d+ m?s$/.test(tick)), [], title);
      if (/share/i.test(xAxis.name ?? "")) assert.ok(Math.max(...ticks.map(parseFloat)) <= 100, title);
    }
    const squeezed = await tab.$$eval(".chart", (boxes) => boxes.filter((box) => {
      const chart = echarts.getInstanceByDom(box);
      const { series, xAxis } = chart.getOption();
      const medians = series.filter((one) => ["rect", "diamond"].includes(one.symbol)).flatMap((one) => one.data.map(({ value }) => value[0]));
      const pixelOf = (at) => chart.convertToPixel({ xAxisIndex: 0 }, at);
      return medians.length > 0 && xAxis[0].type !== "log" && pixelOf(Math.max(...medians)) - pixelOf(0) < 100;
    }).map((box) => box.ariaLabel));
    assert.deepEqual(squeezed, []);
  });

  check("each bar of the request sizes has its label", ["darshan", "program"], async (tab) => {
    for (const size of [desktop, phone]) {
      await resize(tab, size);
      const { option: { xAxis }, labels } = (await chartsOf(tab)).find((chart) => chart.title.startsWith("Sizes of the requests"));
      assert.ok(xAxis.data.length > 1);
      assert.deepEqual(xAxis.data.filter((bin) => !labels.includes(bin)), []);
    }
  });

  check("each case can be told apart", ["sweep", "starter"], async (tab) => {
    for (const size of [desktop, phone]) {
      await resize(tab, size);
      const charts = (await chartsOf(tab)).filter(({ option }) => option.yAxis.data && !option.xAxis.data);
      assert.ok(charts.length > 1);
      for (const { title, option: { yAxis }, labels } of charts) {
        assert.equal(new Set(yAxis.data).size, yAxis.data.length, title);
        const drawn = withoutSpaces(labels.join(""));
        assert.deepEqual(yAxis.data.filter((label) => !drawn.includes(withoutSpaces(label))), [], title);
      }
    }
  });

  check("no two texts of a chart touch, at either width", chartPages, async (tab) => {
    await unfold(tab);
    for (const size of [desktop, phone]) {
      await resize(tab, size);
      const touching = await tab.$$eval(".chart", (boxes) => boxes.flatMap((box) => {
        const texts = [...box.querySelectorAll("svg text")].map((text) => [text.textContent, { ...text.getBoundingClientRect().toJSON(), isUpright: Math.abs(text.getCTM().b) > 0.5 }]);
        // The box of a text is a little higher than its letters.
        const overlap = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
        const touch = (a, b) => (a.isUpright && b.isUpright ? overlap(a, b, "left", "right") > 3 && overlap(a, b, "top", "bottom") > 0
          : overlap(a, b, "left", "right") > -2 && overlap(a, b, "top", "bottom") > 4);
        return texts.flatMap(([text, a], i) => texts.slice(i + 1).filter(([, b]) => touch(a, b)).map(([other]) => `${box.ariaLabel.slice(0, 30)}: ${text}|${other}`));
      }));
      assert.deepEqual(touching, [], `at ${size.width} px`);
    }
  });

  check("an MPI program's timeline has a row for each rank", ["setting"], async (tab) => {
    const { option } = (await chartsOf(tab)).find((chart) => chart.title === "The run over time");
    assert.deepEqual(option.yAxis.data.map((label) => label.slice(0, 6)), ["rank 0", "rank 1"]);
    const drawn = await tab.$eval('[aria-label^="The run over time"].chart', (box) => box.querySelectorAll("svg path").length);
    assert.ok(drawn >= option.series.flatMap((series) => series.data).length);
  });

  check("the output of IOR and of Recorder is drawn", ["tools"], async (tab) => {
    const charts = await chartsOf(tab);
    assert.ok(charts.some(({ title, option }) => title === "Rates" && option.yAxis.data.some((label) => /write on \d+ rank/.test(label))));
    assert.ok(charts.some(({ title }) => title === "Time by layer"));
  });
});
