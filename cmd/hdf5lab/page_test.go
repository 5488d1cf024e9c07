package main

import (
	"encoding/csv"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// The starter is shrunk only in its workload and repeats.
func TestStarterLab(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.hdf5lab("run", "phase1", "--dry-run").Expect(t, 0, "Wrote the starter lab")
	l.edit("lab.ini", "arrays = 50", "arrays = 5")
	l.edit("lab.ini", "repeats = 6", "max-ranks = 2\nrepeats = 2")
	l.edit("lab.ini", "# budget = 30m", "budget = 2")
	l.ok("run", "all")
	l.expectNoScratch()
	optional := []string{"ior", "darshan", "recorder", "imports", "hypotheses", "proposals", "pitfalls"}
	for name, state := range l.states() {
		if state != model.Done && (!slices.Contains(optional, name) || state != model.Skipped) {
			t.Errorf("%s is %s", name, state)
		}
	}
	first := l.read("logbook.html")
	l.ok("report")
	if first != l.read("logbook.html") || len(first) > 3e6 {
		t.Errorf("the page has %d bytes, and rendering it again gave %d", len(first), len(l.read("logbook.html")))
	}

	page := openPage(t, filepath.Join(l.dir, "logbook.html"))
	page.expectChartsDrawn(10)
	page.expect(`document.getElementById("answer").getBoundingClientRect().bottom <= 768`, "true")
	page.expect(`all("a[href^='#']").filter((a) => !document.getElementById(a.hash.slice(1))).map((a) => a.hash)`, "")
	page.expect(`all(".tick.done").length > 3`, "true")
	testbed.Contains(t, page.eval(`all("[data-block=scaling-weak] svg")[0].textContent`), "ideal write", "rate (MiB/s)")

	page.expect(`(() => {
		const chart = echarts.getInstanceByDom(all("#answer .chart")[0]);
		const ceiling = chart.getOption().series.find((s) => s.markLine).data[0][0];
		const drawn = all("#answer [stroke-dasharray]")[0].getBBox().x;
		return Math.abs(drawn - chart.convertToPixel({xAxisIndex: 0}, ceiling)) < 1.5;
	})()`, "true")

	const ranking = `[data-block=sweep-layouts] [aria-label=Ranking] `
	page.do(chromedp.Click(ranking+"th button"), chromedp.Click(ranking+"th button"))
	page.expect(`all("`+ranking+`td:first-child").map((cell) => cell.textContent)`, "6,5,4,3,2,1")
	page.do(chromedp.Click(ranking + "td.number"))
	testbed.Contains(t, page.eval(`all("dialog[open]")[0].innerText`), "hdf5_iotest --exact", "process-columns = 2")
	page.do(chromedp.Click("dialog button"))

	page.load(testbed.Read(t, testbed.Root(), "node_modules/axe-core/axe.min.js"))
	for _, paper := range []string{"rgb(255, 255, 255)", "rgb(20, 24, 31)"} {
		page.expect(`getComputedStyle(document.body).backgroundColor`, paper)
		page.expectChartsDrawn(10)
		page.expect(`axe.run().then((r) => r.violations.filter((v) => /serious|critical/.test(v.impact))`+
			`.map((v) => v.id + ": " + v.nodes[0].html))`, "")
		page.do(chromedp.Click("#theme"))
	}
	page.do(chromedp.EmulateViewport(375, 700), chromedp.Reload())
	page.expect(`document.documentElement.scrollWidth <= 375`, "true")
	page.expectChartsDrawn(10)
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	const hostile = `</script><img src=x onerror=console.error(1)>{a|b}`
	l := newLab(t, tiny+"[odd]\nenv.A = "+hostile+", b\n[vars]\nname = "+hostile+"\n",
		"sweep odd", "sh\necho \"$name\"; printf '\\033[31mred\\377' >&2; false")
	l.edit("doit.md", "# Test", "# {{name}}\n"+hostile+"\n")
	l.hdf5lab("run", "all").Expect(t, 1, "\uFFFD[31mred")
	page := openPage(t, filepath.Join(l.dir, "logbook.html"))
	page.expectChartsDrawn(1)
	page.expect(`all("img").length`, "0")
	page.expect(`document.title`, hostile)
	testbed.Contains(t, page.eval(`all("[aria-label=Ranking]")[0].innerText`), hostile)
	testbed.Contains(t, page.eval(`all("[data-block=sh]")[0].innerText`), hostile)
}

func TestTableIsFilteredAndSavedAsCSV(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny+"[wide]\ndataset-rank = 2, 3, 4\nenv.A = =1+1, b, c\n", "sweep wide")
	l.ok("run", "all")
	page := openPage(t, filepath.Join(l.dir, "logbook.html"))
	const filter = `[aria-label="Filter Ranking"]`
	page.do(chromedp.SendKeys(filter, "Dataset-rank=3"))
	page.load(`HTMLAnchorElement.prototype.click = function () { ` +
		`window.saved = decodeURIComponent(this.href).split("\ufeff")[1]; }`)
	page.do(chromedp.Click(filter + " + button"))
	rows, err := csv.NewReader(strings.NewReader(page.eval(`saved`))).ReadAll()
	if err != nil || len(rows) != 4 {
		t.Fatalf("%q, %v", rows, err)
	}
	var values []string
	for _, row := range rows[1:] {
		values = append(values, row[slices.Index(rows[0], "dataset-rank")]+row[slices.Index(rows[0], "env.A")])
	}
	slices.Sort(values)
	if !slices.Equal(values, []string{"3'=1+1", "3b", "3c"}) {
		t.Errorf("saved %q", rows)
	}
}
