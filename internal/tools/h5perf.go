package tools

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"hdf5lab/config"
)

// H5perfArgs returns arguments that move the case's payload in transfers of one tile, with a dataset for each step.
func H5perfArgs(c config.Case) []string {
	rows, columns := c.Benchmark().Tile()
	tileBytes := rows * columns * c.Benchmark().ElementBytes()
	tile, ranks := fmt.Sprint(tileBytes), fmt.Sprint(c.Ranks())
	args := []string{
		"-A", "phdf5", "-i", "1", "-p", ranks, "-P", ranks, "-d", fmt.Sprint(c.Steps),
		"-e", fmt.Sprint(tileBytes * c.Arrays), "-B", tile, "-x", tile, "-X", tile,
	}
	if c.MPIIO == "collective" {
		args = append(args, "-C")
	}
	return args
}

// H5perfSerialArgs returns arguments that move one rank's payload in transfers of one tile.
func H5perfSerialArgs(c config.Case) []string {
	rows, columns := c.Benchmark().Tile()
	width := columns * c.Benchmark().ElementBytes()
	dataset := fmt.Sprintf("%d,%d", c.Steps*c.Arrays*rows, width)
	tile := fmt.Sprintf("%d,%d", rows, width)
	return []string{"-A", "hdf5", "-i", "1", "-e", dataset, "-x", tile}
}

var h5perfRanks = regexp.MustCompile(`Number of processors = (\d+)`)

// ParseH5perf reads the rates from open to close of either program, which moved the given bytes on the given ranks.
// Both exit with status 0 and print 0.00 when they fail.
func ParseH5perf(output []byte, bytes float64, ranks int64) (Measurement, error) {
	var m Measurement
	if match := h5perfRanks.FindSubmatch(output); match != nil && string(match[1]) != fmt.Sprint(ranks) {
		return m, fmt.Errorf("h5perf saw %s ranks in place of %d; it was built with another MPI", match[1], ranks)
	}
	for name, into := range map[string]**Transfer{"Write": &m.Write, "Read": &m.Read} {
		match := regexp.MustCompile(name + ` Open-Close.*\n.*\n\s*Average Throughput:\s*([\d.]+) MB/s`).FindSubmatch(output)
		if match == nil {
			return Measurement{}, errors.New("h5perf printed no rates")
		}
		rate, _ := strconv.ParseFloat(string(match[1]), 64)
		if rate <= 0 {
			return Measurement{}, errors.New("h5perf reported 0.00 MB/s, which means that it failed")
		}
		*into = &Transfer{bytes, bytes / (rate * (1 << 20))} // its MB is a MiB
	}
	return m, nil
}
