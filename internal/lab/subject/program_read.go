package subject

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/safety/compare"
	"hdf5lab/internal/tools/result"
	"hdf5lab/internal/trace"
)

// Seen reads the preload library's report. It returns nil for a run in which no HDF5 call was seen.
func Seen(r *evidence.Run) (*profile.Observation, error) {
	report, err := r.Stream(profile.ObservedFile)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer report.Close()
	seen, err := profile.Read(report)
	if seen != nil && seen.Excerpts == nil {
		seen.Excerpts = (&trace.Trace{Dir: r.Dir}).Excerpts()
	}
	return seen, err
}

func (program) Read(r *evidence.Run) error {
	seen, err := Seen(r)
	if err != nil {
		return err
	}
	exit, _ := r.Exit(programCommand)
	r.Metrics[evidence.WallS] = exit.Seconds - exit.CopyingS
	o := newProgramObservation(r)
	r.Observation, r.Profile = o, o.profile
	if seen == nil {
		r.Metrics[evidence.TotalS], r.Policy = r.Metrics[evidence.WallS], evidence.Policy{Timed: true, WholeRun: true}
		if r.Params[unrecordedParam] == "" {
			r.Remark = strings.TrimSpace(whyUnseen(r) + " " + remarkOn(r))
		}
		return nil
	}
	if ranks := r.Case.ProgramRanks; ranks > 1 && seen.WorldSize == 1 {
		return fmt.Errorf("the launcher started %d programs of one rank each, so it is not the one of the program's "+
			"MPI (%s); put the right mpiexec first on PATH, or set tool.mpiexec", ranks, seen.Library.MPI)
	}
	if seen.CutShort {
		return errors.New("its trace could not be written to its end; make room under scratch")
	}
	r.Recorded = len(r.Files(trace.HeaderFile)) > 0
	r.Policy, r.Library = r.AskedPolicy(), seen.Library
	r.Remark = remarkOn(r)
	r.SetPlacement(programHosts(seen))
	m := r.Metrics
	// The time spent on copying the user's files is measured outside the program, or is in the summary of its calls.
	if copyingS := max(exit.CopyingS, seen.ProtectingS); copyingS > 0 {
		m[evidence.WallS] = max(exit.Seconds-copyingS, seen.Slowest().TotalS())
	}
	m[evidence.WriteS], m[evidence.ReadS] = seen.Times()
	m[evidence.TotalS] = m[evidence.WriteS] + m[evidence.ReadS]
	m[evidence.FileBytes] = Digest(r).FileBytes
	m[evidence.PayloadBytes] = seen.Sum(func(d profile.Dataset) float64 { return d.Write.Bytes })
	m[evidence.ReadBytes] = seen.Sum(func(d profile.Dataset) float64 { return d.Read.Bytes })
	r.Stored.Written = atMost(m[evidence.PayloadBytes], m[evidence.FileBytes])
	r.Stored.Read = atMost(m[evidence.ReadBytes], seen.ReadBytes)
	return nil
}

func programHosts(seen *profile.Observation) (hosts []string) {
	for _, rank := range seen.Ranks {
		hosts = append(hosts, rank.Host)
	}
	return hosts
}

// whyUnseen explains a run in which no HDF5 call was seen.
func whyUnseen(r *evidence.Run) string {
	return "No HDF5 call was seen: " + r.Site.Program.WhyUnseen() +
		". Times are those of the whole run, and only hints, MCA parameters and variables can be tuned."
}

func (program) ChangedData(r *evidence.Run) bool {
	return r.Status == store.Failed && r.FailedCommand() == checkCommand
}

type programObservation struct {
	run *evidence.Run
	// kept reads the library's report once and keeps it in memory. A report grows with the ranks, so only the few runs
	// that candidates are checked against use kept.
	kept func() *profile.Observation
	// compared has the results of Compare by the references' numbers. Planning asks for them again after every launch.
	compared map[string]evidence.OutputComparison
	prints   func() compare.Text
	first    func() firstRun
}

func newProgramObservation(r *evidence.Run) *programObservation {
	o := &programObservation{run: r, compared: map[string]evidence.OutputComparison{}}
	o.kept, o.prints, o.first = sync.OnceValue(o.seen), sync.OnceValue(o.readPrints), sync.OnceValue(o.readFirstRun)
	return o
}

func (o *programObservation) seen() *profile.Observation {
	seen, _ := Seen(o.run) // the file was readable when the run was loaded
	return seen
}

func (o *programObservation) profile() (*profile.Profile, error) {
	seen, err := Seen(o.run)
	if seen == nil {
		return nil, cmp.Or(err, errors.New("no HDF5 call was seen"))
	}
	return profile.FromObservation(seen, o.run.Seconds(evidence.Wall)), nil
}

func (o *programObservation) Summary() string {
	if o.run.Policy.WholeRun {
		return "took " + units.Seconds(o.run.Seconds(evidence.Wall))
	}
	return fmt.Sprintf("took %s, %s of it in HDF5",
		units.Seconds(o.run.Seconds(evidence.Wall)), units.Seconds(o.run.Seconds(evidence.Total)))
}

func (o *programObservation) Effects(keys []string) (effects []result.Effect) {
	seen := o.seen()
	for _, key := range keys {
		effects = append(effects, EffectOn(seen, o.run.Case, key))
	}
	return effects
}

func (o *programObservation) Conditions() []evidence.Condition {
	seen := o.seen()
	if seen == nil {
		return nil
	}
	conditions := []evidence.Condition{
		{Name: "the MPI-IO layer", Value: seen.Layer, Key: "mca.io"},
		{Name: "the mode of the transfers", Value: transferMode(seen.Collective()), Key: "mpi-io"},
	}
	if len(seen.Datasets) > 0 && !has(seen, hasUnknownStorage) {
		layout := "contiguous"
		if has(seen, isChunked) {
			layout = "chunked"
		}
		conditions = append(conditions, evidence.Condition{Name: "the layout", Value: layout, Key: "layout"})
	}
	return conditions
}

func (o *programObservation) Adoption() (a evidence.Adoption) {
	if seen := o.kept(); seen != nil {
		a.Interface = seen.Interface(o.run.Case.Program().Argv())
	}
	return a
}

func (o *programObservation) Hazard(to config.Case) *evidence.Hazard {
	return firstHazard(o.run.Case, to, func(row knob, value string) string {
		// A knob with a hazard needs the library, and so does nothing to a program that it does not see.
		switch {
		case row.hazard != nil && o.kept() != nil:
			return row.hazard(o.kept(), value)
		case row.excess != nil && o.kept() != nil:
			return row.excess(o.kept(), value)
		}
		return ""
	})
}

func (o *programObservation) Pointless(to config.Case) bool {
	return slices.ContainsFunc(to.Differences(o.run.Case), func(key string) bool {
		return evidence.OnlyKnobs(key) && PointlessFor(o.kept(), to, key)
	})
}
