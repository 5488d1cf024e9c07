package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/tools/darshan"
)

// notTheProgram reports the standard streams, and the files that Open MPI makes beside the program's.
func notTheProgram(name string) bool {
	return strings.HasPrefix(name, "<STD") || strings.Contains(name, ".locktest.") ||
		strings.HasSuffix(name, ".sm") && strings.Contains(name, "_cid-")
}

// FromDarshan fills a profile from a log.
func FromDarshan(log *darshan.Log) *Profile {
	p := &Profile{Source: "Darshan", Ranks: int(log.Ranks), RunS: log.RunS, Heat: log.Heat, DatasetCallsOnly: true}
	records := func(module string) []darshan.Record {
		if log.Modules[module] == nil {
			return nil
		}
		foreign := func(r darshan.Record) bool { return notTheProgram(log.Names[r.ID]) }
		return slices.DeleteFunc(slices.Clone(log.Modules[module].Records), foreign)
	}
	layers := map[string]*Layer{"POSIX": &p.POSIX, "MPI-IO": &p.MPIIO, "H5D": &p.HDF5, "STDIO": &p.STDIO}
	for module, layer := range layers {
		*layer = layerOf(records(module), p.Ranks)
		layer.Incomplete = slices.Contains(log.Incomplete, module)
	}
	p.IOSeconds = max(p.POSIX.Seconds(), p.MPIIO.Seconds(), p.HDF5.Seconds()) + p.STDIO.Seconds()
	if p.IOSeconds > p.RunS && p.RunS > 0 {
		p.IOSeconds = p.RunS
		p.Notes = append(p.Notes,
			"The times in I/O calls add up to more than the run, as they do when threads overlap; costs are overstated.")
	}
	p.addFiles(log, records("POSIX"))
	p.addDatasets(log, records("H5D"), records("MPI-IO"))
	// Under MPI-IO, the POSIX calls are uneven by design: aggregators make them for the others.
	if top := records("MPI-IO"); p.MPIIO.Bytes() > p.POSIX.Bytes()/10 {
		p.Balance = darshanBalance(top, p.Ranks)
	} else {
		p.Balance = darshanBalance(records("POSIX"), p.Ranks)
	}
	if log.Modules["H5F"] != nil && p.Shared {
		p.addMetadata()
	}
	p.addRequests(log)
	p.RequestsAreSample = log.Traced > int64(len(log.Segments))
	p.RankLoad, p.TargetLoad = rankLoad(log, records("POSIX")), targetLoad(p.Files)
	for _, module := range log.Incomplete {
		note := fmt.Sprintf("Darshan's %s module ran out of room and is incomplete: its figures are lower bounds.", module)
		if strings.HasPrefix(module, "DXT") {
			note = "Darshan's trace of requests ran out of room, and shows only the start of the run."
		}
		p.Notes = slices.Compact(append(p.Notes, note))
	}
	if len(log.Skipped) > 0 {
		p.Notes = append(p.Notes, "Not read: "+strings.Join(log.Skipped, ", ")+".")
	}
	return p
}

func recordSeconds(r darshan.Record) float64 {
	return r.Get("F_WRITE_TIME") + r.Get("F_READ_TIME") + r.Get("F_META_TIME")
}

func recordBytes(r darshan.Record) float64 { return r.Get("BYTES_WRITTEN") + r.Get("BYTES_READ") }

// slowestShare is the part of a record's times that fell on its slowest rank.
func slowestShare(r darshan.Record, ranks int) float64 {
	if r.Rank != darshan.SharedRank || recordSeconds(r) == 0 {
		return 1
	}
	return min(1, max(r.Get("F_SLOWEST_RANK_TIME")/recordSeconds(r), 1/float64(ranks)))
}

type counterNames struct {
	calls                            []string
	bytes, time, collective, forward string
	sizes                            [2][]string
}

func namesOf(direction, bytes string) counterNames {
	plural := direction + "S"
	n := counterNames{
		calls: []string{plural, "INDEP_" + plural, "COLL_" + plural, "SPLIT_" + plural, "NB_" + plural},
		bytes: bytes, time: "F_" + direction + "_TIME", collective: "COLL_" + plural, forward: "SEQ_" + plural,
	}
	for _, bucket := range darshan.SizeBuckets {
		n.sizes[0] = append(n.sizes[0], "SIZE_"+direction+"_"+bucket)
		n.sizes[1] = append(n.sizes[1], "SIZE_"+direction+"_AGG_"+bucket)
	}
	return n
}

