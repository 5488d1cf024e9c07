package main

import (
	"strings"
	"testing"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

func TestAnIncompleteTraceNamesItsRank(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.ok("record", "-o", "ranks", "-n", "2", "--", testProgram(t), "columns")
	l.run(inPython(t, "make_table")...)
	l.ok(append([]string{"record", "-o", "pool", "--"}, inPython(t, "pool_reader")...)...)
	for damage, want := range map[string]string{
		"cp -r ranks t; rm t/1-*":                      "the calls of rank 1 are missing",
		"cp -r ranks t; rm t/0-*":                      "the calls of rank 0 are missing",
		"cp -r ranks t; truncate -s 300 t/1-*.calls":   "the calls of rank 1 are cut short",
		"cp -r pool t; rm $(ls t/*.calls | tail -n 1)": "of rank 0 are missing",
		"cp -r pool t; rm t/*.live":                    "the calls of rank 0 are cut short",
	} {
		l.run("sh", "-ec", "rm -rf t; "+damage)
		diagnosed := l.hdf5lab("diagnose", "t", "--json")
		if testbed.Contains(t, diagnosed.Stdout+diagnosed.Stderr, want); strings.Contains(damage, "ranks") {
			d := decode[model.Diagnosis](t, diagnosed)
			if testbed.Contains(t, d.Summary, want); d.Totals["BETWEEN_SECONDS"] > 3600 {
				t.Errorf("%s: %+v", damage, d.Totals)
			}
		}
		l.hdf5lab("replay", "t").Expect(t, 2, want)
		lab{t, t.TempDir()}.hdf5lab("tune", "--trace", l.dir+"/t").Expect(t, 2, want)
	}
}

func TestOutputIsEqualOnlyIfItWasCompared(t *testing.T) {
	t.Parallel()
	writes := testProgram(t) + " columns; "
	for script, want := range map[string]string{
		"echo read 20 columns; echo mean wind speed ${V:-3.25}": "different",
		writes + "echo ${V:-3} > result.csv":                    "different",
		writes + "echo took ${V:-3} s":                          "not-compared",
		writes + "echo process $$ read 20 columns":              "equal",
	} {
		exit := programLab(t, "--", "sh", "-c", script).hdf5lab("try", "env.V=999", "--json")
		if tested := decode[model.Tested](t, exit); tested.Output != want {
			t.Errorf("%s: %+v, want %s", script, tested, want)
		}
	}
}
