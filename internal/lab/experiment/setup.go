package experiment

import (
	"fmt"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/tools"
)

// A Setup is what a lab measures, and where. It knows nothing of the runs that have been made.
type Setup struct {
	// Place has the site whose runs count. The zero site, of a lab with no runs, lacks no tool.
	subject.Place
	Lab      config.Lab
	Baseline config.Case
	Subject  subject.Subject
	Traits   subject.Traits
}

// Timed wants a case run as often as its repeats say.
func (s *Setup) Timed(label string, c config.Case) evidence.Want {
	return evidence.NewWant(s.Subject.Trial(label, c, s.Place, subject.Instrument{}), int(c.Repeats))
}

// Reduced returns a case with only some of the baseline's settings, so that a change of the others does not make its
// runs stale.
func (s *Setup) Reduced(keys ...string) config.Case {
	return config.Default().Like(s.Baseline, append(keys, "timeout")...)
}

// Lacking returns the first of some tools that the site does not have, or nil.
func (s *Setup) Lacking(names ...string) *tools.Tool {
	for _, name := range names {
		otherLauncher := name == "mpiexec" && (s.Baseline.Launcher != "auto" || s.Site.Job.Srun != nil)
		if s.Site.Tools != nil && s.Site.Tools[name] == "" && !otherLauncher {
			tool, _ := tools.Named(name) // only the tools of the table are asked for
			return &tool
		}
	}
	return nil
}

// SubjectLacks returns a tool without which the subject cannot run, or nil.
func (s *Setup) SubjectLacks() *tools.Tool { return s.Lacking(s.Traits.Tools...) }

// Refusal says why a case that derives from the baseline cannot run, or is nil.
func (s *Setup) Refusal(c config.Case) *config.Refusal {
	if refusals := c.Refusals(s.Site.Library); len(refusals) > 0 {
		return &refusals[0]
	}
	return s.foreignSetting(c)
}

// foreignSetting refuses a changed setting that only another subject has.
func (s *Setup) foreignSetting(c config.Case) *config.Refusal {
	for _, key := range c.Differences(s.Baseline) {
		setting, _ := config.Lookup(key) // a case holds known keys only
		if !slices.Contains([]string{"both", s.Traits.Scope}, setting.AppliesTo()) {
			return &config.Refusal{Keys: []string{key}, Reason: fmt.Sprintf(
				"%s cannot be set in this lab, since %s; `hdf5lab help %[1]s` says what it is for", key, c.Idle(key))}
		}
	}
	return nil
}

// Limits returns a tuner that knows only which settings the user lets it change.
func (s *Setup) Limits() tuner.Search {
	return tuner.Search{Baseline: s.Baseline, Choices: s.Lab.Search}
}

// Cores is the number of ranks that have a core each on one node.
func (s *Setup) Cores() int64 {
	if s.Site.Cores == 0 {
		return host.Cores()
	}
	return s.Site.Cores
}

// Nodes is the number that the baseline's ranks are placed on.
func (s *Setup) Nodes() int64 { return s.Baseline.NodesOf(s.Baseline.Ranks(), s.Site.Job.Nodes) }

// GoalSide is the time that the goal, the hypotheses and the search are about.
func (s *Setup) GoalSide() evidence.Side { return evidence.Side(s.Baseline.GoalOn) }
