package fake

import (
	"hdf5lab/config"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/lab/tuner"
)

// ProgramINI is the line of lab.ini that lets a case name a trace.
const ProgramINI = "command = program\n"

// NewRecorded returns a program that computes for a minute, and whose replay shows the gains that it is given.
func NewRecorded(gains, onReplay Gains) *Subject {
	s := NewSubject(gains)
	s.Is = subject.Traits{Scope: "program", Medium: "program", Search: tuner.Frugal, RunsProgram: true}
	s.ComputingS, s.Replay = 60, NewSubject(onReplay)
	s.Replay.Is = subject.Traits{Scope: "program", Medium: "replay", Search: tuner.Frugal, CheckedLater: true,
		TakesAdvice: true}
	s.Replay.Silent = true
	return s
}

type recordable struct{ *Subject }

func (recordable) Replayed(c config.Case, r *evidence.Run) (config.Case, bool) {
	c.Trace = r.ID
	return c, true
}

// ProgramRuns counts the runs that were no replay.
func (l *Lab) ProgramRuns() (count int) {
	for _, r := range l.Record.Runs {
		if r.Case.Trace == "" {
			count++
		}
	}
	return count
}
