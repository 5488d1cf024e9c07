// Package fake is a made-up subject and a lab in memory, for tests of planning and judging. It starts no process.
// That it works is the proof that no other package asks which subject it has.
package fake

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/replay"
	"hdf5lab/internal/tools/result"
)

// PayloadBytes is what a run writes, and then reads.
const PayloadBytes = 100 << 20

// Gains has a speed-up for each of some changes, written as the arguments of try. They multiply.
type Gains map[string]float64

// A Subject takes one second for its I/O, less its gains. Some variables change what else it does:
// env.FAIL makes a run fail, env.SPOIL changes its output, env.IGNORED has no effect, and env.RISK is a hazard.
type Subject struct {
	// Is are its traits. With Unseen, only the whole run is timed. ComputingS comes on top of the I/O.
	Is         subject.Traits
	Unseen     bool
	ComputingS float64
	// Scales: it is a subject.Model.
	Scales bool
	// ProgramS is the whole run of the program that it is a replay of, if that is known.
	ProgramS float64
	// Silent: it has no output to compare. MovesWork: what a change saves in I/O, it adds to the computing.
	Silent, MovesWork bool
	// Flushes: its profile has a fault that only a change to the source cures.
	Flushes bool
	// Noise is the standard deviation of the logarithm of a time.
	Noise float64
	Seed  uint64
	// Footprint is that of its first run. ExecS is what a setting with a gain adds to a run that is not recorded.
	Footprint evidence.Footprint
	ExecS     float64
	// Replay is the subject of the cases that name a trace. Outcome is what its runs say of themselves.
	Replay  *Subject
	Outcome *replay.Outcome
	eras    []era
}

// An era is the gains from one run on.
type era struct {
	firstRun int
	gains    Gains
}

// NewSubject returns a quiet subject that searches thoroughly.
func NewSubject(gains Gains) *Subject {
	traits := subject.Traits{Scope: "benchmark", Search: tuner.Thorough}
	return &Subject{Is: traits, Noise: 0.01, eras: []era{{0, gains}}}
}

// Choose is the subject's Chooser.
func (s *Subject) Choose(c config.Case) subject.Subject {
	switch {
	case c.Trace != "":
		return s.Replay
	case s.Replay != nil:
		return recordable{s}
	case s.Scales:
		return scalable{s}
	}
	return s
}

type scalable struct{ *Subject }

func (scalable) Scaled(c config.Case, _ string, ranks int64) config.Case {
	c.ProcessRows, c.ProcessColumns = 1, ranks
	return c
}

// Gain is the true speed-up of a case at the time of a run.
func (s *Subject) Gain(c config.Case, run int) float64 {
	var gains Gains
	for _, e := range s.eras {
		if e.firstRun <= run {
			gains = e.gains
		}
	}
	product := 1.0
	for change, gain := range gains {
		applies := true
		for key, value := range tuner.Parse(change) {
			applies = applies && c.Readable(key) == value
		}
		if applies {
			product *= gain
		}
	}
	return product
}

// Kind implements subject.Subject, as do the methods that follow.
func (*Subject) Kind() string { return "fake" }

func (s *Subject) Traits(config.Case) subject.Traits { return s.Is }

func (*Subject) Survey(context.Context, config.Case, string, map[string]string) (store.Site, error) {
	return store.Site{Host: "fake", Cores: 64, Tools: map[string]string{"fio": "fio"}}, nil
}

func (*Subject) Obstacles(config.Case, subject.Place) []config.Refusal { return nil }

func (s *Subject) Trial(label string, c config.Case, _ subject.Place, with subject.Instrument) store.Trial {
	t := store.Trial{Purpose: store.Purpose{Kind: s.Kind()}, Label: label, Case: c, Costly: s.Is.RunsProgram}
	if with.Kind != "" {
		t.Kind = with.Kind
	}
	if with.UnrecordedLike != nil {
		t.Params = map[string]string{"unrecorded": "true"}
	}
	t.Commands = []store.Command{{Name: "fake", Argv: []string{"test", "-z", c.Text("env.FAIL")}}}
	if c.Ranks() > 1 {
		t.Commands[0].Ranks = c.Ranks()
	}
	return t
}

