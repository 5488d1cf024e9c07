package main

import (
	"encoding/csv"
	"math"
	"strings"
	"testing"

	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

func TestADirectoryOfLogsIsRankedPastTheBadOnes(t *testing.T) {
	t.Parallel()
	l, log := lab{t, t.TempDir()}, testbed.Read(t, testbed.Root(), "internal/tools/darshan/testdata/two-ranks.darshan")
	for name, text := range map[string]string{
		"2026/1/a.darshan": log, "2026/2/B.DARSHAN": log, "2026/2/renamed": log, "2026/2/cut.darshan": log[:len(log)/2],
		"2026/2/c.darshan_partial": log, "empty.darshan": "", "README": "notes",
	} {
		l.write("logs/"+name, text)
	}
	l.run("mkfifo", "logs/pipe.darshan")
	one := decode[model.Diagnosis](t, l.ok("diagnose", "--json", "logs/2026/1/a.darshan"))
	ranking := decode[model.Diagnosis](t, l.ok("diagnose", "--json", "logs")).Ranking
	if ranking.Logs != 3 || ranking.UnreadLogs != 4 || len(ranking.Executables) != 1 {
		t.Fatalf("%+v", ranking)
	}
	first := ranking.Executables[0]
	if first.Jobs != 3 || first.Rule != diagnose.Leading(one.Findings)[0].Rule || first.Log != "2026/1/a.darshan" ||
		first.SavedNodeHours <= 0 || first.SavedNodeHours > first.IONodeHours*(1+1e-9) ||
		first.IONodeHours > first.NodeHours {
		t.Errorf("%+v", first)
	}
	apart := decode[model.Diagnosis](t, l.ok("diagnose", "--json", "--ranks-per-node", "1", "logs")).Ranking.Executables[0]
	if math.Abs(apart.SavedNodeHours/first.SavedNodeHours-2) > 1e-9 {
		t.Errorf("two nodes could save %v node-hours, and one %v", apart.SavedNodeHours, first.SavedNodeHours)
	}
	rows, err := csv.NewReader(strings.NewReader(l.ok("diagnose", "logs", "--format", "csv").Stdout)).ReadAll()
	if err != nil || len(rows) != 2 || rows[1][0] != first.Name {
		t.Errorf("the CSV is %q, %v", rows, err)
	}
	l.hdf5lab("diagnose", "logs", "--html", "page.html").Expect(t, 0, first.Finding, "4 logs", "nothing has tested them")
	testbed.Contains(t, l.read("page.html"), first.Name, "2026/2/cut.darshan: the log")
	l.ok("diagnose", "logs", "--html", "shared.html", "--redact")
	if page := l.read("shared.html"); strings.Contains(page, "cut.darshan") || strings.Contains(page, "a.darshan") {
		t.Error("a page for sharing names the logs")
	}
	l.write("none/README", "notes")
	l.hdf5lab("diagnose", "none").Expect(t, 2, "no Darshan log")
}
