// Package reports formats results as HTML, terminal text, CSV and JSON. It does no arithmetic on them.
package reports

import (
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/notebook"
	"hdf5lab/templates"
)

// A section is a piece of prose and the block that follows it, if one does.
type section struct {
	Prose    template.HTML
	Headings []notebook.Heading
	Block    *model.Block
	BlockID  string
}

type page struct {
	*model.Logbook
	Title    string
	Sections []section
	Runs     []model.Evidence
	Style    template.CSS
	Script   template.JS
	// ECharts is empty in a build that was made without it.
	ECharts template.JS
	Notice  string
}

var textFuncs = template.FuncMap{
	"join":      strings.Join,
	"plural":    units.Plural[int],
	"seconds":   units.Seconds,
	"percent":   units.Percent,
	"text":      printable,
	"diffLines": diffLines,
	"source":    func(text diagnose.Private) string { return printable(string(text)) },
}

// HTML writes the logbook as one file that needs no network.
func HTML(w io.Writer, book *model.Logbook, runs []model.Evidence) error {
	return writePage(w, templates.Files, book, runs)
}

func writePage(w io.Writer, files fs.FS, book *model.Logbook, runs []model.Evidence) error {
	asset := func(name string) string {
		data, _ := fs.ReadFile(files, name) // only the vendored files may be absent
		return string(data)
	}
	// The assets are the program's own files, and the notebook has escaped the prose, so both are safe as markup.
	p := page{
		Logbook: book, Title: "HDF5 I/O logbook", Runs: runs, Notice: asset("vendor/NOTICE"),
		Style:   template.CSS(asset("logbook.css")),
		Script:  template.JS(asset("charts.js") + asset("quantities.js") + asset("tables.js") + asset("logbook.js")),
		ECharts: template.JS(asset("vendor/echarts.min.js")),
	}
	for i, prose := range book.Prose.Pieces {
		s := section{Prose: template.HTML(prose), BlockID: fmt.Sprintf("block-%d", i+1)}
		if i < len(book.Blocks) {
			s.Block = &book.Blocks[i]
		}
		p.Sections = append(p.Sections, s)
	}
	for i, heading := range book.Prose.Headings {
		p.Sections[heading.Piece].Headings = append(p.Sections[heading.Piece].Headings, heading)
		if i == 0 && heading.Level == 1 {
			p.Title = heading.Title
		}
	}
	if book.Subject != "" {
		p.Title = book.Subject + " · hdf5lab"
	}
	layout, err := template.New("logbook.html").Funcs(textFuncs).Funcs(template.FuncMap{
		"chartData": chartData, "hasPoints": hasPoints, "runsBeyond": runsBeyond, "chartHeight": chartHeight,
		"hasCharts": func() bool { return p.ECharts != "" },
		"hasRuns":   hasRuns, "columnsOf": columnsOf, "countRuns": countRuns(runs),
		"linked": linked, "share": share, "fileAddress": fileAddress, "hasLongWord": hasLongWord,
	}).ParseFS(files, "*.html")
	if err != nil {
		return err
	}
	return layout.Execute(w, p)
}

// linked returns a figure as a link to the runs that it comes from, if there are any.
func linked(figure string, runs []string) template.HTML {
	escape := template.HTMLEscapeString
	if len(runs) == 0 {
		return template.HTML(`<span class="figure">` + escape(figure) + "</span>")
	}
	return template.HTML(fmt.Sprintf(`<a class="figure" href="#run-%s" data-runs="%s">%s</a>`, escape(runs[0]),
		escape(strings.Join(runs, " ")), escape(figure)))
}

// share is the length of a bar, in percent.
func share(part, whole float64) string {
	return fmt.Sprintf("%.2f", 100*min(1, part/max(whole, 1e-12)))
}

// fileAddress returns a data URL with the exact bytes of a file, whatever its encoding and its line ends.
func fileAddress(content diagnose.Private) template.URL {
	return template.URL("data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString([]byte(content)))
}

// hasLongWord reports a text such as a path, which may be broken anywhere so that its table fits the page.
func hasLongWord(text string) bool {
	const longest = 24
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool { return len(word) > longest })
}

func hasRuns(t *model.Table) bool {
	for _, row := range t.Rows {
		if len(row.Runs) > 0 {
			return true
		}
	}
	return false
}

// A column is numeric if any of its cells is. Unit is "mixed" if they differ in it.
type column struct {
	Name, Unit string
	IsNumeric  bool
}

func columnsOf(t *model.Table) []column {
	columns := make([]column, len(t.Columns))
	for i, name := range t.Columns {
		own := column{Name: name}
		for _, row := range t.Rows {
			if i >= len(row.Cells) || row.Cells[i].Value == nil {
				continue
			}
			if unit := row.Cells[i].Unit; !own.IsNumeric {
				own.Unit, own.IsNumeric = unit, true
			} else if unit != own.Unit {
				own.Unit = "mixed"
			}
		}
		columns[i] = own
	}
	return columns
}

// countRuns returns a function that counts a list of runs in words, such as "6 runs, 1 warm-up".
func countRuns(all []model.Evidence) func(ids []string) string {
	isWarmUp := map[string]bool{}
	for _, run := range all {
		isWarmUp[run.ID] = run.WarmUp
	}
	return func(ids []string) string {
		warmUps := 0
		for _, id := range ids {
			if isWarmUp[id] {
				warmUps++
			}
		}
		if warmUps == 0 {
			return units.Plural(len(ids), "run")
		}
		return units.Plural(len(ids)-warmUps, "run") + ", " + units.Plural(warmUps, "warm-up")
	}
}

// A diffLine is added, removed or kept.
type diffLine struct{ Kind, Text string }

func diffLines(diff string) (lines []diffLine) {
	for line := range strings.Lines(printable(diff)) {
		own := diffLine{"kept", strings.TrimPrefix(line, " ")}
		if strings.HasPrefix(line, "+++ b/") || strings.HasPrefix(line, "--- a/") {
			own.Kind = "file"
		} else if text, added := strings.CutPrefix(line, "+"); added {
			own = diffLine{"added", text}
		} else if text, removed := strings.CutPrefix(line, "-"); removed {
			own = diffLine{"removed", text}
		}
		lines = append(lines, own)
	}
	return lines
}
