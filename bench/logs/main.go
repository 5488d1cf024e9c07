// Command logs times the ranking of many Darshan logs, which are links to the ones that it is given.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/model"
)

func main() {
	hdf5lab, count := flag.String("hdf5lab", "bin/hdf5lab", "the program"), flag.Int("logs", 10_000, "how many to rank")
	flag.Parse()
	work := drive.TempDir("", false)
	defer drive.CleanUp()
	var bytes int64
	for i := range *count {
		original, err := filepath.Abs(flag.Arg(i % flag.NArg()))
		drive.Check(err)
		info, err := os.Stat(original)
		drive.Check(err)
		day := filepath.Join(work, fmt.Sprint(i/100))
		drive.Check(os.MkdirAll(day, 0o777))
		drive.Check(os.Symlink(original, filepath.Join(day, fmt.Sprint(i, ".darshan"))))
		bytes += info.Size()
	}
	ranking, start := exec.CommandContext(context.Background(), *hdf5lab, "diagnose", "--json", work), time.Now()
	printed, err := ranking.Output()
	drive.Check(err)
	seconds, peak := time.Since(start).Seconds(), ranking.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10
	var d model.Diagnosis
	drive.Check(json.Unmarshal(printed, &d))
	fmt.Printf("%d logs of %s, and %d unread: %s, and %s of memory at most.\n", d.Ranking.Logs,
		units.Bytes(float64(bytes)), d.Ranking.UnreadLogs, units.Seconds(seconds), units.Bytes(float64(peak)))
}
