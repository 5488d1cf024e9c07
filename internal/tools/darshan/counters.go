package darshan

import (
	"fmt"
	"slices"
	"strings"
)

// A Module is the records of one of the modules that hold counters.
type Module struct {
	Records []Record
	schema  *schema
}

// SharedRank marks a record that all ranks used, merged into one. Its times are summed over them.
const SharedRank = -1

// A Record is one rank's counters for a file or a dataset.
type Record struct {
	ID     uint64
	Rank   int64
	values []float64
	schema *schema
}

// Get returns a counter by its name without the module's prefix, such as BYTES_READ.
// One that was not measured, or that the module does not have, is 0.
func (r Record) Get(name string) float64 {
	if i, ok := r.schema.index[name]; ok {
		return max(0, r.values[i])
	}
	return 0
}

// SizeBuckets name the bins of the request size histograms.
var SizeBuckets = []string{
	"0_100", "100_1K", "1K_10K", "10K_100K", "100K_1M", "1M_4M", "4M_10M", "10M_100M", "100M_1G", "1G_PLUS",
}

// A schema lists a module's counters in their newest order: the integers, then the floats, whose names start with F_.
type schema struct {
	prefix string
	names  []string
	index  map[string]int
	// lacking has an entry for each record version, with the counters that it does not store.
	lacking map[uint32]string
}

func newSchema(prefix string, lacking map[uint32]string, parts ...string) *schema {
	names := strings.Fields(strings.Join(parts, " "))
	s := &schema{prefix: prefix, names: names, index: map[string]int{}, lacking: lacking}
	for i, name := range s.names {
		s.index[name] = i
	}
	return s
}

func sizes(infix string) string {
	read, write := "SIZE_READ_"+infix, "SIZE_WRITE_"+infix
	return read + strings.Join(SizeBuckets, " "+read) + " " + write + strings.Join(SizeBuckets, " "+write)
}

// numbered repeats a pattern with # standing for 1 to n.
func numbered(n int, pattern string) (names string) {
	for i := 1; i <= n; i++ {
		names += " " + strings.ReplaceAll(pattern, "#", fmt.Sprint(i))
	}
	return names
}

const (
	extremes    = "FASTEST_RANK FASTEST_RANK_BYTES SLOWEST_RANK SLOWEST_RANK_BYTES"
	rankTimes   = "F_FASTEST_RANK_TIME F_SLOWEST_RANK_TIME F_VARIANCE_RANK_TIME F_VARIANCE_RANK_BYTES"
	lateStamps  = "F_CLOSE_START_TIMESTAMP F_OPEN_END_TIMESTAMP"
	posixSince4 = "FILENOS DUPS RENAME_SOURCES RENAME_TARGETS RENAMED_FROM"
	times       = "F_OPEN_START_TIMESTAMP F_READ_START_TIMESTAMP F_WRITE_START_TIMESTAMP " + lateStamps +
		" F_READ_END_TIMESTAMP F_WRITE_END_TIMESTAMP F_CLOSE_END_TIMESTAMP " +
		"F_READ_TIME F_WRITE_TIME F_META_TIME F_MAX_READ_TIME F_MAX_WRITE_TIME " + rankTimes
)

