package darshan

// Striping is how Lustre lays a file out. For a layout of several components, it describes the last one in use,
// which holds most of a large file.
type Striping struct {
	Size, Count int64
	OSTs        []int64
}

const maxStripes = 1 << 16

func (l *Log) readStriping(r *region, version uint32) {
	id := uint64(r.int())
	l.rank(r)
	var s Striping
	var stored int64
	if version == 1 {
		r.skip(3 * 8) // the counts of OSTs and MDTs, and the first OST
		s.Size, s.Count = r.int(), r.count(maxStripes)
		stored = s.Count
	} else {
		const restOfComponent = 72 - 2*8
		components := r.count(maxStripes)
		stored = r.count(maxStripes)
		for used := true; components > 0 && r.err == nil; components-- {
			size, count := r.int(), r.int()
			used = used && size != -1
			if used {
				s.Size, s.Count = size, count
			}
			r.skip(restOfComponent)
		}
	}
	for ; stored > 0 && r.err == nil; stored-- {
		s.OSTs = append(s.OSTs, r.int())
	}
	l.Stripes[id] = s
}

// HeatRows is the most groups of ranks that a heat map tells apart.
const HeatRows = 32

// Heat is the bytes that POSIX calls moved, by group of ranks and bin of time.
type Heat struct {
	BinS  float64
	Bytes [][]float64
	// RankBytes has the sum of each rank.
	RankBytes map[int64]float64
}

func (l *Log) readHeat(r *region) {
	const maxBins, pointers = 1 << 12, 16
	id, rank := uint64(r.int()), l.rank(r)
	width := r.float()
	bins := r.count(maxBins)
	r.skip(pointers)
	if l.Names[id] != "heatmap:POSIX" || rank == SharedRank {
		r.skip(int(2 * 8 * bins))
		return
	}
	if l.Heat.Bytes == nil {
		l.Heat = Heat{width, make([][]float64, min(l.Ranks, HeatRows)), map[int64]float64{}}
	}
	row := &l.Heat.Bytes[rank*int64(len(l.Heat.Bytes))/l.Ranks]
	*row = append(*row, make([]float64, max(0, int(bins)-len(*row)))...)
	for i := int64(0); i < 2*bins && r.err == nil; i++ {
		bytes := float64(max(0, r.int()))
		(*row)[i%bins] += bytes
		l.Heat.RankBytes[rank] += bytes
	}
}

// A Segment is one request of the DXT trace.
type Segment struct {
	File         uint64
	Rank, Offset int64
	StartS       float64
	Write        bool
}

// maxSegments is more than a chart can show.
const maxSegments = 2048

func (l *Log) readTrace(r *region, withThread, keep bool) {
	const sharedFlagAndHost, maxRequests = 8 + 64, 1 << 32
	id, rank := uint64(r.int()), l.rank(r)
	r.skip(sharedFlagAndHost)
	writes, reads := r.count(maxRequests), r.count(maxRequests)
	for i := int64(0); i < writes+reads && r.err == nil; i++ {
		segment := Segment{File: id, Rank: rank, Offset: r.int(), Write: i < writes}
		r.int() // the length
		segment.StartS = r.float()
		r.float() // the end
		if withThread {
			r.int()
		}
		if keep {
			l.sample(segment)
		}
	}
}

// sample keeps every stride-th request, and doubles the stride whenever it has too many.
func (l *Log) sample(segment Segment) {
	l.stride = max(l.stride, 1)
	if l.Traced%l.stride == 0 {
		l.Segments = append(l.Segments, segment)
	}
	l.Traced++
	if len(l.Segments) == maxSegments {
		for i := range maxSegments / 2 {
			l.Segments[i] = l.Segments[2*i]
		}
		l.Segments = l.Segments[:maxSegments/2]
		l.stride *= 2
	}
}
