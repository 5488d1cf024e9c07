package blocks_test

import (
	"slices"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/fake"
	"hdf5lab/internal/testing/testbed"
)

func TestFaultsOfANotebookHaveTheirLineAndRemedy(t *testing.T) {
	lab, _ := config.ParseLab("lab.ini", "[layouts]\nlayout = chunked, contiguous")
	for text, want := range map[string]string{
		"- [ ] Measure <!-- done: basline -->": "doit.md:4: `<!-- done: basline -->` names no block; did you mean " +
			"`baseline`?",
		"- [ ] Measure <!-- dnoe: baseline -->": "doit.md:4: cannot read `<!-- dnoe: baseline -->`; write `<!-- " +
			"done: baseline",
		"- [ ] Measure <!-- DONE:Baseline -->":        "",
		"- [ ] A deleted block <!-- done: fio -->":    "",
		"```hdf5lab basline\n```":                     "doit.md:4: unknown block `basline`; did you mean `baseline`?",
		"```hdf5lab sweep layout\n```":                "doit.md:4: lab.ini has no section [layout]; did you mean `layouts`?",
		"```hdf5lab scaling\n```":                     "write `hdf5lab scaling weak|strong`",
		"```hdf5lab fio\nsize = 1\n```":               "a fio block has no body",
		"```hdf5lab sh\n```":                          "this shell block is empty",
		"```hdf5lab expect\n\nwrite rate > fast\n```": "doit.md:6: cannot read `write rate > fast`",
	} {
		_, err := blocks.Parse("doit.md", fake.Notebook("baseline")+text+"\n", lab, fake.NewSubject(nil).Choose)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestTargets(t *testing.T) {
	l := fake.NewLab(t, fake.NewSubject(nil), "[a]\nenv.A = 1, 2", "baseline", "sweep a", "effects a", "baseline")
	n, _ := l.Open()
	for target, want := range map[string][]string{
		"Phase 1": {"baseline", "sweep-a", "effects-a", "baseline-2"}, "phase2": nil, "baseline": {"baseline"},
		"sweep a": {"sweep-a"}, "a": {"sweep-a", "effects-a"},
	} {
		if entries, err := n.Choose(target); err != nil || !slices.Equal(entries.Names(), want) {
			t.Errorf("%s: %q, %v", target, entries.Names(), err)
		}
	}
	if _, err := n.Choose("swep-a"); err == nil || !strings.Contains(err.Error(), "did you mean `sweep-a`?") {
		t.Error(err)
	}
}

func TestThePlanIsWhatRuns(t *testing.T) {
	l := fake.NewLab(t, fake.NewSubject(fake.Gains{"env.B=1": 2}),
		"[a]\nenv.A = default, 2\n[b]\nenv.B = 1\n[c]\ngzip = 1, 2",
		"baseline", "sweep a", "hypothesis b", "findings")
	n, v := l.Open()
	plan := n.Entries.Describe(v, n.Entries.Plan(v))
	if runs := l.Run("all", false); runs != plan.Launches || runs != 6+6+22 {
		t.Errorf("%d runs were planned and %d made", plan.Launches, runs)
	}
	testbed.Contains(t, l.Block("hypothesis-b").Summary, "[b]: faster")
	testbed.Contains(t, l.Block("hypotheses").Warnings[0], "[c] gzip=1 was skipped")

	l.Edit("[a]", "steps = 3\n[a]")
	if b := l.Block("baseline"); b.State != model.Stale || l.Book().Next != "hdf5lab run phase1" {
		t.Errorf("after an edit: %+v", b)
	}
}
