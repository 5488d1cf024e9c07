package private

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"hdf5lab/internal/base/host"
)

// RealLink is the link, in a run's scratch directory, by which hdf5lab-start finds the directory of a real run. Once it
// is gone, the jobs that the program has left behind keep no more copies.
const RealLink = "earlier"

// A Real run changes the user's files. Its directory gets the earlier copies.
type Real struct {
	watch
	// ReserveBytes is the room that the copies leave to the program: half of what was free.
	ReserveBytes float64
}

// BeginReal makes the directory of a real run, and links it into the run's scratch directory.
func BeginReal(dir, scratch string) (*Real, error) {
	r := &Real{watch: watch{Dir: dir, changed: changedPaths, content: unlessBehindLink}}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	free, err := host.FreeBytes(dir)
	r.ReserveBytes = free / 2
	err = errors.Join(err, os.Symlink(fmt.Sprintf("%.0f", r.ReserveBytes), filepath.Join(dir, "reserve")),
		os.WriteFile(filepath.Join(dir, completeFile), nil, 0o600),
		os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600),
		os.Symlink(dir, filepath.Join(scratch, RealLink)))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return r, nil
}

// LeaveRoom drops the copies if the disk gets nearly full before ended is closed. The library does that too, but does
// not see every write fail.
func (r *Real) LeaveRoom(ended <-chan struct{}) {
	const fastestBytesPerS, leastPause, mostPause = 8 << 30, 5 * time.Millisecond, 5 * time.Second
	for {
		free, err := host.FreeBytes(r.Dir)
		margin := free - r.ReserveBytes/4
		if err == nil && margin < 0 {
			break
		}
		select {
		case <-ended:
			return
		case <-time.After(min(max(time.Duration(margin/fastestBytesPerS*float64(time.Second)), leastPause), mostPause)):
		}
	}
	// A write that fails meanwhile waits for this lock, and is then tried again.
	removing := flock.New(r.Dir, flock.SetFlag(os.O_RDONLY))
	_ = removing.Lock()    // without locks, the copies must still go
	defer removing.Close() //nolint:errcheck // it was only locked

	_ = os.Remove(filepath.Join(r.Dir, "reserve")) // the library may have done so
	names, _ := fs.Glob(os.DirFS(r.Dir), "*.copy")
	for _, name := range names {
		_ = os.Remove(filepath.Join(r.Dir, name)) // as above
	}
}

// PrintsInto names the directory of the files that stand for the program's terminal. Opening one again, as by
// > /dev/stderr, must not empty it.
func (r *Real) PrintsInto(dir string) error { return os.Symlink(dir, filepath.Join(r.Dir, "output")) }

func changedPaths(all notes) (paths []string) {
	for _, text := range all.texts("was") {
		_, path, _ := strings.Cut(text, " ")
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths
}

// InputCopy is where what the program reads of its standard input is to be kept.
func (r *Real) InputCopy() string { return filepath.Join(r.Dir, inputCopy) }

const inputCopy = "standard-input.copy"

// Earlier returns what stood at the paths that the run has changed.
func (r *Real) Earlier() (Earlier, error) { return earlierIn(r.Dir) }

func earlierIn(dir string) (Earlier, error) {
	all, err := readNotes(dir)
	e := Earlier{Copies: dir, opened: all.set("hdf5")}
	for _, n := range all["was"] {
		word, path, _ := strings.Cut(n.text, " ")
		state, cause, _ := strings.Cut(word, ":")
		number, _ := strconv.Atoi(cause) // only a file that is lost has one
		entry := Entry{Path: path, Was: State(state), Cause: syscall.Errno(number)}
		if _, gone := os.Lstat(filepath.Join(dir, n.key+".copy")); entry.Was == Kept && gone != nil {
			entry.Was = Lost // it was removed to make room
		} else if entry.Was == Kept {
			entry.Copy = n.key + ".copy"
		}
		e.Entries = append(e.Entries, entry)
	}
	slices.SortFunc(e.Entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	if info, missing := os.Lstat(filepath.Join(dir, inputCopy)); missing == nil && info.Size() > 0 {
		e.Input = inputCopy
	}
	return e, err
}

// Assess adds to the report of a real run what decides whether it can be repeated.
func (r *Real) Assess(report *Report, earlier Earlier, outputs []string) {
	inSharedMemory := func(path string) bool { return strings.HasPrefix(path+"/", "/dev/shm/") }
	report.InSharedMemory = inSharedMemory(report.Directory)
	for _, entry := range earlier.Entries {
		if entry.Was == Lost && report.Lost == nil && !isCache(entry.Path) {
			report.Lost = &entry
		}
		report.InSharedMemory = report.InSharedMemory || entry.Was != Missing && inSharedMemory(entry.Path)
	}
	for _, path := range outputs {
		if !sameDevice(path, r.Dir) {
			report.ElsewhereIn = filepath.Dir(path)
			break
		}
	}
}

// Settle ends a real run that went well. It removes all but the copies, and renames their directory to lasting if that
// is on the same file system. It returns the directory of the copies, or "" if there are none.
func (r *Real) Settle(earlier Earlier, lasting string) (dir string, err error) {
	if earlier.Input == "" && !slices.ContainsFunc(earlier.Entries, func(e Entry) bool { return e.Was == Kept }) {
		return "", os.RemoveAll(r.Dir)
	}
	entries, err := os.ReadDir(r.Dir)
	for _, e := range entries {
		if ending := filepath.Ext(e.Name()); ending != ".copy" && ending != ".gitignore" {
			err = errors.Join(err, os.RemoveAll(filepath.Join(r.Dir, e.Name())))
		}
	}
	if os.Rename(r.Dir, lasting) != nil {
		return r.Dir, err
	}
	return lasting, err
}
