// Package host reads facts about this machine and its file systems. It starts no process.
package host

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// A Mount is the file system under a directory.
type Mount struct {
	Point   string `json:"point"`
	Type    string `json:"type"`
	Source  string `json:"source"`
	Options string `json:"options"`
}

// InMemory reports a file system that has no storage to sync to or to read from.
func (m Mount) InMemory() bool { return m.Type == "tmpfs" || m.Type == "ramfs" }

// CanEvict reports a file system whose cache on this node is the kernel's page cache, from which a file can be dropped.
// GPFS and ZFS keep caches of their own.
func (m Mount) CanEvict() bool { return !m.InMemory() && m.Type != "gpfs" && m.Type != "zfs" }

// HangsOnSignals reports a file system whose client can deadlock, for all its users on the node, when a signal
// interrupts the wait for a lock. A sampling profiler sends thousands of signals, and ROMIO locks what it sieves.
func (m Mount) HangsOnSignals() bool { return m.Type == "fuse.glusterfs" }

// IsRemote reports a file system whose data lies on servers.
func (m Mount) IsRemote() bool {
	return slices.Contains([]string{
		"lustre", "gpfs", "beegfs", "panfs", "wekafs", "nfs", "nfs4", "cifs", "ceph", "dvs", "pvfs2",
		"fuse.glusterfs", "fuse.ceph-fuse", "fuse.daos", "fuse.sshfs",
	}, m.Type)
}

// MountOf returns the mount that holds a directory, or the zero Mount if that cannot be told.
func MountOf(dir string) Mount {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return Mount{}
	}
	mounts, _ := mountinfo.GetMounts(nil) // without a table there is no match
	var best Mount
	for _, m := range mounts {
		holds := strings.HasPrefix(dir+"/", strings.TrimSuffix(m.Mountpoint, "/")+"/")
		if holds && len(m.Mountpoint) >= len(best.Point) {
			best = Mount{m.Mountpoint, m.FSType, m.Source, m.Options}
		}
	}
	return best
}

// FreeBytes is the space that this user may still take under a directory.
func FreeBytes(dir string) (float64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return float64(stat.Bavail) * float64(stat.Bsize), err
}

// StoredBytes is the room that a plain file takes, and 0 for anything else.
func StoredBytes(path string) float64 {
	var status unix.Stat_t
	if unix.Lstat(path, &status) != nil || status.Mode&unix.S_IFMT != unix.S_IFREG {
		return 0
	}
	return 512 * float64(status.Blocks)
}

// CheckWritable says why files cannot be made in a directory.
func CheckWritable(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case os.IsNotExist(err):
		return fmt.Errorf("the directory %s does not exist; create it, or name another", dir)
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s is not a directory; name one", dir)
	case err == nil:
		err = unix.Access(dir, unix.W_OK|unix.X_OK)
	}
	if err != nil {
		return fmt.Errorf("cannot write in %s (%w); name another directory", dir, err)
	}
	return nil
}

// CheckRoom says why a job that needs disk bytes under dir, and memory bytes on this node, does not fit.
func CheckRoom(dir string, disk, memory float64) error {
	const remedy = "lower steps, arrays, rows or columns"
	if free, err := FreeBytes(dir); err == nil && disk > free {
		return fmt.Errorf("the case needs %s on disk, and %s has %s free; %s, or use another directory",
			bytesText(disk), dir, bytesText(free), remedy)
	}
	if MountOf(dir).InMemory() {
		memory += disk
	}
	if available, known := AvailableMemory(); known && memory > available {
		return fmt.Errorf("the case needs %s of memory on this node, which has %s available; %s",
			bytesText(memory), bytesText(available), remedy)
	}
	return nil
}

func bytesText(n float64) string { return humanize.IBytes(uint64(min(n, 1<<63))) }

// A logbook gets shared, so variables are recorded by allow-list only.
var (
	// ioVariables change what is measured; a trailing * makes a prefix.
	ioVariables = []string{
		"HDF5_USE_FILE_LOCKING", "HDF5_DO_MPI_FILE_SYNC", "HDF5_DRIVER", "HDF5_MPI_OPT_TYPES", "HDF5_VOL_CONNECTOR",
		"HDF5_PLUGIN_PATH", "H5FD_SUBFILING_*", "ROMIO_*", "MPICH_MPIIO_*", "I_MPI_EXTRA_FILESYSTEM*",
		"I_MPI_FILESYSTEM*", "OMPI_MCA_io", "OMPI_MCA_io_*", "OMPI_MCA_fcoll*", "OMPI_MCA_fbtl*",
		"OMPI_MCA_fs", "OMPI_MCA_fs_*", "OMPI_MCA_sharedfp*",
	}
	contextVariables = []string{
		"LOADEDMODULES", "LD_PRELOAD", "OMP_NUM_THREADS", "OMPI_MCA_pml", "OMPI_MCA_btl", "OMPI_MCA_mtl",
		"SLURM_JOB_ID", "SLURM_JOB_NODELIST", "SLURM_JOB_NUM_NODES", "SLURM_JOB_PARTITION", "SLURM_NTASKS",
	}
	secretWords = []string{"SECRET", "TOKEN", "PASS", "KEY", "CRED"}
)

// Variables returns the allowed variables: those that change I/O, and those that only give context.
func Variables() (io, context map[string]string) {
	return allowed(ioVariables), allowed(contextVariables)
}

func allowed(patterns []string) map[string]string {
	found := map[string]string{}
	for _, entry := range os.Environ() {
		name, text, _ := strings.Cut(entry, "=")
		listed := slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := filepath.Match(pattern, name)
			return matched
		})
		secret := slices.ContainsFunc(secretWords, func(word string) bool {
			return strings.Contains(strings.ToUpper(name), word)
		})
		if listed && !secret {
			found[name] = text
		}
	}
	return found
}
