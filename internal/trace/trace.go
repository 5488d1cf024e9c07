// Package trace reads what the preload library has recorded. README.md describes the format. A trace may
// come from anyone, so nothing in it is trusted. The package starts no process and draws no conclusion.
package trace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/usertext"
)

// The files of a trace besides those of its processes.
const HeaderFile, LinesFile = "trace.json", "lines.json"

// A Header says what was recorded.
type Header struct {
	Format    int      `json:"format"`
	Command   []string `json:"command"`
	Directory string   `json:"directory"`
	// Rates are those of a plain file where the trace was written, if they were measured.
	Rates   host.Rates `json:"rates,omitzero"`
	Started time.Time  `json:"started"`
	// Seconds is the time of the whole run; 0 if its end was not seen.
	Seconds float64 `json:"seconds,omitempty"`
	// Failed: the program has ended with a status other than 0, or by a signal.
	Failed bool `json:"failed,omitempty"`
	// Settings are the knobs that the program ran under, if any.
	Settings string `json:"settings,omitempty"`
	// FileSystem is the type of the file system that holds the first HDF5 file, or "".
	FileSystem string `json:"file_system,omitempty"`
	// Ranks has the processes that existed when the run ended, so that a reader notices a lost one. It may be nil.
	Ranks []RankRange `json:"ranks,omitempty"`
}

// Write stores the header in a trace's directory. If the run has ended and Ranks is nil, it fills Ranks from the
// processes in that directory.
func (h Header) Write(dir string) error {
	h.Format = Format
	if h.Seconds > 0 && h.Ranks == nil {
		processes, _ := Processes(dir) // those that can be listed were there
		h.Ranks = rangesOf(processes)
	}
	data, _ := json.MarshalIndent(h, "", " ") // it holds nothing that could fail
	return os.WriteFile(filepath.Join(dir, HeaderFile), append(data, '\n'), 0o666)
}

// A Trace is a directory with a header and the calls of some processes.
type Trace struct {
	Dir string
	Header
	// Processes are in the order of their ranks.
	Processes []Process
}

// A Process names the files of one recorded process. Each file's name is Stem and an ending.
type Process struct {
	Stem string
	Rank int
	// Packed is nil unless the process shares its files with the other processes of its node.
	*Packed
	// format is the header's, since a pack does not say its own.
	format uint32
}

// Is reports whether a path is the directory of a trace.
func Is(path string) bool {
	info, err := os.Stat(filepath.Join(path, HeaderFile))
	return err == nil && info.Mode().IsRegular()
}

// Open reads a trace's header, and lists its processes.
func Open(dir string) (*Trace, error) {
	t, err := OpenHeader(dir)
	if err == nil {
		t.Processes, err = Processes(dir)
		for i := range t.Processes {
			t.Processes[i].format = uint32(t.Format)
		}
	}
	return t, err
}

// OpenHeader reads a trace's header, and leaves Processes empty.
func OpenHeader(dir string) (*Trace, error) {
	const limit = 4 << 20
	t := &Trace{Dir: dir}
	text, err := usertext.Read(filepath.Join(dir, HeaderFile), limit)
	if errors.Is(err, os.ErrNotExist) || err != nil && !Is(dir) {
		return nil, t.problem("this is no trace, since it has no %s; `hdf5lab record -- CMD` makes one", HeaderFile)
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &t.Header)
	}
	switch {
	case t.Format > Format:
		return nil, t.problem("it is in format %d, and this hdf5lab reads up to %d; upgrade hdf5lab", t.Format, Format)
	case err != nil || t.Format < 1:
		return nil, t.problem("its %s is damaged (%v); copy the trace again", HeaderFile,
			cmp.Or(err, errors.New("no format")))
	}
	return t, nil
}

func (t *Trace) problem(format string, args ...any) error {
	return usertext.Join(usertext.Problem{File: t.Dir, Message: fmt.Sprintf(format, args...)})
}

var callsName = regexp.MustCompile(`^((\d{1,8})-[0-9a-f]+)\.calls$`)

// Processes lists the recorded processes in a directory, which need not have a header yet.
func Processes(dir string) (all []Process, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := callsName.FindStringSubmatch(entry.Name()); name != nil {
			rank, _ := strconv.Atoi(name[2]) // it has few digits
			all = append(all, Process{Stem: filepath.Join(dir, name[1]), Rank: rank})
		} else if strings.HasSuffix(entry.Name(), PackEnding) {
			packed, packErr := listPack(filepath.Join(dir, entry.Name()))
			all, err = append(all, packed...), cmp.Or(err, packErr)
		}
	}
	slices.SortStableFunc(all, func(a, b Process) int { return cmp.Compare(a.Rank, b.Rank) })
	return all, err
}

// The endings of a process's files.
const CallsEnding, PackEnding, LiveEnding, SampleEnding = ".calls", ".pack", ".live", ".sample"

// Endings lists all endings of a process's files.
var Endings = []string{CallsEnding, PackEnding, LiveEnding, SampleEnding}

// HasSample reports whether the process's sample of the data is there, and may be read.
func (p Process) HasSample() bool {
	return unix.Access(p.Stem+SampleEnding, unix.R_OK) == nil
}

// CopyTo copies the header and the calls of a trace into a directory that does not have them.
func CopyTo(to, from string) error {
	entries, err := os.ReadDir(from)
	err = cmp.Or(err, os.MkdirAll(to, 0o777))
	for _, entry := range entries {
		name := entry.Name()
		if err == nil && (name == HeaderFile || slices.Contains(Endings, filepath.Ext(name))) {
			err = copyFile(filepath.Join(to, name), filepath.Join(from, name))
		}
	}
	return err
}

func copyFile(to, from string) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	made, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = made.ReadFrom(original)
	return errors.Join(err, made.Close())
}
