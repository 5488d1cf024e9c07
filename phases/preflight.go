package phases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/tools"
)

// preflight refuses what cannot run before anything does, and blames the line of lab.ini that asks for it.
type preflight struct {
	config   config.Lab
	subjects subject.Chooser
	notebook *blocks.Notebook
}

func (l *Lab) preflight() preflight { return preflight{l.config, l.subjects, l.notebook} }

func (p preflight) sameSubject(c config.Case) bool {
	return p.subjects(c).Kind() == p.subjects(p.config.Baseline.First()).Kind()
}

// checkSize refuses a lab.ini with too many cases, before any is made.
func checkSize(lab config.Lab) error {
	const mostCases = 100_000
	total := 0.0
	for _, section := range lab.Experiments {
		cases := 1.0
		for _, key := range section.SweptKeys() {
			cases *= float64(len(section.Values(key)))
		}
		if total += cases; cases > config.MaxCases {
			_, err := section.Cases()
			return err
		} else if total > mostCases {
			return usertext.Join(section.ProblemOf(refusal("", "with [%s], the sections have more than the limit of %s cases; "+
				"split them over several labs", section.Name, units.Count(mostCases))))
		}
	}
	return nil
}

// checkSections refuses a section none of whose cases can run on the library. In a sweep, the others are skipped.
func (p preflight) checkSections(lib config.Library) error {
	errs := []error{checkToolNames(p.config.Baseline)}
	for _, section := range append([]config.Section{p.config.Baseline}, p.config.Experiments...) {
		if !p.sameSubject(section.First()) {
			errs = append(errs, section.ProblemOf(refusal("command", "of [%s] and the baseline, one runs a program and one "+
				"the benchmark; set command in [DEFAULT], or use two labs", section.Name)))
		}
		if len(section.First().Refusals(lib)) == 0 {
			continue
		}
		cases, _ := section.Cases() // checkSize has already refused a section with too many cases
		if len(cases) > 0 && !slices.ContainsFunc(cases, func(c config.Case) bool { return len(c.Refusals(lib)) == 0 }) {
			for _, r := range cases[0].Refusals(lib) {
				errs = append(errs, section.ProblemOf(r))
			}
		}
	}
	return usertext.Join(errs...)
}

func checkToolNames(baseline config.Section) error {
	var known []string
	for _, tool := range tools.All {
		known = append(known, tool.Name)
	}
	var errs []error
	for name := range baseline.First().Family("tool.") {
		if !slices.Contains(known, name) {
			remedy := usertext.Suggest(name, known, "`hdf5lab doctor benchmark` lists the tools")
			errs = append(errs, baseline.ProblemOf(refusal("tool."+name, "unknown tool `%s`; %s", name, remedy)))
		}
	}
	return usertext.Join(errs...)
}

// refusal makes a Refusal. keys lists the settings to blame, separated by spaces, the likeliest first.
func refusal(keys, format string, args ...any) config.Refusal {
	return config.Refusal{Keys: strings.Fields(keys), Reason: fmt.Sprintf(format, args...)}
}

// checkTrials refuses the planned trials that this machine cannot run. If the user typed KEY=VALUE arguments, it blames
// them for the obstacles of the cases that differ from the baseline.
func (p preflight) checkTrials(v *experiment.View, trials []store.Trial, arguments []string) error {
	errs := []error{p.checkSections(v.Site.Library)}
	for name, path := range v.Baseline.Family("tool.") {
		if v.Site.Tools[name] == "" {
			errs = append(errs, p.config.Baseline.ProblemOf(
				refusal("tool."+name, "tool.%s = %s cannot be used; give the path of the program", name, path)))
		}
	}
	if len(trials) > 0 {
		for _, r := range v.Subject.Obstacles(v.Baseline, v.Place) {
			errs = append(errs, p.config.Baseline.ProblemOf(r))
		}
	}
	sections := p.notebook.SectionsByEntry()
	var ofArguments []error
	for _, o := range obstacles(v, trials) {
		section, hasOwn := sections[o.trial.Block]
		switch {
		case arguments != nil && len(o.trial.Case.Differences(v.Baseline)) > 0:
			ofArguments = append(ofArguments, usertext.Errorf("%s: %s", strings.Join(arguments, " "), o.Reason))
		case hasOwn:
			errs = append(errs, section.ProblemOf(o.Refusal))
		default:
			errs = append(errs, p.sectionOf(*o.trial).ProblemOf(o.Refusal))
		}
	}
	return cmp.Or(usertext.Join(errs...), usertext.Join(ofArguments...))
}

