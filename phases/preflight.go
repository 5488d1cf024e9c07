package phases

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/host"
	"hdf5lab/internal/record"
	"hdf5lab/internal/runner"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/usertext"
)

// checkSections refuses a section none of whose cases can run on the library. In a sweep, the others are skipped.
func checkSections(lab config.Lab, lib config.Library) error {
	errs := []error{checkToolNames(lab.Baseline)}
	for _, section := range append([]config.Section{lab.Baseline}, lab.Experiments...) {
		if (section.First().Command == "") != (lab.Baseline.First().Command == "") {
			errs = append(errs, blame(section, "command", "of [%s] and the baseline, one runs a program and one the benchmark; set command in [DEFAULT], or use two labs", section.Name))
		}
		cases, err := section.Cases()
		if err != nil || slices.ContainsFunc(cases, func(c config.Case) bool { return len(c.Refusals(lib)) == 0 }) {
			errs = append(errs, err)
			continue
		}
		for _, refusal := range cases[0].Refusals(lib) {
			errs = append(errs, section.Blame(refusal))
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
			errs = append(errs, blame(baseline, "tool."+name, "unknown tool `%s`; %s", name, usertext.Suggest(name, known, "`hdf5lab doctor` lists the tools")))
		}
	}
	return usertext.Join(errs...)
}

func blame(section config.Section, key, format string, args ...any) error {
	return section.Blame(config.Refusal{Keys: []string{key}, Reason: fmt.Sprintf(format, args...)})
}

// preflight refuses, before anything runs, what this machine cannot do of the planned trials.
func (l *Lab) preflight(site record.Site, trials []record.Trial) error {
	errs := []error{checkSections(l.config, site.Library)}
	if c := l.config.Baseline.First(); c.Command != "" && len(trials) > 0 {
		if info, err := os.Stat(runner.InLab(l.dir, c.Directory)); err != nil || !info.IsDir() {
			errs = append(errs, blame(l.config.Baseline, "directory", "directory = %s does not exist; name the one that the program starts in, relative to the lab", c.Directory))
		} else if site.Program.Digest == "" && c.Prepare == "" {
			errs = append(errs, blame(l.config.Baseline, "command", "%s was not found, or is not executable; a program in its own directory needs ./ in front", usertext.Quote(c.Argv()[0])))
		}
	}
	named := l.config.Baseline.First().Family("tool.")
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if site.Tools[name] == "" {
			errs = append(errs, blame(l.config.Baseline, "tool."+name, "tool.%s = %s cannot be used; give the path of the program", name, named[name]))
		}
	}
	// One message for each block and directory is enough, and that of its largest trial says the most.
	largest := map[[2]string]record.Trial{}
	for _, t := range trials {
		key := [2]string{t.Block, t.Case.Scratch}
		if old, seen := largest[key]; !seen || t.DiskBytes+t.RankMemoryBytes > old.DiskBytes+old.RankMemoryBytes {
			largest[key] = t
		}
		if t.Repeat == 0 {
			errs = append(errs, checkNodes(l.sectionOf(t), t.Case, t.Ranks(), site.Job.Nodes))
		}
		if t.Case.Command == "" && tools.SetStripeArgs(t.Case, ".") != nil {
			errs = append(errs, l.checkStriping(site, t))
		}
	}
	for _, t := range largest {
		errs = append(errs, l.checkRoom(site, t))
	}
	return usertext.Join(errs...)
}

// sectionOf returns the section that a trial's settings come from.
func (l *Lab) sectionOf(t record.Trial) config.Section {
	for _, s := range l.steps {
		if section, ok := l.config.Section(s.argument); ok && s.name == t.Block {
			return section
		}
	}
	return l.config.Baseline
}

func (l *Lab) checkRoom(site record.Site, t record.Trial) error {
	dir := runner.InLab(l.dir, t.Case.Scratch)
	if err := host.CheckWritable(dir); err != nil {
		return blame(l.sectionOf(t), "scratch", "scratch = %s: %v", t.Case.Scratch, err)
	}
	onNode := t.Ranks() / t.Case.NodesOf(t.Ranks(), site.Job.Nodes)
	if t.Case.Launcher != "auto" {
		onNode = min(onNode, site.Cores)
	}
	if err := host.CheckRoom(dir, t.DiskBytes, t.RankMemoryBytes*float64(onNode)); err != nil {
		return l.sectionOf(t).Blame(config.Refusal{Keys: []string{"steps", "arrays", "rows"}, Reason: fmt.Sprintf("block %s, %s: %v", t.Block, t.Label, err)})
	}
	return nil
}

func (l *Lab) checkStriping(site record.Site, t record.Trial) error {
	if site.Tools["lfs"] != "" {
		return nil
	}
	mount := host.MountOf(runner.InLab(l.dir, t.Case.Scratch))
	return l.sectionOf(t).Blame(config.Refusal{
		Keys:   []string{"stripe-count", "stripe-size"},
		Reason: fmt.Sprintf("striping needs Lustre's lfs, which was not found, and scratch is on %s; leave stripe-count and stripe-size unset", mount.Type),
	})
}
