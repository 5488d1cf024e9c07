package tools

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"hdf5lab/config"
)

// IORFile is the file that IOR writes.
const IORFile = "ior.dat"

// IORArgs returns arguments that move the case's payload in transfers of one tile, each rank in its own part of
// a shared file. IOR keeps the file, for the read that follows, and because it dies deleting it under HDF5 1.12.0.
func IORArgs(c config.Case, api string, write bool) []string {
	rows, columns := c.Benchmark().Tile()
	transfer := (rows*columns*c.Benchmark().ElementBytes() + 7) / 8 * 8 // IOR takes multiples of 8
	direction := "-r"
	if write {
		direction = "-w"
	}
	args := []string{
		"-a", api, "-t", fmt.Sprint(transfer), "-b", fmt.Sprint(transfer * c.Arrays), "-s", fmt.Sprint(c.Steps),
		"-o", IORFile, "-k", "-O", "summaryFormat=JSON", direction,
	}
	if write && c.Sync {
		args = append(args, "-e")
	}
	if api != "POSIX" && c.MPIIO == "collective" {
		args = append(args, "-c")
	}
	return args
}

// An IORResult is one pass that IOR reported.
type IORResult struct {
	Transfer
	API   string
	Write bool
	Tasks int64
}

// IOR's JSON is cut short when it dies, and mixed with other text by some options, so it is read as a stream of pairs.
var jsonPair = regexp.MustCompile(`"([\w ]+)"\s*:\s*(?:"([^"\n]*)"|(-?[\d.]+(?:[eE][-+]?\d+)?)[,\s}])`)

// ParseIOR returns the passes that IOR printed, even if it died later. A rate of zero is an error.
func ParseIOR(output []byte) ([]IORResult, error) {
	var results []IORResult
	latest := map[string]string{}
	number := func(key string) float64 {
		v, _ := strconv.ParseFloat(latest[key], 64) // a missing one is caught as zero
		return v
	}
	for _, pair := range jsonPair.FindAllSubmatch(output, -1) {
		key := strings.ToLower(string(pair[1]))
		if key == "blocksize" && pair[3] == nil {
			continue // IOR also prints the block size as text
		}
		latest[key] = string(pair[2]) + string(pair[3])
		if key != "bwmib" {
			continue
		}
		// IOR prints times with only four decimals, so the time is computed from the rate.
		bytes := number("segmentcount") * number("blocksize") * number("tasks")
		if number(key) <= 0 || bytes <= 0 {
			return results, fmt.Errorf("IOR reported a %s rate of 0", latest["access"])
		}
		results = append(results, IORResult{
			Transfer: Transfer{bytes, bytes / (number(key) * (1 << 20))},
			API:      latest["api"],
			Write:    latest["access"] == "write",
			Tasks:    int64(number("tasks")),
		})
	}
	if results == nil {
		return nil, errors.New("IOR printed no result" + firstMatch(output, `(?m)ERROR:.*$`))
	}
	return results, nil
}

func firstMatch(output []byte, pattern string) string {
	if line := regexp.MustCompile(pattern).Find(output); line != nil {
		return ": " + strings.TrimSpace(string(line))
	}
	return ""
}

// IORDeath names the cause of an IOR that ended badly after printing results.
func IORDeath(output []byte) string {
	if strings.Contains(string(output), "H5Fdelete") {
		return "IOR died after measuring, while deleting its file: HDF5 1.12.0 does not implement H5Fdelete"
	}
	return "IOR died after printing results" + firstMatch(output, `(?m)ERROR:.*$`)
}

// IORFinished reports whether the output goes on to its last line.
func IORFinished(output []byte) bool { return strings.Contains(string(output), `"Finished"`) }
