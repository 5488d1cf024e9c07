package tools

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
)

// IotestKeys are the settings that a CSV of hdf5-iotest can have, by INI key.
var IotestKeys = [...]string{
	"steps", "arrays", "rows", "columns", "scaling", "process-rows", "process-columns",
	"dataset-rank", "slowest-dimension", "layout", "fill-values", "alignment-increment", "alignment-threshold",
	"meta-block-size", "libver-bound-low", "mpi-io", "single-process", "async",
}

// iotestColumnKeys has the key of each column that is not named after it.
var iotestColumnKeys = map[string]string{
	"cols": "columns", "proc-rows": "process-rows", "proc-cols": "process-columns", "rank": "dataset-rank",
	"slowdim": "slowest-dimension", "fill": "fill-values", "fmt": "libver-bound-low", "io": "mpi-io",
}

// iotestFigures are the columns of WallS, WriteS, ReadS and FileBytes.
var iotestFigures = [...]string{"wall [s]", "write-phase-max [s]", "read-phase-max [s]", "fsize [b]"}

// An IotestRow is one case in a CSV of hdf5-iotest.
type IotestRow struct {
	// Settings are in lower case, in the order of IotestKeys. One that the file lacks is "".
	Settings                        [len(IotestKeys)]string
	WallS, WriteS, ReadS, FileBytes float64
}

// Setting returns the value of one of IotestKeys.
func (r *IotestRow) Setting(key string) string { return r.Settings[slices.Index(IotestKeys[:], key)] }

func tidy(cell string) string { return strings.ToLower(strings.Join(strings.Fields(cell), " ")) }

func newCSVReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// findHeader finds the header below any title lines, and the separator that it uses.
func findHeader(text string) (offset, line int, separator rune) {
	const mostTitleLines = 50
	for content := range strings.Lines(text) {
		for _, separator := range ",;\t|" {
			if cells, _ := newCSVReader(content, separator).Read(); isHeader(cells) {
				return offset, line, separator
			}
		}
		offset += len(content)
		line++
		if line > mostTitleLines {
			break
		}
	}
	return 0, 0, 0
}

func isHeader(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool {
		return strings.Contains(cell, "[") && tidy(cell) == iotestFigures[0]
	})
}

// IsIotestCSV reports whether text has the header of hdf5-iotest near its start.
func IsIotestCSV(text string) bool {
	_, _, separator := findHeader(text)
	return separator != 0
}

// maxIotestRows is several times the rows that fit in a file of the largest size, as hdf5-iotest writes them.
const maxIotestRows = 2_000_000

// ReadIotestCSV hands each row of a CSV to use. It takes any of hdf5-iotest's headers, also as a spreadsheet saves it.
// With an error, the rows mean nothing.
func ReadIotestCSV(file, text string, use func(*IotestRow)) error {
	var problems usertext.Problems
	if lines := strings.Count(text, "\n"); lines > maxIotestRows {
		problems.Add(file, 0, "its %d lines are past the limit of %d; split it", lines, maxIotestRows)
		return problems
	}
	p := rowParser{decimal: decimalMark(text), known: map[knownCell]string{}}
	rows := 0
	for line, err := range csvLines(text) {
		if err == nil {
			err = p.parse(line)
		}
		if err == nil {
			rows++
			use(&p.row)
			continue
		}
		problems.Add(file, line.number, "%v", err)
		if problems.Enough(file) {
			break
		}
	}
	if rows == 0 && problems == nil {
		problems.Add(file, 0, "the file has a header but no rows")
	}
	return problems.Err()
}

// A header has the index of the column of each setting and figure, or -1.
type header struct {
	names    []string
	settings [len(IotestKeys)]int
	figures  [len(iotestFigures)]int
	// lastTime is the last column that hdf5-iotest wrote. The user's own may follow it, and be left out of a row.
	lastTime int
}

func newHeader(cells []string) *header {
	h := &header{}
	var keys []string
	for i, cell := range cells {
		name := tidy(cell)
		h.names = append(h.names, name)
		keys = append(keys, cmp.Or(iotestColumnKeys[name], name))
		if strings.HasSuffix(name, "[s]") {
			h.lastTime = i
		}
	}
	for i, key := range IotestKeys {
		h.settings[i] = slices.Index(keys, key)
	}
	for i, name := range iotestFigures {
		h.figures[i] = slices.Index(h.names, name)
	}
	return h
}