var schemas = map[string]*schema{
	"POSIX": newSchema("POSIX_",
		map[uint32]string{4: "", 3: posixSince4, 2: posixSince4 + " " + lateStamps, 1: posixSince4 + " " + lateStamps},
		"OPENS FILENOS DUPS READS WRITES SEEKS STATS MMAPS FSYNCS FDSYNCS RENAME_SOURCES RENAME_TARGETS RENAMED_FROM",
		"MODE BYTES_READ BYTES_WRITTEN MAX_BYTE_READ MAX_BYTE_WRITTEN CONSEC_READS CONSEC_WRITES SEQ_READS SEQ_WRITES",
		"RW_SWITCHES MEM_NOT_ALIGNED MEM_ALIGNMENT FILE_NOT_ALIGNED FILE_ALIGNMENT",
		"MAX_READ_TIME_SIZE MAX_WRITE_TIME_SIZE", sizes(""), numbered(4, "STRIDE#_STRIDE"), numbered(4, "STRIDE#_COUNT"),
		numbered(4, "ACCESS#_ACCESS"), numbered(4, "ACCESS#_COUNT"), extremes, times),
	"MPI-IO": newSchema("MPIIO_", map[uint32]string{3: "", 2: lateStamps, 1: lateStamps},
		"INDEP_OPENS COLL_OPENS INDEP_READS INDEP_WRITES COLL_READS COLL_WRITES SPLIT_READS SPLIT_WRITES",
		"NB_READS NB_WRITES SYNCS HINTS VIEWS MODE",
		"BYTES_READ BYTES_WRITTEN RW_SWITCHES MAX_READ_TIME_SIZE MAX_WRITE_TIME_SIZE", sizes("AGG_"),
		numbered(4, "ACCESS#_ACCESS"), numbered(4, "ACCESS#_COUNT"), extremes, times),
	"STDIO": newSchema("STDIO_", map[uint32]string{2: "", 1: "FDOPENS"},
		"OPENS FDOPENS READS WRITES SEEKS FLUSHES BYTES_WRITTEN BYTES_READ MAX_BYTE_READ MAX_BYTE_WRITTEN",
		extremes, "F_META_TIME F_WRITE_TIME F_READ_TIME",
		"F_OPEN_START_TIMESTAMP F_CLOSE_START_TIMESTAMP F_WRITE_START_TIMESTAMP F_READ_START_TIMESTAMP",
		"F_OPEN_END_TIMESTAMP F_CLOSE_END_TIMESTAMP F_WRITE_END_TIMESTAMP F_READ_END_TIMESTAMP", rankTimes),
	"H5F": newSchema("H5F_",
		map[uint32]string{3: "", 2: "FLUSHES USE_MPIIO F_META_TIME", 1: "FLUSHES USE_MPIIO F_META_TIME " + lateStamps},
		"OPENS FLUSHES USE_MPIIO F_OPEN_START_TIMESTAMP", lateStamps, "F_CLOSE_END_TIMESTAMP F_META_TIME"),
	"H5D": newSchema("H5D_", map[uint32]string{2: "", 1: "FILE_REC_ID"},
		"FILE_REC_ID OPENS READS WRITES FLUSHES BYTES_READ BYTES_WRITTEN RW_SWITCHES",
		"REGULAR_HYPERSLAB_SELECTS IRREGULAR_HYPERSLAB_SELECTS POINT_SELECTS",
		"MAX_READ_TIME_SIZE MAX_WRITE_TIME_SIZE", sizes("AGG_"),
		numbered(4, "ACCESS#_ACCESS"+
			strings.ReplaceAll(numbered(5, "ACCESS@_LENGTH_D#")+numbered(5, "ACCESS@_STRIDE_D#"), "@", "#")),
		numbered(4, "ACCESS#_COUNT"), "DATASPACE_NDIMS DATASPACE_NPOINTS DATATYPE_SIZE", numbered(5, "CHUNK_SIZE_D#"),
		"USE_MPIIO_COLLECTIVE USE_DEPRECATED", extremes, times),
}

func (l *Log) counterReader(s slot) func(*region) {
	schema := schemas[s.name]
	if schema == nil {
		return nil
	}
	lacking, known := schema.lacking[s.version]
	if !known {
		return nil
	}
	stored := make([]bool, len(schema.names))
	for i, name := range schema.names {
		stored[i] = !slices.Contains(strings.Fields(lacking), name)
	}
	module := &Module{schema: schema}
	l.Modules[s.name] = module
	// The first POSIX layout also counted streams, after MMAPS. Darshan's tools drop the records that used them.
	hasStreams := s.name == "POSIX" && s.version == 1
	return func(r *region) {
		record := Record{uint64(r.int()), l.rank(r), make([]float64, len(stored)), schema}
		stream := false
		for i, name := range schema.names {
			switch {
			case !stored[i]:
				record.values[i] = -1
			case strings.HasPrefix(name, "F_"):
				record.values[i] = r.float()
			default:
				record.values[i] = float64(r.int())
			}
			if hasStreams && name == "MMAPS" {
				stream = r.int() > 0
				r.skip(3 * 8)
			}
		}
		if !stream {
			module.Records = append(module.Records, record)
		}
	}
}

func (l *Log) rank(r *region) int64 {
	rank := r.int()
	if rank < SharedRank || rank >= l.Ranks {
		r.fail("it has a record of rank %d, in a job of %d", rank, l.Ranks)
		return 0
	}
	return rank
}

// Totals sums each counter over all records, leaving out what was not measured. Ids and timestamps have no sum.
func (l *Log) Totals() map[string]float64 {
	totals := map[string]float64{}
	for name, schema := range schemas {
		var records []Record
		if module := l.Modules[name]; module != nil {
			records = module.Records
		}
		for i, counter := range schema.names {
			if strings.HasSuffix(counter, "TIMESTAMP") || counter == "RENAMED_FROM" || counter == "FILE_REC_ID" {
				continue
			}
			sum := 0.0
			for _, record := range records {
				sum += max(0, record.values[i])
			}
			totals[schema.prefix+counter] = sum
		}
	}
	return totals
}
