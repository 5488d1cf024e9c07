package profile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hdf5lab/internal/tools"
	"hdf5lab/internal/tools/darshan"
)

// A Tracer fills a profile from Recorder's calls, one rank after another, in bounded memory.
type Tracer struct {
	profile        Profile
	files          map[string]*File
	seconds, bytes map[int]float64
	unsized        [tools.RecorderLayers]bool
	// The rest is about the rank being read. heat has its bytes by bin of time.
	times   [tools.RecorderLayers][3]float64
	reached map[string]float64
	heat    [][]float64
	binS    float64
}

// NewTracer returns an empty Tracer.
func NewTracer() *Tracer {
	return &Tracer{
		profile: Profile{Source: "Recorder"},
		files:   map[string]*File{},
		seconds: map[int]float64{},
		bytes:   map[int]float64{},
		binS:    1e-3,
	}
}

// StartRank must come before each rank's calls.
func (t *Tracer) StartRank() {
	t.endRank()
	t.profile.Ranks++
	t.times = [tools.RecorderLayers][3]float64{}
	t.reached = map[string]float64{}
	t.heat = append(t.heat, make([]float64, heatBins))
}

// layers is indexed by Recorder's layer. It has nil for a layer that the profile leaves out.
func (t *Tracer) layers() [tools.RecorderLayers]*Layer {
	p := &t.profile
	return [tools.RecorderLayers]*Layer{
		tools.RecorderPOSIX: &p.POSIX, tools.RecorderMPIIO: &p.MPIIO, tools.RecorderHDF5: &p.HDF5,
	}
}

// endRank gives each layer the times of its slowest rank so far.
func (t *Tracer) endRank() {
	for kind, layer := range t.layers() {
		if own := t.times[kind]; layer != nil && own[0]+own[1]+own[2] > layer.Seconds() {
			layer.Write.Seconds, layer.Read.Seconds, layer.MetaS = own[0], own[1], own[2]
		}
	}
}

// Add takes one call of the current rank.
func (t *Tracer) Add(call tools.RecorderCall) {
	p, rank, seconds := &t.profile, t.profile.Ranks-1, call.EndS-call.StartS
	p.RunS = max(p.RunS, call.EndS)
	layer := t.layers()[call.Layer]
	nested := call.Layer == tools.RecorderHDF5 && call.Depth > 0
	if layer == nil || nested || call.Layer == tools.RecorderPOSIX && notTheProgram(call.File) {
		return
	}
	if !call.Transfers {
		t.times[call.Layer][2] += seconds
		if strings.HasPrefix(call.Function, "H5Dcreate") && rank == 0 {
			p.DatasetCount++
		}
		return
	}
	flow, direction := &layer.Read, 1
	if call.Writes {
		flow, direction = &layer.Write, 0
	}
	t.times[call.Layer][direction] += seconds
	if call.Bytes < 0 {
		flow.Calls++ // of a size that the trace does not give
		t.unsized[call.Layer] = true
	} else {
		flow.Add(1, call.Bytes)
	}
	if strings.Contains(call.Function, "_all") {
		flow.Collective++
	}
	if call.Depth == 0 {
		t.seconds[rank] += seconds
	}
	if call.Layer == tools.RecorderPOSIX && call.Bytes >= 0 {
		t.addPOSIX(call, flow, rank)
	}
}

const heatBins = 128

func (t *Tracer) addPOSIX(call tools.RecorderCall, flow *Traffic, rank int) {
	t.bytes[rank] += call.Bytes
	if t.files[call.File] == nil {
		t.files[call.File] = &File{Name: call.File}
	}
	f := t.files[call.File]
	reached, used := t.reached[call.File]
	if !used {
		f.Ranks++
	}
	if call.Offset >= 0 && call.Offset < reached {
		flow.Backward++
	}
	t.reached[call.File] = call.Offset + call.Bytes
	own := &f.Write
	if !call.Writes {
		own = &f.Read
		f.ReadExtent = max(f.ReadExtent, call.Offset+call.Bytes)
	}
	own.Add(1, call.Bytes)
	own.Seconds += call.EndS - call.StartS

	for ; call.StartS >= t.binS*heatBins; t.binS *= 2 {
		for _, row := range t.heat {
			mergePairs(row)
		}
	}
	t.heat[rank][int(call.StartS/t.binS)] += call.Bytes
}

// Profile returns the profile of the calls so far.
func (t *Tracer) Profile() *Profile {
	t.endRank()
	p := t.profile
	// A sum that leaves some calls out would make the layer below look amplified.
	for kind, layer := range map[int]*Layer{tools.RecorderMPIIO: &p.MPIIO, tools.RecorderHDF5: &p.HDF5} {
		if t.unsized[kind] {
			layer.Write.Bytes, layer.Read.Bytes = 0, 0
		}
	}
	p.IOSeconds = max(p.POSIX.Seconds(), p.MPIIO.Seconds(), p.HDF5.Seconds())
	p.Balance = balanceOf(p.Ranks, t.seconds, t.bytes)
	byName := func(a, b *File) int { return cmp.Compare(a.Name, b.Name) }
	for _, f := range slices.SortedFunc(maps.Values(t.files), byName) {
		file := *f
		file.Write.Seconds, file.Read.Seconds = f.Write.Seconds/float64(f.Ranks), f.Read.Seconds/float64(f.Ranks)
		p.Shared = p.Shared || f.Ranks > 1
		p.Files = append(p.Files, file)
	}
	p.Heat = darshan.Heat{BinS: t.binS, Bytes: make([][]float64, min(p.Ranks, darshan.HeatRows))}
	for rank, own := range t.heat {
		row := &p.Heat.Bytes[rank*len(p.Heat.Bytes)/p.Ranks]
		*row = append(*row, make([]float64, heatBins-len(*row))...)
		for i, bytes := range own {
			(*row)[i] += bytes
		}
	}
	p.Notes = []string{"Recorder gives no sizes of HDF5 calls, and does not see the vector calls that OMPIO makes."}
	return &p
}
