// Package iotest is the benchmark behind hdf5_iotest: it writes and reads tiled time steps under MPI.
// It runs the cases of one INI file, and neither repeats nor judges them.
package iotest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/tools/result"
	"hdf5lab/iotest/internal/h5"
)

// Options say what to run.
type Options struct {
	INIFile string
	// Exact runs the one case that the file describes, with no sweep.
	Exact bool
	// Profiled leaves out the extra opening of the file that reads the settings back, which a profiler would count.
	Profiled bool
	// Gperftools is the path of libprofiler, to sample each rank with.
	Gperftools string
	// DetailsFile gets a line of JSON for each case. If empty, it is named after the CSV.
	DetailsFile string
}

// A job is one launch, as this rank sees it.
type job struct {
	options Options
	library config.Library
	// sharers write the same file as this rank; nodeSharers are those of them on its node.
	world, sharers, nodeSharers h5.Comm
	position                    position
}

const (
	statusFailed   = 1
	statusBadInput = 2
)

// Main runs the benchmark on this rank and ends the process. It must be called from the main goroutine.
func Main(options Options) {
	// A rank is often pinned to one core, where more threads would only compete with it.
	runtime.GOMAXPROCS(1)
	// MPI and HDF5 read their variables as they start, which is before rank 0 can share the file.
	text, readErr := usertext.Read(options.INIFile, config.MaxFileBytes)
	early, _ := config.ParseIotest(options.INIFile, text) // rank 0 reports the faults
	for name, value := range early.First().Environment() {
		_ = os.Setenv(name, value) // checkEnvironment reports a failure
	}

	j := &job{options: options}
	var threaded bool
	j.world, threaded = h5.Init()
	j.position.reportOnTermination(j.world.Rank)
	err := h5.Catch(func() error {
		j.library = describe().Library
		return j.run(text, readErr, threaded)
	})
	status := 0
	if problems := (usertext.Problems{}); errors.As(err, &problems) {
		// Every rank has the same error, so all can finalize MPI without an abort.
		status = statusBadInput
		if j.world.Rank == 0 {
			fmt.Fprintln(os.Stderr, err)
		}
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "hdf5_iotest: rank %d, %s: %v\n", j.world.Rank, &j.position, err)
		j.world.Abort(statusFailed)
	}
	h5.Finalize()
	h5.Exit(status)
}

// run returns usertext.Problems on all ranks or on none.
func (j *job) run(text string, readErr error, threaded bool) error {
	if err := j.agree(readErr); err != nil {
		return err
	}
	section, err := config.ParseIotest(j.options.INIFile, string(j.world.Broadcast([]byte(text))))
	if err != nil {
		return err
	}
	cases, err := j.schedule(section, threaded)
	if err != nil {
		return err
	}
	given := section.First()
	j.sharers = j.world.Split(j.world.Rank / int(given.Benchmark().FileRanks()))
	j.nodeSharers = j.sharers.OnNode()
	if err := j.agree(errors.Join(checkEnvironment(given), j.checkRoom(section, cases))); err != nil {
		return err
	}
	var out *output
	if j.world.Rank == 0 {
		out, err = openOutput(given, j.options, j.library, cases)
	}
	if err := j.agree(err); err != nil {
		return err
	}
	return j.sampled(given, func() error { return j.runCases(cases, out) })
}

// runCases runs the chosen cases that are not done yet. out is nil on every rank but 0.
func (j *job) runCases(cases []scheduled, out *output) error {
	done := make([]byte, len(cases))
	if out != nil {
		done = out.done
	}
	done = j.world.Broadcast(done)
	for i, s := range cases {
		if !s.chosen || done[i] != 0 {
			continue
		}
		if out != nil {
			announce(s)
		}
		if s.skipped != "" {
			continue
		}
		r, err := j.runCase(s.Case, s.number)
		if err == nil && out != nil {
			err = out.add(s.Case, r)
		}
		if err != nil {
			return err
		}
	}
	j.nodeSharers.Free()
	j.sharers.Free()
	return nil
}

// agree turns an error on any rank into the same usertext.Problems on all ranks.
func (j *job) agree(err error) error {
	var message []byte
	if err != nil {
		message = []byte(err.Error())
	}
	for _, theirs := range j.world.Gather(message) {
		if len(message) == 0 {
			message = theirs
		}
	}
	message = j.world.Broadcast(message)
	if len(message) > 0 {
		return usertext.Errorf("%s", message)
	}
	return nil
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+)+\w*`)

func describe() result.Description {
	d := result.Description{
		MPILibrary:    h5.MPILibraryPath(),
		MPIVersion:    strings.TrimSpace(h5.MPIVersion()),
		BuildSettings: h5.BuildSettings(),
	}
	d.HDF5 = h5.Version()
	for _, name := range []string{"Open MPI", "CRAY MPICH", "MVAPICH", "Intel(R) MPI", "MPICH", "MPI"} {
		if strings.Contains(d.MPIVersion, name) {
			d.MPI = name + " " + versionNumber.FindString(d.MPIVersion)
			break
		}
	}
	features := h5.Features()
	d.Features = slices.DeleteFunc(slices.Sorted(maps.Keys(features)), func(name string) bool { return !features[name] })
	return d
}

// Describe writes, as JSON, which HDF5 and MPI the benchmark is linked with. It does not start MPI.
func Describe(w io.Writer) error {
	return h5.Catch(func() error { return json.NewEncoder(w).Encode(describe()) })
}
