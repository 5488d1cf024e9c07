package compare

import (
	"fmt"
	"strings"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
)

// OutputOf sets the output of a run against that of some runs of one case. A few of those are enough to tell which
// part of it is the same each time.
func OutputOf(r *evidence.Run, references evidence.Runs) evidence.OutputComparison {
	const enough = 4
	return r.Observation.Compare(references[:min(len(references), enough)])
}

// Output is how the candidate's output compares with the reference's: equal only if that holds for all of its runs.
func (c *Comparison) Output() evidence.OutputComparison {
	references, candidates := c.Arm(ReferenceArm), c.Arm(CandidateArm)
	switch {
	case c.Fault != nil && c.Fault.ChangedData:
		return evidence.OutputComparison{State: evidence.Different, Reason: c.Fault.Reason}
	case c.Fault != nil || len(references) == 0 || len(candidates) == 0:
		return evidence.OutputComparison{State: evidence.NotCompared, Reason: "not all runs were made"}
	}
	all := evidence.OutputComparison{State: evidence.Equal}
	for _, r := range candidates {
		if compared := OutputOf(r, references); compared.FilesEqual {
			all = compared
		} else if compared.State != evidence.Equal {
			return compared
		}
	}
	return all
}

// Unproven is some knobs that can change data, beside an output that was not compared. Such a change is never
// recommended, however fast it is.
type Unproven struct {
	Keys   []string
	Output evidence.OutputComparison
}

func (u *Unproven) String() string {
	return fmt.Sprintf("%s can change data, and the output was not compared, since %s", strings.Join(u.Keys, " and "),
		u.Output.Reason)
}

// UnprovenBy returns nil if an output shows all of some changed knobs to be harmless, or if none can do harm.
func UnprovenBy(output evidence.OutputComparison, keys []string) *Unproven {
	risky := subject.CanChangeData(keys)
	if output.State == evidence.Equal || output.FilesEqual || len(risky) == 0 {
		return nil
	}
	return &Unproven{risky, output}
}

// Unproven is nil until there are enough runs to compare the output.
func (c *Comparison) Unproven() *Unproven {
	keys := c.Candidate.Differences(c.Reference)
	if c.Traits.CheckedLater || c.Fault != nil || len(subject.CanChangeData(keys)) == 0 || len(c.Arm(ReferenceArm)) < 2 ||
		len(c.Arm(CandidateArm)) == 0 {
		return nil
	}
	return UnprovenBy(c.Output(), keys)
}
