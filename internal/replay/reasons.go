package replay

import (
	"encoding/json"
	"fmt"
	"strings"

	"hdf5lab/internal/base/units"
)

// A Code is the kind of a Reason. Runs store these words, and the JSON of replay has them.
type Code string

// These make a replay not faithful.
const (
	// CallsNotMade has Calls, and OtherTransfers the two Works.
	CallsNotMade   Code = "calls-not-made"
	OtherTransfers Code = "other-transfers"
	TraceCutShort  Code = "trace-cut-short"
	NoSample       Code = "no-sample"
	OtherDriver    Code = "other-driver"
	// InputResized has a Path and its bytes. OtherFileSystem has a Path, and the type of its file system as Detail.
	InputResized    Code = "input-resized"
	OtherFileSystem Code = "other-file-system"
	// PropertyLost has the property's name as Detail.
	PropertyLost Code = "property-lost"
	// OtherNodes has the counts of nodes.
	OtherNodes Code = "other-nodes"
	// CopyHeldBack and Noted were worded when the run was made, and have that text as Detail.
	CopyHeldBack Code = "copy-held-back"
	Noted        Code = "noted"
	// These have seconds.
	NoTime         Code = "no-time"
	TimeOff        Code = "time-off"
	TimeGrosslyOff Code = "time-grossly-off"
)

// These leave a replay's time unchecked.
const (
	OtherSettings Code = "other-settings"
	PartOnly      Code = "part-only"
	// These have seconds.
	TooShort     Code = "too-short"
	TooFewRuns   Code = "too-few-runs"
	TimesScatter Code = "times-scatter"
)

// A Reason says why a replay is not faithful, or was not checked. Its Code says which fields it has, and their unit.
type Reason struct {
	Code         Code     `json:"code"`
	Recorded     float64  `json:"recorded,omitempty"`
	Replayed     float64  `json:"replayed,omitempty"`
	RecordedWork Work     `json:"recorded_work,omitzero"`
	ReplayedWork Work     `json:"replayed_work,omitzero"`
	Calls        []string `json:"calls,omitempty"`
	Path         string   `json:"path,omitempty"`
	Detail       string   `json:"detail,omitempty"`
	// SliceShare is that of the Outcome, for a reason that has seconds.
	SliceShare float64 `json:"-"`
}

// UnmarshalJSON also reads the bare text that runs of earlier releases have stored.
func (r *Reason) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		r.Code = Noted
		return json.Unmarshal(data, &r.Detail)
	}
	type fields Reason
	return json.Unmarshal(data, (*fields)(r))
}

// AtFullSize is the remedy for a replay that does not fit where it is started.
const AtFullSize = "replay it at full size: `hdf5lab init --trace DIR`, then `hdf5lab submit all`"

// String is a clause about the replay.
func (r Reason) String() string {
	const mostCallsNamed = 3
	recorded := "the program took " + units.Seconds(r.Recorded) + " for the same calls"
	if r.SliceShare > 0 {
		recorded += " (a slice, with " + units.Percent(r.SliceShare) + " of its time in HDF5)"
	}
	times := fmt.Sprintf("it takes %s in HDF5, and %s", units.Seconds(r.Replayed), recorded)
	switch r.Code {
	case CallsNotMade:
		return "it could not make " + strings.Join(r.Calls[:min(len(r.Calls), mostCallsNamed)], "; ")
	case OtherTransfers:
		return fmt.Sprintf("it made %s, and the program %s", r.ReplayedWork, r.RecordedWork)
	case TraceCutShort:
		return "the trace could not be written to its end"
	case NoSample:
		return "the trace has no sample of the data that is compressed"
	case OtherDriver:
		return "the program reached a file through a driver of its own, or a file object, and the replay uses a plain file"
	case InputResized:
		return fmt.Sprintf("the input %s had %s when it was recorded, and has %s now", r.Path, units.Bytes(r.Recorded),
			units.Bytes(r.Replayed))
	case OtherFileSystem:
		return fmt.Sprintf("the program wrote to %s, on %s, and scratch is on another file system; set scratch",
			r.Path, r.Detail)
	case OtherNodes:
		return fmt.Sprintf("it ran on %s and the program on %.0f, which changes the caches, the locks and the bandwidth; %s",
			units.Plural(int(r.Replayed), "node"), r.Recorded, AtFullSize)
	case PropertyLost:
		return "the program sets the property " + r.Detail + ", which this HDF5 does not have"
	case NoTime:
		return "it spent no time in HDF5, and " + recorded
	case TimeOff, TimeGrosslyOff:
		return times + "; the machine may also have had another speed during the recording"
	case OtherSettings:
		return "it runs with other settings than the recording"
	case PartOnly:
		return "it makes only a part of the transfers"
	case TooShort:
		return times + ", and such times are too short to compare"
	case TooFewRuns:
		return fmt.Sprintf("%s. That is off by over %s, but so few runs cannot tell it from noise", times,
			units.Percent(Tolerance))
	case TimesScatter:
		return fmt.Sprintf("%s. That is off by over %s, but some replays come close", times, units.Percent(Tolerance))
	}
	return r.Detail
}

func (w Work) String() string {
	return fmt.Sprintf("%s transfers that wrote %s and read %s", units.Count(w.Calls), units.Bytes(w.WrittenBytes),
		units.Bytes(w.ReadBytes))
}

// String is the word of the JSON field "fidelity".
func (s State) String() string {
	return [...]string{NotChecked: "not-checked", Faithful: "faithful", NotFaithful: "not-faithful"}[s]
}

// Why joins the clauses of the reasons.
func (v Verdict) Why() string {
	var clauses []string
	for _, r := range v.Reasons {
		clauses = append(clauses, r.String())
	}
	return strings.Join(clauses, "; ")
}

// Sentence words the whole verdict.
func (v Verdict) Sentence() string {
	switch v.State {
	case Faithful:
		return fmt.Sprintf("The replay is faithful: its time is within %s of the recording's.", units.Percent(Tolerance))
	case NotFaithful:
		return "The replay is not faithful: " + v.Why() + "."
	}
	return "The replay's time is not checked: " + v.Why() + "."
}
