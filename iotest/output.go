package iotest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/google/uuid"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/tools/result"
)

// output is rank 0's record of a launch. A case is done once its row is in the CSV; its details are written first.
type output struct {
	csvFile, detailsFile string
	// done is non-zero for each scheduled case that an earlier launch finished.
	done []byte
}

func openOutput(given config.Case, options Options, lib config.Library, cases []scheduled) (*output, error) {
	o := &output{csvFile: cmp.Or(given.CSVFile, uuid.NewString()+".csv"), done: make([]byte, len(cases))}
	o.detailsFile = cmp.Or(options.DetailsFile, strings.TrimSuffix(o.csvFile, filepath.Ext(o.csvFile))+".details.jsonl")
	if err := host.CheckWritable(filepath.Dir(o.csvFile)); err != nil {
		return nil, fmt.Errorf("csv-file = %s: %w", o.csvFile, err)
	}
	rows, details := []string{csvHeader}, []byte(nil)
	if given.Restart {
		finished, err := o.finishedRows(cases, lib)
		if err != nil {
			return nil, err
		}
		rows = append(rows, finished...)
		details, err = o.finishedDetails(cases)
		if err != nil {
			return nil, err
		}
	}
	write := os.WriteFile
	if given.Restart {
		// Being killed here must not lose the earlier rows.
		write = func(name string, data []byte, mode os.FileMode) error { return renameio.WriteFile(name, data, mode) }
	}
	csv := []byte(strings.Join(rows, "\n") + "\n")
	if err := errors.Join(write(o.csvFile, csv, 0o666), write(o.detailsFile, details, 0o666)); err != nil {
		return nil, err
	}
	fmt.Printf("Output: %s\nConfig loaded from '%s':\n"+
		"  steps=%d, arrays=%d, rows=%d, columns=%d, proc-grid=%dx%d, scaling=%s async=%t\n",
		o.csvFile, options.INIFile, given.Steps, given.Arrays, given.Rows, given.Columns,
		given.ProcessRows, given.ProcessColumns, given.Scaling, given.Async)
	return o, nil
}

const (
	maxCSVBytes   = 64 << 20
	restartRemedy = "restore the INI file, or name a new csv-file"
)

// finishedRows returns the CSV's whole rows and marks their cases as done.
// It drops a last line with no newline, which is left when a launch is killed while it writes.
func (o *output) finishedRows(cases []scheduled, lib config.Library) ([]string, error) {
	text, err := usertext.Read(o.csvFile, maxCSVBytes)
	if errors.Is(err, os.ErrNotExist) || err == nil && strings.HasPrefix(csvHeader, text) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	lines := strings.Split(text, "\n")
	if lines[0] != csvHeader {
		return nil, fmt.Errorf("%s:1: cannot restart: this is not the header that hdf5_iotest writes; "+
			"name a new csv-file", o.csvFile)
	}
	var rows []string
	for n, line := range lines[1 : len(lines)-1] {
		if strings.TrimSpace(line) == "" {
			continue
		}
		i := slices.IndexFunc(cases, func(s scheduled) bool { return strings.HasPrefix(line, settingColumns(s.Case, lib)) })
		if i < 0 || strings.Count(line, ",") != strings.Count(csvHeader, ",") {
			return nil, fmt.Errorf("%s:%d: cannot restart: this row is from another workload or HDF5 version; %s",
				o.csvFile, n+2, restartRemedy)
		}
		o.done[i] = 1
		rows = append(rows, line)
	}
	return rows, nil
}

// finishedDetails returns the details of the finished cases. It fails if a case ran with other settings, which catches
// changes to settings that have no column in the CSV.
func (o *output) finishedDetails(cases []scheduled) ([]byte, error) {
	file, err := os.Open(o.detailsFile)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	var kept []byte
	for reader := bufio.NewReader(file); ; {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return kept, nil
		} else if err != nil {
			return nil, err
		}
		var r struct {
			Case     int
			Identity string
		}
		if json.Unmarshal(line, &r) != nil || r.Case < 1 || r.Case > len(cases) || o.done[r.Case-1] == 0 {
			continue
		}
		if r.Identity != cases[r.Case-1].Identity() {
			return nil, fmt.Errorf("%s: cannot restart: case %d ran with other settings (%s); %s",
				o.csvFile, r.Case, strings.TrimSpace(r.Identity), restartRemedy)
		}
		kept = append(kept, line...)
	}
}

func (o *output) add(c config.Case, r *result.Result) error {
	details, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := appendLine(o.detailsFile, string(details)); err != nil {
		return err
	}
	if err := appendLine(o.csvFile, csvRow(c, r)); err != nil {
		return err
	}
	size, unit := float64(r.FileBytes), 0
	for ; size >= 1024; unit++ {
		size /= 1024
	}
	unitNames := []string{"B", "kiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	fmt.Printf("Wall clock  [s]:\t\t%.2f\nFile size [%s]:\t\t%.1f\n", r.WallS, unitNames[unit], size)
	for _, key := range c.Differences(config.Default()) {
		if effect := r.Effect(c, key); effect.LacksFullEffect() && c.Idle(key) == "" {
			fmt.Fprintf(os.Stderr, "case %d: %s: %s\n", r.Case, key, effect.Detail)
		}
	}
	return nil
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}

// announce prints the case that comes next, in hdf5-iotest's words.
func announce(s scheduled) {
	mode := ioName(s.Case)
	if s.Benchmark().FileRanks() > 1 {
		mode = "mpi-io-" + mode[:3]
	}
	layout := "chkd"
	if s.Layout == "contiguous" {
		layout = "cont"
	}
	fmt.Printf("%s\n%s rk=%d %s fill=%t align-[incr:thold]=[%d:%d] mblk=%d fmt=%s io=%s\n", strings.Repeat("-", 79),
		s.SlowestDimension, s.DatasetRank, layout, s.FillValues,
		s.AlignmentIncrement, s.AlignmentThreshold, s.MetaBlockSize, s.LibverLow, mode)
	if s.skipped != "" {
		fmt.Printf("Skipped case %d: %s\n", s.number, s.skipped)
	}
}
