package roundtrip

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"hdf5lab/internal/testing/testbed"
)

// hdf5Files lists the files below a directory of the trip by their endings, relative to it.
func (r trip) hdf5Files(dir string) (names []string) {
	testbed.Check(r.t, fs.WalkDir(os.DirFS(r.path(dir)), ".", func(name string, _ fs.DirEntry, err error) error {
		if ending := filepath.Ext(name); ending == ".h5" || ending == ".nc" || ending == ".h5ad" {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// checkFiles compares each file that the program made or changed with the replay's.
func (r trip) checkFiles() {
	for _, name := range r.hdf5Files("recorded") {
		recorded := testbed.Read(r.t, r.path("recorded"), name)
		if before, err := os.ReadFile(r.path("inputs/" + name)); err == nil && string(before) == recorded {
			continue
		}
		replayed, err := os.ReadFile(r.path("replayed/" + name))
		if err != nil {
			r.t.Errorf("the replay did not leave %s: %v", name, err)
			continue
		}
		want, got := r.h5dump("recorded", name), r.h5dump("replayed", name)
		if a, b := structure(want), structure(got); a != b {
			r.t.Errorf("the structure of %s differs\n%s", name,
				firstDifference("recorded", strings.Split(a, "\n"), "replayed", strings.Split(b, "\n")))
			continue
		}
		if r.checkCompressedSizes(name, want, got) && !isSimilarSize(len(recorded), len(replayed)) {
			r.t.Errorf("%s has %d bytes, and the replay's has %d", name, len(recorded), len(replayed))
		}
	}
}

func (r trip) h5dump(dir, name string) string {
	return testbed.Run(r.t, r.path(dir), "h5dump", "-pH", name).Expect(r.t, 0).Stdout
}

// h5dump names a committed type that has no link by its address.
var addressAsName = regexp.MustCompile(`#\d+"`)

func structure(dump string) string {
	return addressAsName.ReplaceAllString(testbed.Structure(dump), `#"`)
}

var nameOrCompressedSize = regexp.MustCompile(`DATASET "(.*)" \{|SIZE (\d+) \(.*COMPRESSION\)`)

// checkCompressedSizes compares dataset by dataset, since errors could cancel out in the size of a file. The dumps have
// equal structure.
func (r trip) checkCompressedSizes(file, recorded, replayed string) (hasCompressedData bool) {
	want := nameOrCompressedSize.FindAllStringSubmatch(recorded, -1)
	got := nameOrCompressedSize.FindAllStringSubmatch(replayed, -1)
	if len(want) != len(got) {
		r.t.Fatalf("%s: the replay has other compressed datasets", file)
	}
	for i, match := range want {
		if match[2] == "" {
			continue
		}
		hasCompressedData = true
		a, _ := strconv.Atoi(match[2]) // both have only digits
		b, _ := strconv.Atoi(got[i][2])
		if !isSimilarSize(a, b) {
			r.t.Errorf("%s: %s is compressed to %d bytes, and the replay's to %d", file, want[i-1][1], a, b)
			break
		}
	}
	return hasCompressedData
}

// isSimilarSize allows for a replay that repeats a sample of the data. The wrong data is off by a factor of 10 or more.
func isSimilarSize(a, b int) bool {
	const factor, slackBytes = 2, 512
	return max(a, b) <= factor*min(a, b)+slackBytes
}