// A csvLine is valid until the next is read.
type csvLine struct {
	*header
	number int
	cells  []string
}

func (l csvLine) cell(column int) string {
	if column < 0 || column >= len(l.cells) {
		return ""
	}
	return l.cells[column]
}

// csvLines yields the rows under the header, without empty rows and notes. A row of the wrong length has an error.
func csvLines(text string) iter.Seq2[csvLine, error] {
	return func(yield func(csvLine, error) bool) {
		offset, above, separator := findHeader(text)
		reader := newCSVReader(text[offset:], separator)
		reader.ReuseRecord = true
		var line csvLine
		for {
			cells, err := reader.Read()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(csvLine{}, err)
				}
				return
			}
			number, _ := reader.FieldPos(0)
			line.number, line.cells = above+number, cells
			if isHeader(cells) {
				line.header = newHeader(cells) // files are often joined, each with its header
			} else if isRow, err := line.check(); isRow && !yield(line, err) {
				return
			}
		}
	}
}

func (l csvLine) check() (isRow bool, err error) {
	filled := 0
	for _, cell := range l.cells {
		if strings.TrimSpace(cell) != "" {
			filled++
		}
	}
	switch {
	case l.header == nil, filled == 0:
		return false, nil
	case filled == 1 && strings.Trim(tidy(l.cell(l.settings[0])), "0123456789") != "":
		return false, nil // a note, where the steps would be
	case filled > len(l.names):
		return true, fmt.Errorf("this row has %d cells under a header of %d; "+
			"put quotes around a number that holds the separator", filled, len(l.names))
	case len(l.cells) <= l.lastTime:
		return true, fmt.Errorf("this row has only %d cells under a header of %d; complete it, or delete it",
			len(l.cells), len(l.names))
	}
	return true, nil
}

type rowParser struct {
	decimal string
	// known has the values of cells that were seen before. A setting has few, and checking one is slow.
	known map[knownCell]string
	row   IotestRow
}

type knownCell struct{ key, text string }

// parse fills in the row, or returns its first fault.
func (p *rowParser) parse(line csvLine) (err error) {
	p.row = IotestRow{}
	for i, column := range line.settings {
		if column < 0 {
			continue
		}
		if p.row.Settings[i], err = p.setting(IotestKeys[i], line.names[column], line.cell(column)); err != nil {
			return err
		}
	}
	p.row.splitIO()
	for i, into := range []*float64{&p.row.WallS, &p.row.WriteS, &p.row.ReadS, &p.row.FileBytes} {
		cell := tidy(line.cell(line.figures[i]))
		if into == &p.row.FileBytes {
			cell = plainWhole(cell)
		}
		if *into, err = parseFigure(cell, p.decimal); err != nil {
			return fmt.Errorf("%s is %s: %w", iotestFigures[i], usertext.Quote(cell), err)
		}
	}
	return nil
}

// splitIO takes the column io apart, which has the value of one of two keys.
func (r *IotestRow) splitIO() {
	mode := &r.Settings[slices.Index(IotestKeys[:], "mpi-io")]
	driver := &r.Settings[slices.Index(IotestKeys[:], "single-process")]
	switch *mode {
	case "", "independent", "collective":
	case "mpi-io-ind":
		*mode = "independent"
	case "mpi-io-col":
		*mode = "collective"
	default:
		*mode, *driver = "", *mode
	}
}

// checkedKeys keep a mistyped word from counting as one more value. Forks add words to the other columns.
var checkedKeys = []string{"scaling", "dataset-rank", "slowest-dimension", "layout", "fill-values"}

func (p *rowParser) setting(key, column, cell string) (string, error) {
	const mostKnown = 10_000
	if value, known := p.known[knownCell{key, cell}]; known {
		return value, nil
	}
	value := strings.Clone(plainWhole(tidy(cell)))
	if value == "" {
		return "", fmt.Errorf("the column %s is empty; fill it in, or delete the row", column)
	}
	if slices.Contains(checkedKeys, key) {
		if _, err := config.Default().With(key, value); err != nil {
			return "", err
		}
	}
	if len(p.known) == mostKnown {
		clear(p.known)
	}
	p.known[knownCell{key, cell}] = value
	return value, nil
}
