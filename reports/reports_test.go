package reports

import (
	"flag"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/templates"
)

var update = flag.Bool("update", false, "rewrite docs/settings.md from the settings table")

func TestSettingsPage(t *testing.T) {
	const path, mark = "../docs/settings.md", "<!-- The rest is generated from the settings table by `make docs`. -->\n"
	current, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	head, _, _ := strings.Cut(string(current), mark)
	var page strings.Builder
	page.WriteString(head + mark)
	SettingsPage(&page)
	if *update {
		err = os.WriteFile(path, []byte(page.String()), 0o666)
	}
	if err != nil || !*update && page.String() != string(current) {
		t.Errorf("%s is out of date; run `make docs` (%v)", path, err)
	}
}

func TestABuildWithoutEChartsGivesTheTables(t *testing.T) {
	files := fstest.MapFS{}
	names, _ := fs.Glob(templates.Files, "*.*")
	for _, name := range names {
		data, _ := fs.ReadFile(templates.Files, name)
		files[name] = &fstest.MapFile{Data: data}
	}
	table := &model.Table{Columns: []string{"Case"}}
	table.Add(nil, model.Text("the only row"))
	var page strings.Builder
	book := &model.Logbook{Overview: model.Overview{Chart: &model.Chart{Table: table}}}
	if err := writePage(&page, files, book, nil); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"built without ECharts": true, "<details open><summary>Table": true,
		"the only row": true, `class="chart"`: false,
	} {
		if strings.Contains(page.String(), text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
