package tools

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/usertext"
)

// An IotestRow is one case in a CSV of hdf5-iotest. Settings are by INI key, in lower case.
type IotestRow struct {
	Settings                        map[string]string
	WallS, WriteS, ReadS, FileBytes float64
}

// IotestColumns pairs the setting columns, under all names that they have had, with their INI keys.
var IotestColumns = [][2]string{
	{"steps", "steps"}, {"arrays", "arrays"}, {"rows", "rows"}, {"cols", "columns"}, {"scaling", "scaling"},
	{"proc-rows", "process-rows"}, {"proc-cols", "process-columns"},
	{"rank", "dataset-rank"}, {"slowdim", "slowest-dimension"}, {"layout", "layout"}, {"fill", "fill-values"},
	{"alignment-increment", "alignment-increment"},
	{"alignment-threshold", "alignment-threshold"}, {"meta-block-size", "meta-block-size"}, {"fmt", "libver-bound-low"},
	{"io", "io"}, {"mpi-io", "io"}, {"async", "async"},
}

var iotestFigures = []string{"wall [s]", "write-phase-max [s]", "read-phase-max [s]", "fsize [b]"}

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
	return slices.ContainsFunc(cells, func(cell string) bool { return tidy(cell) == iotestFigures[0] })
}

// IsIotestCSV reports whether text has the header of hdf5-iotest near its start.
func IsIotestCSV(text string) bool {
	_, _, separator := findHeader(text)
	return separator != 0
}

type csvRow struct {
	line  int
	cells map[string]string
}

// ParseIotestCSV reads a CSV with any of hdf5-iotest's headers, also as a spreadsheet saves it.
func ParseIotestCSV(file, text string) ([]IotestRow, error) {
	var problems usertext.Problems
	table := readTable(file, text, &problems)
	decimal := decimalMark(table)
	var rows []IotestRow
	for _, raw := range table {
		row := IotestRow{Settings: map[string]string{}}
		for _, column := range IotestColumns {
			if cell, present := raw.cells[column[0]]; present && cell == "" {
				problems.Add(file, raw.line, "the column %s is empty; fill it in, or delete the row", column[0])
			} else if present {
				if err := checkChoice(column[1], plainWhole(cell)); err != nil {
					problems.Add(file, raw.line, "%v", err)
				}
				row.Settings[column[1]] = plainWhole(cell)
			}
		}
		for i, into := range []*float64{&row.WallS, &row.WriteS, &row.ReadS, &row.FileBytes} {
			cell := raw.cells[iotestFigures[i]]
			if into == &row.FileBytes {
				cell = plainWhole(cell)
			}
			figure, err := parseFigure(cell, decimal)
			*into = figure
			if err != nil {
				problems.Add(file, raw.line, "%s is %s: %v", iotestFigures[i], usertext.Quote(cell), err)
			}
		}
		rows = append(rows, row)
	}
	if rows == nil && problems == nil {
		problems.Add(file, 0, "the file has a header but no rows")
	}
	return rows, problems.Err()
}

// checkChoice rejects a mistyped word, which would otherwise count as one more value of its setting.
// The other columns are not checked, because forks of hdf5-iotest add words to them.
func checkChoice(key, cell string) (err error) {
	if slices.Contains([]string{"scaling", "dataset-rank", "slowest-dimension", "layout", "fill-values"}, key) {
		_, err = config.Default().With(key, cell)
	}
	return err
}

func readTable(file, text string, problems *usertext.Problems) (table []csvRow) {
	offset, above, separator := findHeader(text)
	reader := newCSVReader(text[offset:], separator)
	var header []string
	for {
		cells, err := reader.Read()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				problems.Add(file, 0, "%v", err)
			}
			return table
		}
		line, _ := reader.FieldPos(0)
		if isHeader(cells) {
			header = cells // files are often joined, each with its header
			continue
		}
		row := csvRow{above + line, map[string]string{}}
		for i, name := range header {
			row.cells[tidy(name)] = ""
			if i < len(cells) {
				row.cells[tidy(name)] = tidy(cells[i])
			}
		}
		switch filled := len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return tidy(cell) == "" })); {
		case filled <= 1 && strings.Trim(row.cells["steps"], "0123456789") != "", filled == 0: // a note, or an empty row
		case filled > len(header):
			problems.Add(file, row.line, "this row has %d cells under a header of %d; "+
				"put quotes around a number that holds the separator", filled, len(header))
		case len(cells) <= lastTime(header):
			problems.Add(file, row.line, "this row has only %d cells under a header of %d; complete it, or delete it",
				len(cells), len(header))
		default:
			table = append(table, row)
		}
	}
}

// lastTime returns the index of the last column that hdf5-iotest wrote.
// The user's own columns may follow it, and a row may leave those out.
func lastTime(header []string) (index int) {
	for i, name := range header {
		if strings.HasSuffix(tidy(name), "[s]") {
			index = i
		}
	}
	return index
}

var (
	grouped      = regexp.MustCompile(`^[1-9]\d{0,2}([,.' ]\d{3})+$`)
	trailingZero = regexp.MustCompile(`^(\d+)[.,]0{1,2}$`)
	separators   = strings.NewReplacer(",", "", ".", "", "'", "", " ", "")
)

// plainWhole undoes a spreadsheet's formatting of a whole number, and leaves any other text alone.
func plainWhole(cell string) string {
	if grouped.MatchString(cell) {
		return separators.Replace(cell)
	}
	return trailingZero.ReplaceAllString(cell, "$1")
}

// decimalMark is the mark of the first time that can be read only one way, or "" if there is none.
func decimalMark(table []csvRow) string {
	for _, row := range table {
		for _, column := range iotestFigures[:3] {
			if cell := row.cells[column]; !grouped.MatchString(cell) && strings.ContainsAny(cell, ".,") {
				return cell[strings.LastIndexAny(cell, ".,"):][:1]
			}
		}
	}
	return ""
}

func parseFigure(cell, decimal string) (float64, error) {
	if decimal == "" && strings.Contains(cell, ",") {
		return 0, errors.New("its comma could mark decimals or thousands; save the file with a decimal point and no grouping")
	}
	mark := "."
	if decimal == "," {
		mark = ","
	}
	whole, fraction, _ := strings.Cut(cell, mark)
	if grouped.MatchString(whole) {
		whole = separators.Replace(whole)
	}
	v, err := strconv.ParseFloat(strings.TrimSuffix(whole+"."+fraction, "."), 64)
	if err != nil || !(v >= 0 && v < 1e20) {
		return 0, errors.New("give a number with no unit")
	}
	return v, nil
}
