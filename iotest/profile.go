package iotest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/tools/cpuprofile"
	"hdf5lab/iotest/internal/h5"
)

// sampled runs work under gperftools, if the options name it, and leaves this rank's profile as rank-N.pb.gz.
func (j *job) sampled(given config.Case, work func() error) error {
	if j.options.Gperftools == "" {
		return work()
	}
	if mount := host.MountOf(filepath.Dir(localPath(given, given.HDF5File))); mount.HangsOnSignals() {
		fmt.Fprintf(os.Stderr, "hdf5_iotest: rank %d is not sampled, since the profiler's signals can hang %s\n",
			j.world.Rank, mount.Type)
		return work()
	}
	raw := fmt.Sprintf("rank-%d.prof", j.world.Rank)
	stop, err := h5.StartProfiler(j.options.Gperftools, raw)
	if err != nil {
		return err
	}
	err = work()
	stop()
	return errors.Join(err, cpuprofile.Symbolize(raw, fmt.Sprintf("rank-%d.pb.gz", j.world.Rank)), os.Remove(raw))
}
