package hdf5lab_test

import (
	"flag"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/testing/testbed"
)

var update = flag.Bool("update", false, "rewrite the rules for the layers in "+lintFile)

// layers has every package by its directory, the lowest first. A package may import only those of earlier rows. Its
// tests may import any.
var layers = []string{
	"internal/base/host internal/base/stats internal/base/units internal/base/usertext internal/base/version",
	". internal/geom internal/language internal/rewrites",
	"config internal/cure internal/safety/compare internal/safety/privacy internal/safety/private",
	"internal/tools internal/tools/cpuprofile internal/tools/darshan internal/tools/result internal/trace",
	"internal/trace/source internal/trace/transform",
	"internal/native internal/native/generate internal/profile",
	"internal/advice internal/diagnose internal/patch internal/trace/dump",
	"internal/stored",
	"internal/replay",
	"internal/lab/store internal/lab/tuner",
	"internal/lab/evidence internal/lab/runner",
	"internal/lab/subject",
	"internal/lab/compare",
	"internal/lab/experiment",
	"internal/lab/search",
	"internal/logbook/notebook",
	"internal/logbook/model",
	"internal/lab/standalone internal/logbook/chart internal/logbook/redact",
	"internal/logbook/factors internal/logbook/timings internal/logbook/wording",
	"internal/logbook/explain internal/logbook/regression",
	"internal/logbook/blocks iotest/internal/h5 templates",
	"iotest phases reports",
	"cmd/hdf5_iotest cmd/hdf5lab",
	"bench/internal/drive internal/testing/fake internal/testing/simulate internal/testing/testbed",
	"internal/testing/applied internal/testing/madeup internal/testing/roundtrip",
	"bench/apps bench/growth bench/logs bench/peer bench/preload bench/private bench/ranks bench/replay bench/scale " +
		"bench/tuner",
}

func packagesOf(rows []string) []string { return strings.Fields(strings.Join(rows, " ")) }

func TestEveryPackageHasOneLayer(t *testing.T) {
	rowsOf := map[string]int{}
	for _, file := range goFiles(t) {
		rowsOf[path.Dir(file)] = 0
	}
	for _, dir := range packagesOf(layers) {
		rowsOf[dir]++
	}
	for dir, rows := range rowsOf {
		if rows != 1 {
			t.Errorf("%s is in %d rows of layers_test.go; put it in one, and run go test . -update", dir, rows)
		}
	}
}

// allowed returns depguard's patterns for some packages. A directory stands for all that lie below it, unless one of
// the forbidden ones does.
func allowed(packages, forbidden []string) (patterns []string) {
	for _, dir := range packages {
		pattern := path.Join("hdf5lab", dir) + "$"
		for above := path.Dir(dir); above != "."; above = path.Dir(above) {
			if !slices.ContainsFunc(forbidden, func(other string) bool { return strings.HasPrefix(other, above+"/") }) {
				pattern = "hdf5lab/" + above + "/"
			}
		}
		patterns = append(patterns, pattern)
	}
	return slices.Compact(slices.Sorted(slices.Values(patterns)))
}

func depguardRules() string {
	const rule = `        layer-%d:
          files: [%s, "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [%s]
`
	var rules strings.Builder
	for i, row := range layers {
		var files []string
		for dir := range strings.FieldsSeq(row) {
			files = append(files, fmt.Sprintf("%q", path.Join("${base-path}", dir, "*.go")))
		}
		lower := allowed(packagesOf(layers[:i]), packagesOf(layers[i:]))
		fmt.Fprintf(&rules, rule, i+1, strings.Join(files, ", "), strings.Join(lower, ", "))
	}
	return rules.String()
}

const lintFile = ".golangci.yml"

func TestDepguardHoldsTheLayers(t *testing.T) {
	const start, end = "from the table in layers_test.go.\n", "        # The end of the layers.\n"
	before, rest, hasStart := strings.Cut(testbed.Read(t, lintFile), start)
	rules, after, hasEnd := strings.Cut(rest, end)
	switch {
	case !hasStart || !hasEnd:
		t.Errorf("%s has lost the comments around its layers", lintFile)
	case *update:
		testbed.Check(t, os.WriteFile(lintFile, []byte(before+start+depguardRules()+end+after), 0o666))
	case rules != depguardRules():
		t.Errorf("%s does not have the layers of the table; run go test . -update", lintFile)
	}
}
