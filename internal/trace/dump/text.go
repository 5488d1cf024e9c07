package dump

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

const header = "# rank\tprocess\tthread\tstart_s\tseconds\tfunction\tfile\tobject\targuments\tresult\tplace\n"

// Text writes the calls of each process in the order in which they returned. Tabs separate the columns.
func Text(to io.Writer, t *trace.Trace, window trace.Window) error {
	out := bufio.NewWriter(to)
	fmt.Fprint(out, header)
	return eachCall(t, window, trace.Whole, out, func(c *call) {
		fmt.Fprintf(out, "%d\t%d\t%d\t%.6f\t%.9f\t%s\t%s\t%s\t%s\t%s\t%s\n", c.rank, c.process, c.Thread,
			float64(c.StartNS-t.Started.UnixNano())/1e9, float64(c.NS)/1e9, cell(c.Symbol()), cell(c.file), cell(c.object),
			strings.Join(argumentsOf(c.Event), " "), resultOf(c.Event), cell(c.place))
	})
}

// cell quotes a text that would break the line, or reach the terminal as a command.
func cell(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

func resultOf(e *trace.Event) string {
	if e.Failed() {
		return "failed"
	}
	return "ok"
}

// argumentsOf leaves out handles, addresses and most property lists, which differ between runs of one program.
func argumentsOf(e *trace.Event) (words []string) {
	if e.Transfer != nil {
		words = transferWords(e.Transfer)
	}
	for _, a := range e.Arguments {
		switch a.Letter {
		case 's':
			words = append(words, strconv.Quote(a.Text()))
		case 'i', 'l':
			words = append(words, fmt.Sprint(a.Fields[0]))
		case 'c':
			words = append(words, fmt.Sprint("callbacks=", a.Fields[0]))
		case 't', 'T':
			words = append(words, fmt.Sprint("type-bytes=", a.Type().Bytes))
		case 'e', 'D':
			words = append(words, "dims="+extents(a.Dims()))
		case 'C':
			words = append(words, "cache="+fingerprint(a.Texts[0]))
		}
	}
	return words
}

func transferWords(t *trace.Transfer) []string {
	words := []string{
		"file=" + selectionText(&t.File), "memory=" + selectionText(&t.Memory), fmt.Sprint("type-bytes=", t.MemoryType.Bytes),
	}
	if t.List != "" {
		words = append(words, "list="+fingerprint(t.List))
	}
	if t.Collective {
		words = append(words, "collective")
	}
	if t.StoredBytes > 0 {
		words = append(words, fmt.Sprint("stored-bytes=", t.StoredBytes), fmt.Sprint("skipped-filters=", t.SkippedFilters))
	}
	return words
}

// selectionText gives a regular selection as slices, with "*BLOCK" after a stride whose blocks are longer than 1.
func selectionText(s *geom.Selection) string {
	switch s.Kind {
	case geom.WholeDataset:
		return "all"
	case geom.All:
		return "all(" + extents(s.Dims) + ")"
	case geom.None:
		return "none"
	case geom.Regular:
	default:
		return fmt.Sprintf("irregular(%d)", s.Elements)
	}
	m := s.Measure(nil)
	parts := make([]string, m.Rank)
	for i := range parts {
		parts[i] = fmt.Sprint(m.Start[i], ":", m.End[i])
		if s.Count[i] > 1 && s.Stride[i] != s.Block[i] {
			parts[i] += strings.TrimSuffix(fmt.Sprint(":", s.Stride[i], "*", s.Block[i]), "*1")
		}
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func extents(dims []int64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(dims), "[]"), " ", "x")
}

// fingerprint tells encoded settings apart. It ignores the order of the bytes, since HDF5 encodes the properties of
// equal lists in different orders.
func fingerprint(encoded string) string {
	var sum uint32
	for i := range len(encoded) {
		sum += uint32(trace.Mix(uint64(encoded[i])))
	}
	return fmt.Sprintf("%08x", sum)
}