// sectionOf finds the section of a trial's case, for a trial whose block names no section.
func (p preflight) sectionOf(t store.Trial) config.Section {
	for _, section := range p.config.Experiments {
		if len(t.Series.To) > 0 && len(section.First().Like(t.Case, section.SweptKeys()...).Differences(t.Case)) == 0 {
			return section
		}
	}
	return p.config.Baseline
}

// An obstacle is why one trial cannot run.
type obstacle struct {
	config.Refusal
	trial *store.Trial
}

// obstacles checks each case once. It checks disk space and memory only for the largest trial of each block and scratch
// directory.
func obstacles(v *experiment.View, trials []store.Trial) (all []obstacle) {
	const enough = 100
	add := func(t *store.Trial, refusals []config.Refusal) {
		for _, r := range refusals {
			all = append(all, obstacle{r, t})
		}
	}
	largest, seen := map[[2]string]*store.Trial{}, map[[2]string]bool{}
	for i := 0; i < len(trials) && len(all) < enough; i++ {
		t := &trials[i]
		if seen[[2]string{t.Block, t.Label}] {
			continue
		}
		seen[[2]string{t.Block, t.Label}] = true
		add(t, checkNodes(t.Case, t.Ranks(), v.Site.Job.Nodes))
		add(t, checkStriping(v.Place, t.Case))
		if t.Case.Directory != v.Baseline.Directory && t.Costly {
			add(t, v.Subject.Obstacles(t.Case, v.Place))
		}
		key := [2]string{t.Block, t.Case.Scratch}
		if old := largest[key]; old == nil || t.DiskBytes+t.RankMemoryBytes > old.DiskBytes+old.RankMemoryBytes {
			largest[key] = t
		}
	}
	writable := map[string]error{}
	for _, t := range largest {
		dir := runner.InLab(v.LabDir, t.Case.Scratch)
		if _, checked := writable[dir]; !checked {
			writable[dir] = host.CheckWritable(dir)
		}
		if err := writable[dir]; err != nil {
			add(t, []config.Refusal{refusal("scratch", "scratch = %s: %v", t.Case.Scratch, err)})
		} else {
			add(t, checkRoom(v.Site, t, dir))
		}
	}
	return all
}

func checkRoom(site store.Site, t *store.Trial, dir string) []config.Refusal {
	onNode := t.Ranks() / t.Case.NodesOf(t.Ranks(), site.Job.Nodes)
	if t.Case.Launcher != "auto" {
		onNode = min(onNode, site.Cores)
	}
	err := host.CheckRoom(dir, t.DiskBytes, t.RankMemoryBytes*float64(onNode))
	if err == nil {
		return nil
	}
	keys := "steps arrays rows"
	unaligned := t.Case.Like(config.Default(), "alignment-increment")
	if t.DiskBytes > 2*unaligned.Benchmark().DiskBytes() {
		keys = "alignment-increment " + keys
		err = fmt.Errorf("%w. Most of that is the gaps that alignment leaves; a higher alignment-threshold spares small "+
			"objects", err)
	}
	return []config.Refusal{refusal(keys, "block %s, %s: %v", t.Block, t.Label, err)}
}

func checkStriping(at subject.Place, c config.Case) []config.Refusal {
	if at.Striping(c) == nil || c.Idle("stripe-count") != "" || at.Site.Tools["lfs"] != "" {
		return nil
	}
	return []config.Refusal{refusal("stripe-count stripe-size",
		"striping needs Lustre's lfs, which was not found, and scratch is on %s; leave stripe-count and stripe-size unset",
		host.MountOf(runner.InLab(at.LabDir, c.Scratch)).Type)}
}

func checkNodes(c config.Case, ranks, available int64) []config.Refusal {
	needed := c.NodesOf(ranks, available)
	if available == 0 || needed <= available {
		return nil
	}
	return []config.Refusal{refusal("ranks-per-node",
		"%s at ranks-per-node = %d need %d nodes, and the job has %d; raise one of the two, or lower the ranks",
		units.Plural(ranks, "rank"), c.RanksPerNode, needed, available)}
}
