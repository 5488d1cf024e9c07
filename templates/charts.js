"use strict";
// Hands the options of go-echarts to ECharts, with what only the browser knows: the theme and the widths of texts.
// Text from the lab is never treated as markup here.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

const drawCharts = (() => {
  const font = { fontFamily: "system-ui, sans-serif", fontSize: 12 };
  const lineHeight = 14;
  const ruler = element("canvas").getContext("2d");
  ruler.font = `${font.fontSize}px ${font.fontFamily}`;
  const widthOf = (text) => ruler.measureText(text).width;
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
  const plainTick = (value) => Number(value.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 6 });

  // A tick gets the unit that a table gives the same time.
  function secondsTick(s) {
    const [scale, unit] = s >= 0.9995 ? [1, "s"] : s >= 0.9995e-3 ? [1e3, "ms"] : [1e6, "µs"];
    return s === 0 ? "0" : `${plainTick(s * scale)} ${unit}`;
  }

  // No label is cut: it goes on in the next line, inside a word if need be.
  function wrap(text, width) {
    const lines = [""];
    for (const word of text.split(" ")) {
      if (lines.at(-1) && widthOf(`${lines.at(-1)} ${word}`) > width) lines.push("");
      for (const letter of (lines.at(-1) ? " " : "") + word) {
        if (widthOf(lines.at(-1) + letter) > width) lines.push("");
        lines[lines.length - 1] += letter;
      }
    }
    return lines.join("\n");
  }

  function legendRows(names, width) {
    const symbol = 42;
    let [rows, used] = [1, 0];
    for (const item of names.map((name) => widthOf(name) + symbol)) {
      if (used > 0 && used + item > width) [rows, used] = [rows + 1, 0];
      used += item;
    }
    return rows;
  }

  // A point is its left end, its row, its right end, and the shares of the row between which it lies. place gets the
  // middle and the height of the row, and those shares. It returns a rectangle's top and height.
  const rectangle = (place) => ({ coordSys }, api) => {
    const [left, middle] = api.coord([api.value(0), api.value(1)]);
    const [from, to] = [left, api.coord([api.value(2), api.value(1)])[0]].map((x) => Math.min(x, coordSys.x + coordSys.width));
    const shape = { x: from, width: Math.max(to - from + 0.6, 1.5), ...place(middle, api.size([0, 1])[1] - 4, api.value(3), api.value(4)) };
    return { type: "rect", shape, style: { fill: api.visual("color") } };
  };

  function optionOf(box) {
    const named = new Map(Object.entries({
      plainTick, secondsTick,
      intervalShape: rectangle((middle) => ({ y: middle, height: 8 })),
      bandShape: rectangle((middle, row, from, to) => ({ y: middle + row * (0.5 - to), height: row * (to - from) })),
      tipText: ({ data }) => element("div", { textContent: [rowTips?.[data.xAxis === undefined && data.value[1]], data.name].filter(Boolean).join("\n") }),
    }));
    const themed = (value) => (Array.isArray(value) ? value.map(themed) : value.startsWith("--") ? colour(value) : value);
    const { option, rowTips } = JSON.parse(box.nextElementSibling.textContent, (key, value) =>
      key === "color" ? themed(value) : key === "formatter" || key === "renderItem" ? named.get(value) ?? value : value);
    return option;
  }

  // labelRows returns the pixels that the rows need beyond their usual height.
  function labelRows(yAxis, isMap, width) {
    const labels = yAxis.data.map((label) => wrap(label, width * 0.44));
    const lines = Math.max(...labels.map((label) => label.split("\n").length));
    Object.assign(yAxis.axisLabel, { lineHeight, formatter: (_, i) => labels[i], ...(isMap ? {} : { interval: 0, hideOverlap: false }) });
    yAxis.axisTick = { show: false };
    if (lines > 1) yAxis.splitLine.show = true;
    return isMap ? 0 : labels.length * Math.max(0, lines * lineHeight + 10 - 32);
  }

  // labelColumns gives each of a few bars its label, upright if they would touch, and returns the pixels that it takes.
  function labelColumns(xAxis, width) {
    const [few, labels] = [32, xAxis.data];
    const [widest, room] = [Math.max(...labels.map(widthOf)), (width - 100) / labels.length];
    if (labels.length > few) {
      xAxis.axisLabel.interval = Math.ceil((widest + 40) / room);
      return 0;
    }
    const upright = widest + 6 > room;
    Object.assign(xAxis.axisLabel, { interval: Math.floor(11 / room), hideOverlap: false, rotate: upright ? 90 : 0 });
    if (upright && room < lineHeight + 2) xAxis.axisLabel.fontSize = 9;
    return upright ? widest - font.fontSize : 0;
  }

  function draw(box) {
    const [option, width] = [optionOf(box), box.clientWidth];
    const { xAxis: [xAxis], yAxis: [yAxis], legend, series } = option;
    const hasTwoMarks = series.filter((one) => one.markLine).length > 1;
    const legendHeight = 26 * (legendRows(legend.data, width - 16) - 1) + (hasTwoMarks ? 12 : 0) + (yAxis.name ? 14 : 0);
    const rowsHeight = yAxis.data ? labelRows(yAxis, Boolean(xAxis.data), width) : 0;
    const labelsHeight = xAxis.data ? labelColumns(xAxis, width) : 0;
    Object.assign(xAxis, { nameGap: 26 + labelsHeight, splitNumber: width < 500 ? 2 : 5 });
    // The padding makes ECharts hide a tick that comes near another. go-echarts has no field for these options.
    if (!xAxis.data) xAxis.axisLabel.padding = [0, 4];
    yAxis.nameTextStyle = { align: "left" };
    legend.selectedMode = false;
    Object.assign(option.tooltip, { confine: true, className: "tip", transitionDuration: 0 });
    option.textStyle = { color: colour("--muted"), ...font };
    option.grid[0].top = 44 + legendHeight;
    box.dataset.height ??= box.clientHeight;
    box.style.height = `${Number(box.dataset.height) + legendHeight + rowsHeight + labelsHeight}px`;
    echarts.dispose(box);
    echarts.init(box, null, { renderer: "svg" }).setOption(option);
    // With a view box, the chart scales to the paper when the page is printed.
    box.querySelector("svg").setAttribute("viewBox", `0 0 ${width} ${box.clientHeight}`);
  }

  return (within) => all(".chart", within).filter((box) => box.checkVisibility() && box.clientWidth > 0).forEach(draw);
})();
