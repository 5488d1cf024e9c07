package main

import (
	"strings"
	"testing"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

func TestEditingTheScriptMakesItsResultsStale(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "sh", "nap.sh")
	l.write("nap.sh", "sleep ${NAP:-0.1}\n")
	l.hdf5lab("run", "baseline").Expect(t, 0, "nap.sh takes")
	l.hdf5lab("try", "env.NAP=0").Expect(t, 0, "ms with env.NAP = 0")
	l.write("nap.sh", "echo \"nap of $NAP.\"\n")
	l.hdf5lab("status").Expect(t, 0, "stale: nap.sh changed", "hdf5lab run all")
	l.hdf5lab("exec", "--", "sh", "nap.sh").Expect(t, 0, "nap of .")
	if state := l.states()["baseline"]; state != model.Stale {
		t.Errorf("the baseline is %s", state)
	}
	l.write("nap.sh", "sleep ${NAP:-0.1}\n")
	if headline := l.status().Headline; !strings.Contains(headline, "env.NAP = 0") {
		t.Errorf("with the script as it was: %s", headline)
	}
	testbed.Contains(t, l.read("logbook.html"), "whole run")
}
