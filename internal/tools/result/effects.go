package result

import (
	"fmt"
	"strings"

	"hdf5lab/config"
)

// An EffectState says how sure it is that a setting did what was asked.
type EffectState string

// The states.
const (
	InEffect       EffectState = "in effect"
	NotInEffect    EffectState = "not in effect"
	PartlyInEffect EffectState = "partly in effect"
	Unconfirmed    EffectState = "cannot tell"
)

// An Effect says whether one setting took effect in a run.
type Effect struct {
	Key   string
	State EffectState
	// Detail is the value in force, or the reason why the setting did nothing.
	Detail string
}

// causeWords are the bits of H5D_mpio_no_collective_cause_t, lowest first.
var causeWords = []string{
	"independent transfer was requested", "type conversion", "a data transform", "HDF5_MPI_OPT_TYPES is off",
	"a dataspace that is neither simple nor scalar", "a layout that is neither contiguous nor chunked",
	"parallel compression is not built in", "an error while checking", "selection I/O was not possible",
}

// The bits of Causes that rules look for.
const (
	CauseConversion  = 0x002
	causeNoSelection = 0x100
)

// CauseText puts HDF5's reasons for not transferring collectively into words.
func CauseText(causes uint32) string {
	if causes&CauseConversion != 0 {
		causes &^= causeNoSelection // only says that the conversion could not be worked around
	}
	var words []string
	for bit, text := range causeWords {
		if causes&(1<<bit) != 0 {
			words = append(words, text)
		}
	}
	if words == nil {
		return "HDF5 chose independent I/O for each chunk"
	}
	return strings.Join(words, "; ")
}

// Mode says how the phase's transfers ran, and what was asked for if that differs.
func (p *Phase) Mode() string {
	switch {
	case p.Sampled == 0:
		return "independent"
	case p.SampledCollective == p.Sampled:
		return "collective"
	case p.SampledCollective == 0:
		return "asked for collective, ran independently: " + CauseText(p.Causes)
	}
	return "asked for collective, ran partly independently: " + CauseText(p.Causes)
}

// Effect tells whether one setting of the case that produced the result took effect.
func (r *Result) Effect(c config.Case, key string) Effect {
	state, detail := r.effect(c, key)
	return Effect{key, state, detail}
}

func (r *Result) effect(c config.Case, key string) (EffectState, string) {
	if reason := c.Idle(key); reason != "" {
		return NotInEffect, reason
	}
	asked := c.Text(key)
	inForce, known := r.InForce[key]
	switch {
	case key == "split" && c.Split && c.Benchmark().FileRanks() > 1:
		return NotInEffect, "HDF5 does not coordinate the ranks under this driver: " +
			"the times are real, but the ranks overwrite each other's data"
	case key == "mpi-io":
		return r.ModeEffect(asked)
	case key == "collective-metadata-read" && asked == "true" && r.Library.IgnoresFileMetadataReads():
		return NotInEffect, fmt.Sprintf("a known fault: HDF5 %s ignores it on the file "+
			"(1.10.5 to 1.10.8, 1.12.0 and 1.12.1 do); use per-dataset", r.Library.HDF5)
	case strings.HasPrefix(key, "hint.") && asked != "":
		return r.hintEffect(strings.TrimPrefix(key, "hint."), asked)
	case key == "mca.io" && r.Layer != "":
		return r.layerEffect(asked)
	case strings.HasPrefix(key, "mca.") || strings.HasPrefix(key, "env."):
		return Unconfirmed, "the variable reached every rank; nothing reports whether it was read"
	case !known:
		return Unconfirmed, "the library does not report it"
	case inForce != asked && asked != "default":
		return NotInEffect, fmt.Sprintf("asked for %s, but HDF5 used %s", asked, inForce)
	}
	return InEffect, inForce
}

// ModeEffect tells whether the transfers ran in the mode that was asked for.
func (r *Result) ModeEffect(asked string) (EffectState, string) {
	write, read := r.Write.Mode(), r.Read.Mode()
	detail := write
	if write != read {
		detail = "writes: " + write + "; reads: " + read
	}
	switch collective := r.Write.SampledCollective + r.Read.SampledCollective; {
	case asked != "collective" || collective == r.Write.Sampled+r.Read.Sampled:
		return InEffect, detail
	case collective == 0:
		return NotInEffect, detail
	}
	return PartlyInEffect, detail
}

// LacksFullEffect reports whether the setting is known to have had no effect, or only part of it.
func (e Effect) LacksFullEffect() bool { return e.State == NotInEffect || e.State == PartlyInEffect }

func (r *Result) hintEffect(name, asked string) (EffectState, string) {
	inForce, known := r.Hints[name]
	switch {
	case r.Layer == "OMPIO" && (strings.HasPrefix(name, "romio_") || strings.HasPrefix(name, "ind_")):
		return NotInEffect, "this is a ROMIO hint, and OMPIO handled the file"
	case r.Hints == nil:
		return Unconfirmed, "this MPI cannot tell which hints are in force"
	case !known:
		return NotInEffect, "MPI-IO dropped the hint"
	case inForce != asked:
		return NotInEffect, fmt.Sprintf("asked for %s, but MPI-IO used %s", asked, inForce)
	}
	return InEffect, inForce
}

func (r *Result) layerEffect(asked string) (EffectState, string) {
	name, excluded := strings.CutPrefix(asked, "^")
	if asked != "" && strings.Contains(name, strings.ToLower(r.Layer)) == excluded {
		return NotInEffect, r.Layer + " handled the file"
	}
	return InEffect, r.Layer
}