func (s *Subject) Read(r *evidence.Run) error {
	noise := math.Exp(s.Noise * rand.New(rand.NewPCG(s.Seed, uint64(r.Number))).NormFloat64())
	seconds := noise / s.Gain(r.Case, r.Number)
	r.Observation, r.Replay = observation{r.Case, s.Is.RunsProgram, s.Silent, s.Footprint}, s.Outcome
	r.Metrics[evidence.WallS], r.Metrics[evidence.TotalS] = seconds+s.ComputingS, seconds
	if s.ProgramS > 0 {
		r.Metrics[evidence.ProgramS] = s.ProgramS
	}
	if s.MovesWork {
		r.Metrics[evidence.WallS] = noise + s.ComputingS
	}
	if r.Params["unrecorded"] != "" {
		if s.Gain(r.Case, r.Number) != 1 {
			r.Metrics[evidence.WallS] += s.ExecS
		}
		r.Metrics[evidence.TotalS] = r.Metrics[evidence.WallS]
	}
	if s.Unseen || r.Params["unrecorded"] != "" {
		r.Policy = evidence.Policy{Timed: true, WholeRun: true}
		return nil
	}
	r.Policy = evidence.Policy{Timed: true, Durable: true, Cold: true}
	r.Metrics[evidence.WriteS], r.Metrics[evidence.ReadS] = seconds*3/4, seconds/4
	r.Metrics[evidence.PayloadBytes], r.Metrics[evidence.ReadBytes] = PayloadBytes, PayloadBytes
	r.Stored.Written, r.Stored.Read = PayloadBytes, PayloadBytes
	r.Profile = func() (*profile.Profile, error) {
		p := &profile.Profile{Source: "a fake", Ranks: 1, RunS: seconds, IOSeconds: seconds, DatasetCount: 1000}
		p.HDF5.MetaS = seconds / 2
		if s.Flushes && r.Case.Text("rewrite.flush-less") == "" {
			p.Habits.Flushes = profile.Cost{Calls: 1000, NS: seconds / 2 * 1e9}
		}
		return p, nil
	}
	return nil
}

func (*Subject) ChangedData(*evidence.Run) bool { return false }

func (*Subject) Deploy(c config.Case, _ []string) (config.Case, string) { return c, "" }

type observation struct {
	c                 config.Case
	ownOutput, silent bool
	footprint         evidence.Footprint
}

func (observation) Summary() string { return "ran" }

func (o observation) Effects(keys []string) (effects []result.Effect) {
	for _, key := range keys {
		effect := result.Effect{Key: key, State: result.InEffect}
		if key == "env.IGNORED" {
			effect.State, effect.Detail = result.NotInEffect, "nothing reads it"
		}
		effects = append(effects, effect)
	}
	return effects
}

func (o observation) Conditions() []evidence.Condition {
	driver := "POSIX"
	if o.c.Benchmark().UsesMPIIO() {
		driver = "MPI-IO"
	}
	return []evidence.Condition{{Name: "the file driver", Value: driver, Key: "single-process"}}
}

func (observation) Hazard(to config.Case) *evidence.Hazard {
	if to.Text("env.RISK") != "" {
		return &evidence.Hazard{Key: "env.RISK", Reason: "it is a risk"}
	}
	return nil
}

func (observation) Pointless(config.Case) bool { return false }

func (o observation) Footprint(store.Site) evidence.Footprint { return o.footprint }

func (o observation) Compare(references evidence.Runs) evidence.OutputComparison {
	switch {
	case o.ownOutput && !strings.EqualFold(o.c.Text("env.SPOIL"), references[0].Case.Text("env.SPOIL")):
		return evidence.OutputComparison{State: evidence.Different, Reason: "/field differs"}
	case o.silent:
		return evidence.OutputComparison{State: evidence.NotCompared, Reason: "there is none"}
	}
	return evidence.OutputComparison{State: evidence.Equal}
}

func (observation) Adoption() evidence.Adoption { return evidence.Adoption{} }
