package search

import (
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/subject"
)

// A Deployment is the settings that a command line is to run under.
type Deployment struct {
	Case config.Case
	// Fix is nil if the lab has no fix. The settings are then the baseline's.
	Fix *compare.Comparison
	// Remark is the subject's note to the user about that command line, or "".
	Remark   string
	HeldBack []Risk
}

// A Risk is a setting that was seen to be safe only on the input that was measured. Harm is what it can do on another
// input.
type Risk struct{ Key, Assignment, Harm string }

// RisksOf returns the risks among some settings of a case.
func RisksOf(c config.Case, keys []string) (risks []Risk) {
	for _, key := range keys {
		if harm := subject.HarmOnOtherInput(c, key); harm != "" {
			risks = append(risks, Risk{key, c.Assignment(key), harm})
		}
	}
	return risks
}

// Deploy applies the lab's fix to a command line. Without force, it holds back the risks.
func (s Search) Deploy(argv []string, force bool) Deployment {
	baseline := s.Lab.Baseline
	d := Deployment{Case: baseline, Fix: s.Fix()}
	if d.Fix != nil {
		d.Case = d.Fix.Candidate
	}
	d.Case, d.Remark = s.Lab.Subject.Deploy(d.Case, argv)
	if force {
		return d
	}
	for _, key := range d.Case.Keys() {
		// What the user wrote into the baseline is their own decision about the lab's own command.
		isUsers := d.Case.Text(key) == baseline.Text(key) && slices.Equal(argv, baseline.Program().Argv())
		if risks := RisksOf(d.Case, []string{key}); risks != nil && !isUsers {
			d.HeldBack, d.Case = append(d.HeldBack, risks...), d.Case.Like(config.Default(), key)
		}
	}
	return d
}
