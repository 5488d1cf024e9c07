package phases

import (
	"cmp"
	"math"
	"math/rand/v2"

	"hdf5lab/config"
	"hdf5lab/internal/host"
	"hdf5lab/internal/record"
	"hdf5lab/internal/tools"
)

// A view is all that a block may look at.
type view struct {
	*evidence
	// dir is the lab's, for the commands of trials. No block looks at the disk.
	dir      string
	lab      config.Lab
	baseline config.Case
	steps    []step
	// site is where runs count from; the zero site, of a lab with no runs, lacks no tool.
	site record.Site
	// Runs numbered from firstNew on are this command's own. Their failures are not tried again,
	// and with again, only they count as done.
	firstNew int
	again    bool
	// launched tells, in the view that a command ends with, that it started a run.
	launched bool
}

func (l *Lab) view(site record.Site) *view {
	return &view{evidence: l.evidence, dir: l.dir, lab: l.config, steps: l.steps, baseline: l.config.Baseline.First(), site: site, firstNew: math.MaxInt}
}

// program returns the path of a tool, or its bare name if the site is not known.
func (v *view) program(name string) string { return cmp.Or(v.site.Tools[name], name) }

// lacking says which of the tools is absent and how to get it, or returns "".
func (v *view) lacking(names ...string) string {
	for _, name := range names {
		own := v.baseline.Command != ""
		if name == "mpiexec" && (v.baseline.Launcher != "auto" || v.site.Job.Srun != nil || own && v.baseline.ProgramRanks == 0) || name == tools.Benchmark && own {
			continue
		}
		if tool, _ := tools.Named(name); v.site.Tools != nil && v.site.Tools[name] == "" {
			return name + " was not found: " + tool.Remedy + "."
		}
	}
	return ""
}

// A want is a trial and how often it should have run.
type want struct {
	record.Trial
	count int
}

// matching returns the finished runs of a trial on this site, oldest first.
func (v *view) matching(t record.Trial) []*run {
	return without(v.byKey[record.Key(t.Purpose, t.Case)], func(r *run) bool {
		return r.Status == record.Interrupted || !r.Site.Comparable(v.site)
	})
}

// missing plans the wants round by round, each round in a seeded order, so that drift falls on all of them alike.
func (v *view) missing(wants ...want) []record.Trial {
	done, rounds := make([]int, len(wants)), 0
	for i, w := range wants {
		rounds = max(rounds, w.count)
		for _, r := range v.matching(w.Trial) {
			switch own := r.Number >= v.firstNew; {
			case r.Status != record.OK && own:
				done[i] = w.count
			case r.Status == record.OK && (own || !v.again):
				done[i]++
			}
		}
	}
	var trials []record.Trial
	for round := range rounds {
		for _, i := range v.shuffled(len(wants), round) {
			if round >= done[i] && round < wants[i].count {
				trial := wants[i].Trial
				trial.Repeat = round
				trials = append(trials, trial)
			}
		}
	}
	return trials
}

func (v *view) shuffled(n, round int) []int {
	return rand.New(rand.NewPCG(uint64(v.baseline.Seed), uint64(round))).Perm(n)
}

// sample gathers what there is of a want.
func (v *view) sample(w want) sample {
	s := sample{want: w}
	for _, r := range v.matching(w.Trial) {
		if s.failed = r; r.Status == record.OK {
			s.runs, s.failed = append(s.runs, r), nil
		}
	}
	s.runs = s.runs[max(0, len(s.runs)-w.count):]
	return s
}

// cores is the number of ranks that have a core each on one node.
func (v *view) cores() int64 {
	if v.site.Cores == 0 {
		return host.Cores()
	}
	return v.site.Cores
}

// nodes is the number that a case's ranks are placed on.
func (v *view) nodes(c config.Case) int64 { return c.NodesOf(c.Ranks(), v.site.Job.Nodes) }

// library is the site's. A program's HDF5 is known only once it has run.
func (v *view) library() config.Library {
	if baseline := v.sample(v.baselineWant()); v.baseline.Command != "" && len(baseline.runs) > 0 {
		seen := baseline.newest().library
		return config.Library{HDF5: seen.HDF5, MPI: cmp.Or(v.site.Library.MPI, seen.MPI)}
	}
	return v.site.Library
}
