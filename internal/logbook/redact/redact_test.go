package redact

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"hdf5lab"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/notebook"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/reports"
)

var numbered = regexp.MustCompile(`NAME\d+`)

func TestText(t *testing.T) {
	r := New(Known{
		Names:  []string{"rank", "node-7"},
		Texts:  []string{"./sim -n 31 deck.nml", "patient 5512 is not in the file of today", "4711", "true", "PIN = 12"},
		Public: []string{"beegfs"},
	})
	for text, want := range map[string]string{
		"12.5 MiB/s, 1,234 runs, 1.33×, 64x64, 1.14.6":    "",
		"chunk-cache = 64MiB on beegfs; fill-values=true": "",
		"rank 3 stood in H5Dwrite, in H5D__chunk_lock":    "N 3 stood in H5Dwrite, in H5D__chunk_lock",
		"chunk./fields/rho = 1x512; env.PIN = 12":         "chunk.N = 1x512; env.N",
		"at src/model.f90:42, on db.example.org:5432":     "at N:42, on N",
		"/data, ~/file and ./run.h5 on node-7":            "N and N on N",
		"10.1.2.3 and jo@site.example and 123456789":      "N and N and N",
		"hdf5lab exec -- ./sim -n 31 deck.nml":            "hdf5lab exec -- N",
		"took 4711 s: patient 5512 is not in":             "took N s: N",
		`it prints "time 3.25" in place of "time 999"`:    `it prints "N" in place of "N"`,
		"`sbatch -N 12 job.sh` and данные-2 and 🔑":        "`N` and N and N",
		// Each of these words is in some sentence of ours, but they are in none together.
		"oldest ghost readers pause": "N",
	} {
		if want == "" {
			want = text
		}
		if got := numbered.ReplaceAllString(r.Text(text), "N"); got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}

func TestEqualNamesGetEqualStandIns(t *testing.T) {
	r := New(Known{})
	if got := r.Text("/a and /b") + "; " + r.Text("in /b."); got != "NAME1 and NAME2; in NAME2." {
		t.Error(got)
	}
}

func TestOnlyTheStartersProseStays(t *testing.T) {
	const piece = `<h2 id="section-2">Phase 1: Data Gathering</h2><p>We ran out of time on 3 nodes.</p>` +
		`<p><a href="https://wiki.example/x" title="zz">Baseline</a><img src="data:image/png;base64,zz" alt="zz"></p>` +
		`<ol start="4711"><li>Enviro</li></ol>`
	const want = `<h2 id="section-2">Phase 1: Data Gathering</h2><p>NAME1</p><p>Baseline</p><ol><li>NAME2</li></ol>`
	if got := New(Known{}).prose(notebook.Prose{Pieces: []string{piece}}).Pieces[0]; got != want {
		t.Error(got)
	}
}

// plant fills every field that a value leads to, and puts a secret in each string.
func plant(v reflect.Value, secret func() string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(secret())
	case reflect.Bool:
		v.SetBool(len(secret())%2 == 0)
	case reflect.Float64:
		v.SetFloat(1)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		plant(v.Elem(), secret)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		plant(v.Index(0), secret)
	case reflect.Struct:
		for i := range v.NumField() {
			plant(v.Field(i), secret)
		}
	}
}

func TestNoFieldCarriesASecretIntoThePage(t *testing.T) {
	const mark = "zzq"
	around := []string{
		"", " ", "/", "./", "-", "_", ".", ":", "=", "@", "'", `"`, "`", "(", "]", "\n", "\\", "%", "&amp;", "é", "\xff",
		"env.", "chunk./", ".py:12", ".h5", "12", " MiB ", " in the file ", "000001-", "NAME1", "<b ", "\u200b",
	}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func() string { return around[random.IntN(len(around))] }
		secret := func() string {
			return pick() + pick() + []string{mark, strings.ToUpper(mark)}[random.IntN(2)] + pick() + pick()
		}
		var book model.Logbook
		var runs []model.Evidence
		plant(reflect.ValueOf(&book).Elem(), secret)
		plant(reflect.ValueOf(&runs).Elem(), secret)
		book.Prose.Headings[0].ID = "section-1" // the notebook counts these
		before := fmt.Sprint(book.Blocks[0].Summary, runs)
		shared, sharedRuns := New(Known{}).Page(&book, runs)
		var page strings.Builder
		testbed.Check(t, reports.HTML(&page, shared, sharedRuns))
		if at := strings.Index(strings.ToLower(page.String()), mark); at >= 0 {
			t.Fatalf("seed %d: %s", seed, page.String()[at-100:at+20])
		}
		if before != fmt.Sprint(book.Blocks[0].Summary, runs) {
			t.Fatal("the original was changed")
		}
	}
}

func TestEveryPackageThatWordsALogbookIsEmbedded(t *testing.T) {
	testbed.Check(t, fs.WalkDir(os.DirFS(testbed.Root()), "internal", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && filepath.Ext(path) == ".go" && !strings.Contains(path, "testdata") {
			if _, err := fs.Stat(hdf5lab.Source, path); err != nil {
				t.Errorf("add a pattern for %s to source.go, or --redact removes its sentences", path)
			}
		}
		return err
	}))
}
