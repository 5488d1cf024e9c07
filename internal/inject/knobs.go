package inject

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/result"
	"hdf5lab/internal/units"
)

// Effect tells what became of one setting of the observed case. The observation is nil for a program in which no HDF5 call was seen.
func (o *Observation) Effect(c config.Case, key string) result.Effect {
	state, detail := o.effect(c, key)
	return result.Effect{Key: key, State: state, Detail: detail}
}

func (o *Observation) effect(c config.Case, key string) (result.EffectState, string) {
	asked, viaMPI := c.Text(key), strings.HasPrefix(key, "hint.") || key == "mca.io"
	switch {
	case c.Idle(key) != "":
		return result.NotInEffect, c.Idle(key)
	case o == nil && Preloaded(key):
		return result.NotInEffect, "it needs the preload library, which saw no HDF5 call"
	case o != nil && viaMPI && o.SharingRanks == 0:
		return result.NotInEffect, "no file is opened through MPI-IO"
	case o != nil && o.Layer == "OMPIO" && strings.HasPrefix(key, "hint."):
		return result.NotInEffect, "hints reach a program through ROMIO's hints file, and OMPIO handled its files; set mca.io as well"
	case o != nil && key == "mca.io":
		effect := (&result.Result{Layer: o.Layer}).Effect(c, key)
		return effect.State, effect.Detail
	case !Preloaded(key):
		return result.Unconfirmed, "nothing reports whether it was read"
	case !c.Names(key) || asked == "default":
		return result.InEffect, "as the program has it"
	case o.Knobs[key].Applied == 0:
		return result.NotInEffect, cmp.Or(o.Knobs[key].Obstacle, "the program makes no call that it applies to")
	case key == "chunk-cache" && !o.has(isChunked):
		return result.NotInEffect, "no dataset is chunked"
	case key == "collective-metadata-read" && asked == "true" && o.Library.IgnoresFileMetadataReads():
		return result.NotInEffect, fmt.Sprintf("a known fault: HDF5 %s ignores it on the file", o.Library.HDF5)
	case key == "mpi-io" && asked == "collective":
		phase := o.Collective()
		return (&result.Result{Write: phase, Read: phase}).ModeEffect(asked)
	}
	return result.InEffect, "applied to " + units.Plural(int(o.Knobs[key].Applied), "call")
}

// Collective sums up how the transfers that asked to be collective ran.
func (o *Observation) Collective() (phase result.Phase) {
	for _, d := range o.Datasets {
		phase.Sampled, phase.SampledCollective, phase.Causes = phase.Sampled+int64(d.CollectiveAsked), phase.SampledCollective+int64(d.CollectiveDone), phase.Causes|d.Causes
	}
	return phase
}

func (o *Observation) has(test func(Dataset) bool) bool { return slices.ContainsFunc(o.Datasets, test) }

func isChunked(d Dataset) bool { return d.Chunk != nil }

// Hazard says why the observed program must not be run with some of another case's settings, or returns "".
func (o *Observation) Hazard(to config.Case, keys []string) string {
	if o == nil {
		return ""
	}
	for _, key := range keys {
		switch text := to.Text(key); {
		case key == "fill-values" && text == "false" && !o.Covered:
			return "not every element was seen to be written exactly once, and one that is not written would be undefined"
		case key == "mpi-io" && text == "collective" && !o.SameTransfers:
			return "the ranks were not seen to make the same reads and writes, so collective ones would hang"
		case key == "collective-metadata-read" && (text == "true" || text == "per-dataset") && !o.SameCalls:
			return "the ranks were not seen to make the same calls, so collective metadata reads would hang"
		case (key == "layout" || key == "chunk") && o.UnseenTransfers > 0:
			return "the program may write whole chunks itself, and so depend on their shape"
		}
	}
	return ""
}

// Pointless reports a knob whose value in a case has nothing to work on in the observed program, and so is not worth its runs.
func (o *Observation) Pointless(to config.Case, key string) bool {
	switch {
	case o == nil:
		return Preloaded(key)
	case key == "mpi-io" && to.Text(key) == "independent" && o.Collective().Sampled == 0,
		key == "layout" && to.Text(key) == "contiguous" && !o.has(isChunked):
		return true // the program does so already, and only noise could make it win
	}
	const manyCalls, smallBytes = 100, 64 << 10
	scattered := func(d Dataset) bool {
		calls := d.Write.Calls + d.Read.Calls
		return d.Write.PieceBytes+d.Read.PieceBytes > 0 || calls >= manyCalls && d.Write.Bytes+d.Read.Bytes < calls*smallBytes
	}
	manyObjects := o.Calls[Creating]+o.Calls[Opening] >= float64(manyCalls*len(o.Ranks))
	switch family, _, _ := strings.Cut(key, "."); family {
	case "layout", "chunk", "allocation-time":
		return !o.has(func(d Dataset) bool { return d.Created > 0 })
	case "fill-values":
		return !o.has(func(d Dataset) bool { return d.Created > 0 && d.Fills })
	case "chunk-cache":
		return !o.has(func(d Dataset) bool {
			return d.Chunk != nil && d.Write.Calls+d.Read.Calls > 1 && d.Write.ChunkBytes+d.Read.ChunkBytes > d.Write.Bytes+d.Read.Bytes
		})
	case "mpi-io", "hint", "mca":
		return o.SharingRanks < 2 || !o.has(func(d Dataset) bool { return d.Shared && scattered(d) })
	case "collective-metadata-read", "collective-metadata-write":
		return o.SharingRanks < 2 || !manyObjects
	case "sieve-buffer":
		return !o.has(func(d Dataset) bool { return !d.Shared && d.Chunk == nil && scattered(d) })
	case "conversion-buffer":
		return !o.has(func(d Dataset) bool { return d.Converted > 0 })
	case "alignment-increment", "alignment-threshold", "meta-block-size", "libver-bound-low":
		return o.FilesCreated == 0 || !manyObjects
	}
	return false
}
