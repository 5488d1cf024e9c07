package profile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// Read sums up a stored summary. Its memory grows by a few words for each process.
func Read(report io.Reader) (*Observation, error) {
	sum := newTally()
	for decoder := json.NewDecoder(report); ; {
		var line struct {
			storedProcess
			Sum      *Observation
			Pictures *Pictures
		}
		if err := decoder.Decode(&line); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", ObservedFile, err)
		}
		if line.Sum != nil && len(line.Sum.Ranks) > 0 {
			return line.Sum, nil
		}
		if line.Pictures != nil {
			sum.o.Pictures = *line.Pictures
		} else {
			sum.add(line.upgraded())
		}
	}
	if len(sum.ranks) == 0 {
		return nil, errors.New(ObservedFile + " is empty")
	}
	return sum.finish(), nil
}

// A tally is an observation that takes in one process after another.
type tally struct {
	o               *Observation
	ranks           map[int]*Rank
	datasets        families
	sites           siteSum
	unwritten       uint64
	firstNS, lastNS float64
	cachesByHost    map[string][]cacheUse
}

func newTally() *tally {
	o := &Observation{Knobs: map[string]Knob{}, Covered: true}
	return &tally{o: o, ranks: map[int]*Rank{}, datasets: families{},
		cachesByHost: map[string][]cacheUse{}}
}

func (t *tally) add(p *process) {
	if t.ranks[p.Rank] == nil {
		t.ranks[p.Rank] = &Rank{Number: p.Rank, Host: p.Host, sequences: map[int]sequence{}}
	}
	t.o.add(p, t.ranks[p.Rank])
	for _, f := range p.Datasets {
		t.datasets.add(f)
	}
	for _, site := range p.Sites {
		t.sites.add(site)
	}
	t.unwritten += p.PrivateSum - p.WrittenSum
	t.cachesByHost[p.Host] = append(t.cachesByHost[p.Host], cacheUseOf(p))
	if p.FirstNS > 0 {
		t.firstNS, t.lastNS = min(cmp.Or(t.firstNS, p.FirstNS), p.FirstNS), max(t.lastNS, p.LastNS)
	}
}

func (t *tally) finish() *Observation {
	o, ranks, unwritten := t.o, t.ranks, t.unwritten
	o.SpanS = (t.lastNS - t.firstNS) / 1e9
	for _, uses := range t.cachesByHost {
		o.MostOpenOnNode = max(o.MostOpenOnNode, mostAtOnce(uses))
	}
	sharedSums := map[uint64]bool{}
	for _, number := range slices.Sorted(maps.Keys(ranks)) {
		rank := ranks[number]
		longest := longestPath(rank.spans)
		rank.Seconds, rank.spans = longest.seconds, nil
		o.ProtectingS = max(o.ProtectingS, longest.protectingS)
		o.Ranks = append(o.Ranks, *rank)
		if len(rank.sequences) > 0 {
			o.SharingRanks++
		}
		// All ranks of a file create its datasets together, so each shared sum is counted once.
		if !sharedSums[rank.sharedSum] {
			sharedSums[rank.sharedSum] = true
			unwritten += rank.sharedSum
		}
	}
	followed := o.UnseenTransfers == 0
	o.Covered = o.Covered && followed && unwritten == 0
	// No setting is applied to a transfer that is not followed. So it cannot become collective and hang, and
	// SameTransfers ignores it.
	o.SameTransfers = ranksAgree(o.Ranks, func(s sequence) uint64 { return s.Transfers })
	o.SameCalls = followed && ranksAgree(o.Ranks, func(s sequence) uint64 { return s.Calls })
	o.Datasets, o.Sites = t.datasets.finish(), t.sites.costliest()
	return o
}

func (o *Observation) add(p *process, rank *Rank) {
	o.Library.HDF5 = cmp.Or(o.Library.HDF5, p.HDF5)
	o.Library.MPI = cmp.Or(o.Library.MPI, p.MPI)
	if o.Software == nil && p.Software != nil {
		o.Software = map[string]string{}
	}
	maps.Copy(o.Software, p.Software)
	o.Layer = cmp.Or(o.Layer, p.Layer)
	o.WorldSize = max(o.WorldSize, p.WorldSize)
	o.DatasetCount = max(o.DatasetCount, p.DatasetCount)
	o.FilesCreated += p.FilesCreated
	o.UnseenTransfers += p.UnseenTransfers
	o.DirectChunks += p.DirectChunks
	o.WrittenBytes += p.WrittenBytes
	o.ReadBytes += p.ReadBytes
	o.Covered = o.Covered && !p.CoverageUnknown
	o.MetadataCollective = o.MetadataCollective || p.MetadataCollective
	o.OwnFilesOnly, o.CutShort = p.OwnFilesOnly, o.CutShort || p.CutShort
	o.WaitingS, o.WrapperS = max(o.WaitingS, p.WaitingNS/1e9), max(o.WrapperS, p.WrapperNS/1e9)
	o.Wrapper, o.Caller = cmp.Or(o.Wrapper, p.Wrapper), cmp.Or(o.Caller, p.Caller)
	o.MemoryBytes, o.Processes = max(o.MemoryBytes, p.MemoryBytes), o.Processes+1
	o.keepLarger(p.Habits)
	rank.addSequences(p)
	rank.spans = append(rank.spans, spanOf(p))
	rank.sharedSum += p.SharedSum
	for a := range activities {
		o.Calls[a] += p.Calls[a]
	}
	for bin := range o.WriteSizes {
		o.WriteSizes[bin] += p.WriteSizes[bin]
		o.ReadSizes[bin] += p.ReadSizes[bin]
	}
	for key, knob := range p.Knobs {
		o.Knobs[key] = knob.plus(o.Knobs[key])
	}
	for _, d := range p.Datasets {
		rank.Bytes += d.Write.Bytes + d.Read.Bytes
	}
}
