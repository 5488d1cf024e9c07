// The theme, the runs behind a number, copying and printing. But for the charts, the page is complete without scripts.
(() => {
  const root = document.documentElement;
  const dialog = document.getElementById("evidence");

  function setTheme(dark) {
    root.classList.toggle("dark", dark);
    drawCharts();
  }

  // A browser may deny a page from a file its storage.
  function storedTheme(theme) {
    try {
      if (theme) localStorage.setItem("hdf5lab-theme", theme);
      return localStorage.getItem("hdf5lab-theme");
    } catch {
      return theme;
    }
  }

  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const applyTheme = (chosen = storedTheme()) => setTheme(chosen ? chosen === "dark" : prefersDark.matches);

  // The open runs are a step of the history, so that Back closes them. opener gets the focus back.
  let opener;
  function showRuns() {
    const ids = history.state?.runs;
    if (!ids) {
      dialog.close();
      return opener?.focus({ preventScroll: true });
    }
    const copies = ids.flatMap((id) => document.getElementById(`run-${id}`)?.cloneNode(true) ?? []);
    copies.forEach((copy) => copy.removeAttribute("id"));
    const first = copies.find((copy) => !copy.matches(".warm-up")) ?? copies[0];
    if (first) first.open = true;
    dialog.lastElementChild.replaceChildren(...copies);
    if (!dialog.open) dialog.showModal();
  }

  function openRuns(event) {
    const row = event.target.closest("td.number, .evidence a, a[data-runs]")?.closest("[data-runs]");
    if (!row || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    opener = row.matches("a") ? row : row.querySelector(".evidence a");
    // Going back to an address with a fragment would jump there.
    history.replaceState(null, "", location.href.split("#")[0]);
    history.pushState({ runs: row.dataset.runs.split(" ") }, "");
    showRuns();
  }

  function reveal(hash) {
    const target = document.getElementById(hash.slice(1));
    if (!target?.closest("details:not([open])")) return;
    for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    layOut(); // what lies above the target gets its height first
    target.scrollIntoView();
  }

  function followLink({ target, defaultPrevented }) {
    const link = target.closest('a[href^="#"]');
    if (link && !defaultPrevented) reveal(link.hash);
  }

  // Of an example, the new lines are copied without their signs. A patch is copied whole, as its file has it.
  function textOf(figure) {
    const file = figure.querySelector("a[download]")?.href.split(",")[1];
    if (file) return new TextDecoder().decode(Uint8Array.from(atob(decodeURIComponent(file)), (byte) => byte.charCodeAt(0)));
    return [...figure.querySelector("pre").childNodes].filter((line) => !line.matches?.(".removed")).map((line) => line.textContent).join("");
  }

  function equipCode(figure) {
    const button = element("button", { type: "button", textContent: "Copy", ariaLive: "polite" });
    button.onclick = async () => {
      try {
        await navigator.clipboard.writeText(textOf(figure));
        button.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(figure.querySelector("pre"));
        button.textContent = "Press Ctrl+C";
      }
      setTimeout(() => (button.textContent = "Copy"), 3000);
    };
    figure.querySelector("figcaption").append(button);
  }

  // The arrow keys walk a flame graph: sideways along a row, down to a callee, up to the caller.
  function equipFlame(flame) {
    const frames = all("span", flame).map((span) => {
      const [left, width] = [parseFloat(span.style.left), parseFloat(span.style.width)];
      return { span, left, right: left + width, row: Number(span.style.getPropertyValue("--row")) };
    });
    let current = frames[0];
    const show = (frame = current) => {
      current.span.classList.remove("current");
      (current = frame).span.classList.add("current");
      flame.nextElementSibling.textContent = frame.span.title;
    };
    const inRow = (offset) => frames.filter((frame) => frame.row === current.row + offset);
    const overlaps = (frame) => frame.left < current.right - 0.02 && frame.right > current.left + 0.02;
    const moves = {
      ArrowRight: () => inRow(0).find((frame) => frame.left > current.left),
      ArrowLeft: () => inRow(0).findLast((frame) => frame.left < current.left),
      ArrowDown: () => inRow(1).find(overlaps),
      ArrowUp: () => inRow(-1).find(overlaps),
    };
    flame.onfocus = () => show();
    flame.onclick = ({ target }) => show(frames.find((frame) => frame.span === target));
    flame.onkeydown = (event) => {
      if (!moves[event.key]) return;
      event.preventDefault();
      show(moves[event.key]());
    };
  }

  // Paper gets the light theme, and the findings and tables that are folded on the screen.
  let restoreScreen = () => {};
  addEventListener("beforeprint", () => {
    const dark = root.classList.contains("dark");
    const opened = all("details.printed:not([open])");
    opened.forEach((fold) => (fold.open = true));
    setTheme(false);
    restoreScreen = () => {
      opened.forEach((fold) => (fold.open = false));
      if (dark) setTheme(true);
    };
  });
  addEventListener("afterprint", () => restoreScreen());

  const fitTables = (within) => all(".table", within).filter((box) => box.checkVisibility()).forEach(fitTable);
  function layOut(within) {
    drawCharts(within);
    fitTables(within);
  }
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width === innerWidth) return;
    width = innerWidth;
    layOut();
  });
  document.addEventListener("toggle", ({ target }) => layOut(target), true);
  document.addEventListener("click", openRuns);
  document.addEventListener("click", followLink);
  addEventListener("popstate", showRuns);
  addEventListener("hashchange", () => reveal(location.hash));
  dialog.onclose = () => history.state?.runs && history.back();
  prefersDark.onchange = () => applyTheme();
  const toggleTheme = () => applyTheme(storedTheme(root.classList.contains("dark") ? "light" : "dark"));
  Object.assign(document.getElementById("theme"), { hidden: false, onclick: toggleTheme });
  document.getElementById("contents").open = !matchMedia("(max-width: 860px)").matches;
  all(".table").forEach(equipTable);
  all(".code").forEach(equipCode);
  all(".flame").forEach(equipFlame);
  fitTables();
  applyTheme();
  reveal(location.hash);
  showRuns();
})();
