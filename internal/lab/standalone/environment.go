package standalone

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/native"
)

//go:embed python.py
var pythonProbe string

// DescribePython starts a Python and returns its release and its packages. It starts under the preload library, unless
// binaries is "". The error says why that Python cannot be recorded.
func DescribePython(ctx context.Context, python string, binaries native.Binaries) ([]model.Fact, error) {
	argv := []string{"env"}
	for name, value := range binaries.Prepended(nil) {
		if binaries != "" {
			argv = append(argv, name+"="+value)
		}
	}
	var found struct {
		Release    string
		IsRecorded bool `json:"is_recorded"`
		Packages   map[string]string
	}
	text, err := runner.Output(ctx, append(argv, "sh", "-c", `exec "$@"`, "sh", python, "-B", "-c", pythonProbe)...)
	if text = strings.TrimSpace(text); err == nil {
		err = json.Unmarshal([]byte(text[strings.LastIndex(text, "\n")+1:]), &found)
	}
	if err != nil {
		return nil, fmt.Errorf("%s does not start, or cannot load its packages: %w", python, err)
	}
	maps.DeleteFunc(found.Packages, func(_, text string) bool { return text == "" })
	facts := append([]model.Fact{{Name: "Python", Value: found.Release + ", " + python}}, model.FactsOf(found.Packages)...)
	if len(found.Packages) == 0 {
		facts[0].Value += "; it has none of h5py, netCDF4 and PyTables"
	}
	if binaries != "" && !found.IsRecorded {
		return facts, fmt.Errorf("%s does not load %s, so it cannot be recorded; is it linked statically?", python,
			binaries.Library())
	}
	return facts, nil
}

var (
	hdf5Release  = regexp.MustCompile(`(?i)version:?\s+(\d+\.\d+\.\d+)`)
	parallelHDF5 = regexp.MustCompile(`(?i)Parallel HDF5:\s*(yes|on|true)`)
)

// DescribeHDF5 describes the HDF5 whose programs come first on PATH, or returns "".
func DescribeHDF5(ctx context.Context) string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		for _, query := range [][2]string{{"h5pcc", "-showconfig"}, {"h5cc", "-showconfig"}, {"h5dump", "--version"}} {
			program := runner.FirstProgram(filepath.Join(dir, query[0]))
			if program == "" {
				continue
			}
			text, _ := runner.Output(ctx, program, query[1]) // another may answer
			if release := hdf5Release.FindStringSubmatch(text); release != nil && parallelHDF5.MatchString(text) {
				return release[1] + " with MPI, " + program
			} else if release != nil {
				return release[1] + ", " + program
			}
		}
	}
	return ""
}
