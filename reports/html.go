// Package reports lays outcomes out as HTML, terminal text, CSV and JSON. It does no arithmetic on them.
package reports

import (
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"

	"hdf5lab/internal/notebook"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
	"hdf5lab/templates"
)

// A section is a piece of prose and the block that follows it, if one does.
type section struct {
	Prose    template.HTML
	Headings []notebook.Heading
	Block    *outcome.Block
	BlockID  string
}

type page struct {
	*outcome.Logbook
	Title    string
	Sections []section
	Runs     []outcome.Evidence
	Style    template.CSS
	Script   template.JS
	// ECharts is empty in a build that was made without it.
	ECharts template.JS
	Notice  string
}

// HTML writes the logbook as one file that needs no network.
func HTML(w io.Writer, book *outcome.Logbook, runs []outcome.Evidence) error {
	return writePage(w, templates.Files, book, runs)
}

func writePage(w io.Writer, files fs.FS, book *outcome.Logbook, runs []outcome.Evidence) error {
	asset := func(name string) string {
		data, _ := fs.ReadFile(files, name) // only the vendored files may be absent
		return string(data)
	}
	// The assets are the program's own files, and the notebook has escaped the prose, so both are safe as markup.
	p := page{
		Logbook: book, Title: "HDF5 I/O logbook", Runs: runs, Notice: asset("vendor/NOTICE"),
		Style:   template.CSS(asset("logbook.css")),
		Script:  template.JS(asset("logbook.js")),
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
	layout, err := template.New("logbook.html").Funcs(template.FuncMap{
		"chartOption": chartOption, "chartHeight": chartHeight, "join": strings.Join, "plural": units.Plural[int],
		"seconds": units.Seconds, "text": printable, "hasCharts": func() bool { return p.ECharts != "" },
		"hasRuns": hasRuns, "numericColumns": numericColumns,
	}).ParseFS(files, "*.html")
	if err != nil {
		return err
	}
	return layout.Execute(w, p)
}

func hasRuns(t *outcome.Table) bool {
	for _, row := range t.Rows {
		if len(row.Runs) > 0 {
			return true
		}
	}
	return false
}

func numericColumns(t *outcome.Table) map[int]bool {
	numeric := map[int]bool{}
	for _, row := range t.Rows {
		for i, cell := range row.Cells {
			numeric[i] = numeric[i] || cell.Value != nil
		}
	}
	return numeric
}