var writeCounters, readCounters = namesOf("WRITE", "BYTES_WRITTEN"), namesOf("READ", "BYTES_READ")

// addRecord adds a record's calls and bytes; the caller adds the time. The modules name their counters differently,
// and a counter that a module lacks reads as 0.
func (f *Traffic) addRecord(r darshan.Record, names counterNames) {
	calls := 0.0
	for _, name := range names.calls {
		calls += r.Get(name)
	}
	f.Calls += calls
	f.Bytes += r.Get(names.bytes)
	f.Collective += r.Get(names.collective)
	// The first call after each open has no call before it.
	f.Backward += max(0, calls-r.Get(names.forward)-r.Get("OPENS"))
	for bin := range f.Sizes {
		f.Sizes[bin] += r.Get(names.sizes[0][bin]) + r.Get(names.sizes[1][bin])
	}
}

// layerOf sums the records of one module. The layer's times are those of the rank with the most time in its own
// records, plus those of the slowest rank in each shared record.
func layerOf(records []darshan.Record, ranks int) Layer {
	var l Layer
	times := map[int64][3]float64{} // seconds in writes, reads and metadata calls, by rank
	for _, r := range records {
		l.Write.addRecord(r, writeCounters)
		l.Read.addRecord(r, readCounters)
		l.Opens += r.Get("OPENS") + r.Get("INDEP_OPENS") + r.Get("COLL_OPENS")
		share, t := slowestShare(r, ranks), times[r.Rank]
		t[0] += share * r.Get(writeCounters.time)
		t[1] += share * r.Get(readCounters.time)
		t[2] += share * r.Get("F_META_TIME")
		times[r.Rank] = t
	}
	var own [3]float64
	for rank, t := range times {
		slower := cmp.Or(cmp.Compare(t[0]+t[1]+t[2], own[0]+own[1]+own[2]), slices.Compare(t[:], own[:])) > 0
		if rank != darshan.SharedRank && slower {
			own = t
		}
	}
	shared := times[darshan.SharedRank]
	l.Write.Seconds, l.Read.Seconds, l.MetaS = own[0]+shared[0], own[1]+shared[1], own[2]+shared[2]
	return l
}

// byID groups records in the order of their first appearance.
func byID(records []darshan.Record) [][]darshan.Record {
	var groups [][]darshan.Record
	places := map[uint64]int{}
	for _, r := range records {
		if _, seen := places[r.ID]; !seen {
			places[r.ID] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[r.ID]] = append(groups[places[r.ID]], r)
	}
	return groups
}

func (p *Profile) addFiles(log *darshan.Log, records []darshan.Record) {
	for _, group := range byID(records) {
		layer := layerOf(group, p.Ranks)
		id := group[0].ID
		f := File{Name: log.Names[id], Ranks: len(group), Write: layer.Write, Read: layer.Read, Stripes: log.Stripes[id]}
		for _, r := range group {
			f.ReadExtent = max(f.ReadExtent, r.Get("MAX_BYTE_READ")+1)
			f.Alignment = max(f.Alignment, r.Get("FILE_ALIGNMENT"))
			f.Unaligned += r.Get("FILE_NOT_ALIGNED")
			if r.Rank == darshan.SharedRank {
				f.Ranks = p.Ranks
				f.Writers = min(float64(p.Ranks), recordBytes(r)/max(1, r.Get("SLOWEST_RANK_BYTES")))
			} else if r.Get("BYTES_WRITTEN") > 0 {
				f.Writers++
			}
		}
		p.Shared = p.Shared || f.Ranks > 1 && f.Bytes() > p.POSIX.Bytes()/100
		p.Files = append(p.Files, f)
	}
}

// shapeOf reads five extents that Darshan stores fastest dimension first, with zeros for those that are not there.
func shapeOf(r darshan.Record, prefix string) []float64 {
	var shape []float64
	for _, dimension := range "54321" {
		if extent := r.Get(prefix + string(dimension)); extent > 0 {
			shape = append(shape, extent)
		}
	}
	return shape
}

