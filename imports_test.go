package hdf5lab

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// onlyUsers names, for an import, the only packages that may have it.
var onlyUsers = map[string][]string{
	"C":                         {"iotest/internal/h5"},
	"os/exec":                   {"internal/runner"},
	"github.com/go-echarts/":    {"reports"},
	"hdf5lab/iotest":            {"iotest", "cmd/hdf5_iotest"},
	"hdf5lab/phases":            {"cmd/hdf5lab"},
	"hdf5lab/reports":           {"cmd/hdf5lab"},
	"hdf5lab/templates":         {"reports"},
	"hdf5lab/internal/runner":   {"phases", "cmd/hdf5lab"},
	"hdf5lab/internal/record":   {"phases", "internal/runner"},
	"hdf5lab/internal/testbed":  {},
	"hdf5lab/internal/simulate": {},
}

func TestImportDirections(t *testing.T) {
	output, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil || !strings.Contains(string(output), "hdf5lab/phases ") {
		t.Fatalf("go list: %v\n%s", err, output)
	}
	for line := range strings.Lines(string(output)) {
		fields := strings.Fields(line)
		user := strings.TrimPrefix(fields[0], "hdf5lab/")
		if strings.HasPrefix(user, "bench/") || user == "internal/testbed" || user == "internal/simulate" {
			continue // they drive the product from outside
		}
		for _, imported := range fields[1:] {
			for prefix, allowed := range onlyUsers {
				if strings.HasPrefix(imported, prefix) && !slices.Contains(allowed, user) {
					t.Errorf("%s imports %s, which only %q may", user, imported, allowed)
				}
			}
		}
	}
}
