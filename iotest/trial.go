package iotest

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/tools/result"
	"hdf5lab/iotest/internal/h5"
)

// A trial is one case being run by this rank.
type trial struct {
	*job
	c      config.Case
	number int
	name   string
	lists  h5.Lists
}

// A rankReport is what each rank sends to rank 0.
type rankReport struct {
	result.Rank
	FileBytes int64
}

// runCase runs one case on all ranks. The result is complete on rank 0 only.
func (j *job) runCase(c config.Case, number int) (*result.Result, error) {
	t := &trial{job: j, c: c, number: number, lists: newLists(c, j.sharers)}
	t.name = c.Benchmark().FileName(number, int64(j.world.Rank)/c.Benchmark().FileRanks())
	mine, err := t.measure()
	if err != nil {
		return nil, err
	}
	r := &result.Result{Case: number, Identity: c.Identity(), Library: j.library, Verified: c.Verify}
	if !j.options.Profiled {
		t.readBack(r)
	}
	t.lists.Close()
	mine.FileBytes, err = t.finishFiles()
	if err != nil {
		return nil, err
	}
	return r, t.gather(mine, r)
}

func (t *trial) measure() (mine rankReport, err error) {
	mine.Host, _ = os.Hostname() // only a label
	mine.Idle = (&plan{c: t.c, rank: int64(t.world.Rank)}).idle()
	write, writeWall, err := t.runPhase(true)
	if err != nil {
		return mine, err
	}
	mine.Cached = t.c.SingleProcess != "direct" || t.c.Benchmark().UsesMPIIO()
	if t.c.ColdRead {
		mine.Cached = false
		err = t.oncePerNode(func(file *os.File) error {
			err := evict(file)
			mine.Cached = mine.Cached || cached(file)
			return err
		})
		if err != nil {
			return mine, err
		}
	}
	read, readWall, err := t.runPhase(false)
	if err == nil && t.c.Verify && t.c.Userblock > 0 {
		err = checkUserblock(t.c, t.name)
	}
	mine.Write, mine.Read = write, read
	mine.WallS = (writeWall + readWall).Seconds()
	return mine, err
}

// oncePerNode has one rank on each node use the case's files, since the page cache is the node's.
// The ranks that share the file wait for each other before and after.
func (t *trial) oncePerNode(use func(*os.File) error) error {
	t.sharers.Barrier()
	if t.nodeSharers.Rank == 0 {
		if err := eachFile(t.c, t.name, use); err != nil {
			return err
		}
	}
	t.sharers.Barrier()
	return nil
}

// readBack opens the file once more, outside the timers, to ask the libraries what is in force.
func (t *trial) readBack(r *result.Result) {
	first, _ := (&plan{c: t.c}).access(0, 0)
	file := h5.Open(t.name, t.lists)
	lists := file.ListsInForce(string(first.Name), t.lists)
	r.InForce = inForce(t.c, lists)
	// Open MPI echoes whatever hints it was given, used or not.
	if lists.FileAccess.Driver() == "mpi-io" && !t.library.IsOpenMPI() {
		r.Hints = file.Hints()
	}
	lists.Close()
	file.Close()
}

// finishFiles has the first rank of each file measure the file's size, and remove the file if its name holds the case
// number.
func (t *trial) finishFiles() (bytes int64, err error) {
	t.sharers.Barrier()
	if t.sharers.Rank != 0 {
		return 0, nil
	}
	err = eachFile(t.c, t.name, func(file *os.File) error {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		bytes += info.Size()
		if strings.Contains(t.c.HDF5File, "#") {
			return os.Remove(file.Name())
		}
		return nil
	})
	return bytes, err
}

func (t *trial) gather(mine rankReport, r *result.Result) error {
	encoded, err := json.Marshal(mine)
	if err != nil {
		return err
	}
	parts := t.world.Gather(encoded)
	if t.world.Rank != 0 {
		return nil
	}
	mount := host.MountOf(filepath.Dir(localPath(t.c, t.name)))
	r.FileSystem = mount.Type
	r.Durable = t.c.Sync && !mount.InMemory()
	r.Cold = mount.CanEvict()
	ranks := make([]result.Rank, len(parts))
	for i, part := range parts {
		var theirs rankReport
		err = errors.Join(err, json.Unmarshal(part, &theirs))
		ranks[i] = theirs.Rank
		r.FileBytes += theirs.FileBytes
		r.Cold = r.Cold && !theirs.Cached
	}
	r.SetRanks(ranks)
	if t.c.Benchmark().UsesMPIIO() {
		r.Layer = mpiioLayer(t.library)
	}
	return err
}
