package evidence

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/tools/darshan"
)

func readDarshanRun(r *Run) error {
	log, err := ReadDarshan(r.Open, tools.DarshanLog)
	if errors.Is(err, os.ErrNotExist) {
		return errors.New("the log was lost: Darshan wrote none, though the run ended well")
	} else if err != nil {
		return err
	}
	p := profile.FromDarshan(log)
	p.Library = r.Site.Library
	r.Profile = func() (*profile.Profile, error) { return p, nil }
	return nil
}

// readRecorderRun only counts the traces. They are large, and are read when the profile is asked for.
func readRecorderRun(r *Run) error {
	traces := r.Files("*.txt.gz")
	if int64(len(traces)) != r.Case.Ranks() {
		return fmt.Errorf("the trace is lost or incomplete: it has %d of %d ranks", len(traces), r.Case.Ranks())
	}
	r.Profile = sync.OnceValues(func() (*profile.Profile, error) {
		p, err := ReadRecorder(r.Open, traces)
		if err == nil {
			p.Library = r.Site.Library
		}
		return p, err
	})
	return nil
}

// An Opener opens the files of a run, or the user's.
type Opener func(name string) (*os.File, error)

// ReadDarshan decodes one log.
func ReadDarshan(open Opener, name string) (*darshan.Log, error) {
	file, err := open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return darshan.Read(file, info.Size())
}

// ReadRecorder takes a file of Recorder's text for each rank.
func ReadRecorder(open Opener, names []string) (*profile.Profile, error) {
	tracer := profile.NewTracer()
	for _, name := range names {
		tracer.StartRank()
		if err := readRecorderRank(open, name, tracer); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return tracer.Profile(), nil
}

func readRecorderRank(open Opener, name string, tracer *profile.Tracer) error {
	file, err := open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(name, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return err
		}
	}
	return tools.ReadRecorder(usertext.Decode(text), tracer.Add)
}