func (p *Profile) addDatasets(log *darshan.Log, records, mpiio []darshan.Record) {
	pieces := map[float64]bool{}
	for _, r := range mpiio {
		pieces[r.Get("ACCESS1_ACCESS")] = true
	}
	places := map[string]int{}
	for _, group := range byID(records) {
		p.DatasetCount++
		first, layer := group[0], layerOf(group, p.Ranks)
		d := Dataset{
			Name: log.Names[first.ID], ElementBytes: first.Get("DATATYPE_SIZE"), Chunk: shapeOf(first, "CHUNK_SIZE_D"),
		}
		selection, isCollective := shapeOf(first, "ACCESS1_LENGTH_D"), first.Get("USE_MPIIO_COLLECTIVE") > 0
		d.Write.Selection = selection
		// The log does not give the dataset's shape. A selection is taken to be split into rows
		// if the size of one row is the commonest size of an MPI-IO request.
		if n := len(selection); n > 1 && d.Chunk == nil {
			if row := d.BytesOf(selection[n-1:]); d.BytesOf(selection) > row && pieces[row] {
				d.Write.PieceBytes = row
			}
		}
		d.Read = d.Write // the log has one commonest selection for both directions
		like := fmt.Sprint(d.ElementBytes, isCollective, d.Chunk, selection)
		if _, seen := places[like]; !seen {
			places[like] = len(p.Datasets)
			p.Datasets = append(p.Datasets, d)
		}
		sum := &p.Datasets[places[like]]
		sum.addLayer(layer)
		if isCollective {
			p.Collective.Asked += layer.Calls()
			// Which datasets' transfers were declined is not in the log, so each counts as done here.
			sum.CollectiveAsked, sum.CollectiveDone = sum.Calls(), sum.Calls()
		}
	}
	// The H5D module records that collective I/O was asked for, not whether it was done.
	// Each transfer that is collective makes at least one collective MPI-IO call.
	if p.MPIIO.Calls() > 0 && !p.MPIIO.Incomplete {
		p.Collective.Declined = max(0, p.Collective.Asked-p.MPIIO.Write.Collective-p.MPIIO.Read.Collective)
	}
}

// addMetadata takes the independent MPI-IO requests of up to 1 KiB that the datasets' own transfers do not explain.
func (p *Profile) addMetadata() {
	const tiny = 1 << 10
	for _, d := range p.Datasets {
		if d.RowBytes() > 0 && d.RowBytes() <= tiny || d.Chunk != nil && d.BytesOf(d.Chunk[len(d.Chunk)-1:]) <= tiny {
			return
		}
	}
	for _, pair := range [][2]Traffic{{p.MPIIO.Write, p.HDF5.Write}, {p.MPIIO.Read, p.HDF5.Read}} {
		calls := min(pair[0].CallsUpTo(tiny)-pair[1].CallsUpTo(tiny), pair[0].Calls-pair[0].Collective)
		if calls > 0 {
			p.Metadata.Calls += calls
			p.Metadata.Seconds += p.OverheadOf(pair[0], calls)
		}
	}
}

func darshanBalance(records []darshan.Record, ranks int) Balance {
	seconds, bytes := map[int]float64{}, map[int]float64{}
	var worst Balance
	for _, r := range records {
		if r.Rank != darshan.SharedRank {
			seconds[int(r.Rank)] += recordSeconds(r)
			bytes[int(r.Rank)] += recordBytes(r)
			continue
		}
		b := Balance{
			Rank:     int(r.Get("SLOWEST_RANK")),
			SlowestS: r.Get("F_SLOWEST_RANK_TIME"), MeanS: recordSeconds(r) / float64(ranks),
			SlowestBytes: r.Get("SLOWEST_RANK_BYTES"), MeanBytes: recordBytes(r) / float64(ranks),
		}
		if b.SlowestS-b.MeanS > worst.SlowestS-worst.MeanS {
			worst = b
		}
	}
	if b := balanceOf(ranks, seconds, bytes); b.SlowestS-b.MeanS > worst.SlowestS-worst.MeanS {
		return b
	}
	return worst
}

// addRequests keeps the traced requests of the file that has the most, since offsets in different files do not compare.
func (p *Profile) addRequests(log *darshan.Log) {
	counts, busiest := map[uint64]int{}, uint64(0)
	for _, s := range log.Segments {
		counts[s.File]++
		if counts[s.File] > counts[busiest] && !notTheProgram(log.Names[s.File]) {
			busiest = s.File
		}
	}
	p.Requests = slices.DeleteFunc(slices.Clone(log.Segments), func(s darshan.Segment) bool {
		return s.File != busiest || s.Offset < 0 || s.StartS < 0
	})
}
