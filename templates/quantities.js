// Reads sizes, times and rates, as the tables print them and as lab.ini takes them.
const { compareTexts, isSameValue } = (() => {
  const times = { ns: 1e-9, µs: 1e-6, us: 1e-6, ms: 1e-3, s: 1, sec: 1, second: 1, m: 60, min: 60, minute: 60, h: 3600, hr: 3600, hour: 3600 };
  const unitPattern = String.raw`[kmgtp]i?b?(?:/s)?|b(?:/s)?|[nµum]?s|sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|h|[%×]`;
  const numberPattern = String.raw`\d+(?:,\d{3})*(?:\.\d+)?`;
  const quantity = new RegExp(String.raw`(${numberPattern})(?: ?(${unitPattern})(?![\p{L}]))?`, "giu");

  // valuesOf returns each thing that a number with a unit may mean, in bytes or seconds: 4m is a size or a time.
  function valuesOf(digits, unit = "") {
    const [number, word] = [Number(digits.replaceAll(",", "")), unit.toLowerCase().replace("/s", "")];
    const [, prefix, rest] = word.match(/^([kmgtp])(i?b?)$/) ?? [];
    const scales = [prefix && (rest === "b" ? 1000 : 1024) ** ("kmgtp".indexOf(prefix) + 1), times[word] ?? times[word.slice(0, -1)]];
    return (prefix && rest ? scales.slice(0, 1) : scales.some(Boolean) ? scales.filter(Boolean) : [1]).map((scale) => number * scale);
  }

  // partsOf has words and numbers in turn.
  function partsOf(text) {
    const [parts, pieces] = [[], text.replace(/^[<≤>≥~]\s*/, "").split(quantity)];
    for (let i = 0; i < pieces.length; i += 3) parts.push(pieces[i].trim(), ...(pieces[i + 1] ? valuesOf(pieces[i + 1], pieces[i + 2]).slice(0, 1) : []));
    return parts;
  }

  // compareTexts orders the quantities inside two texts by their values, and the rest as words.
  function compareTexts(a, b) {
    const [first, second] = [partsOf(a), partsOf(b)];
    for (const [i, part] of first.slice(0, second.length).entries()) {
      const order = i % 2 ? part - second[i] : part.localeCompare(second[i], "en");
      if (order) return order;
    }
    return first.length - second.length || a.localeCompare(b, "en");
  }

  // meaningsOf returns none for a text that is not one quantity. A time may have several parts, as in 1m30s.
  function meaningsOf(text) {
    const matches = [...text.matchAll(quantity)];
    if (matches.map(([whole]) => whole).join("") !== text || !text) return [];
    const values = matches.map(([, digits, unit]) => valuesOf(digits, unit));
    return values.length === 1 ? values[0] : [values.reduce((sum, one) => sum + one.at(-1), 0)];
  }

  const truths = { true: ["yes", "on", "1"], false: ["no", "off", "0"] };
  const unquoted = (text) => text.replace(/^"(.*)"$/, "$1");

  // isSameValue takes a cell's text and what the user has typed, both in lower case. A time may leave its unit out.
  function isSameValue(shown, typed) {
    const isNear = (a) => meaningsOf(typed).some((b) => Math.abs(a - b) <= 1e-9 * a);
    return unquoted(shown) === unquoted(typed) || meaningsOf(shown).some(isNear) ||
      (Object.hasOwn(truths, shown) && truths[shown].includes(typed)) ||
      (/^[\d.,]+ \S+$/.test(shown) && isNear(Number(shown.split(" ")[0].replaceAll(",", ""))));
  }

  return { compareTexts, isSameValue };
})();
