package host

import (
	"fmt"
	"os"
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// AvailableMemory is the bytes that a job may take without swapping, within the limit of its control group.
func AvailableMemory() (bytes float64, known bool) {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return 0, false
	}
	info, err := fs.Meminfo()
	if err != nil || info.MemAvailableBytes == nil {
		return 0, false
	}
	bytes = float64(*info.MemAvailableBytes)
	if limit, err := memlimit.FromCgroup(); err == nil { // Slurm gives each job a group of its own
		bytes = min(bytes, float64(limit))
	}
	return bytes, true
}

// Cores counts the physical cores that this process may use; launchers give one rank to each.
func Cores() int64 {
	var usable unix.CPUSet
	cores := map[string]bool{}
	if unix.SchedGetaffinity(0, &usable) == nil {
		for cpu, seen := 0, 0; seen < usable.Count(); cpu++ {
			if !usable.IsSet(cpu) {
				continue
			}
			seen++
			path := fmt.Sprintf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu)
			if siblings, err := os.ReadFile(path); err == nil {
				cores[string(siblings)] = true
			}
		}
	}
	if len(cores) == 0 {
		return int64(runtime.NumCPU())
	}
	return int64(len(cores))
}

// Load is the one-minute load average, or nil.
func Load() *float64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return nil
	}
	const fixedPoint = 1 << 16
	return new(float64(info.Loads[0]*100/fixedPoint) / 100)
}
