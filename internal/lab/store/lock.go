package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// The kernel's file locks do not reach other hosts on every cluster file system. So the holder of a lab also rewrites
// its lock file as a heartbeat, once every beat. If the file stays the same for a whole lease, its holder is dead. No
// two clocks are ever compared. Lock files are numbered, and taking over means creating the next one, which only one of
// several processes can do.
const (
	lockPrefix  = ".lock-"
	beat, lease = time.Second, 15 * time.Second
	// HolderLingers is how long Holder may still name a dead holder, where the kernel cannot tell.
	HolderLingers = 4 * lease
)

// ErrLockLost ends a runner that stood still for so long that another took it for dead.
var ErrLockLost = errors.New("another hdf5lab took over the lab while this one stood still")

type lockFile struct {
	dir    string
	number int
}

func (l lockFile) path() string { return filepath.Join(l.dir, lockPrefix+strconv.Itoa(l.number)) }

// newestLock has the number 0 if there is none.
func newestLock(dir string) lockFile {
	newest := lockFile{dir: dir}
	names, _ := fs.Glob(os.DirFS(dir), lockPrefix+"*") // the pattern is good
	for _, name := range names {
		number, _ := strconv.Atoi(strings.TrimPrefix(name, lockPrefix)) // another name counts as none
		newest.number = max(newest.number, number)
	}
	return newest
}

// read returns the holder's host and its count of beats; both are empty if the file is gone.
func (l lockFile) read() (host, beats string) {
	const longest = 512
	if info, err := os.Lstat(l.path()); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return "", ""
	}
	text, _ := os.ReadFile(l.path())
	beats, host, _ = strings.Cut(strings.TrimSpace(string(text)), " ")
	return host, beats
}

// write keeps the file's length, so that a full disk does not stop the beat.
func (l lockFile) write(beats int) error {
	file, err := os.OpenFile(l.path(), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	host, _ := os.Hostname() // without a name, others wait for the lease
	_, err = fmt.Fprintf(file, "%012d %s\n", beats, host)
	return errors.Join(err, file.Close())
}

// held asks the kernel whether the file is locked. The answer is sure if it is yes, or if the holder was on this host.
func (l lockFile) held(holder string) (held, sure bool) {
	if holder == "" {
		return false, false
	}
	probe := flock.New(l.path(), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	_ = probe.Close()
	host, _ := os.Hostname()
	return !free, err == nil && (!free || holder == host)
}

// alive watches the lock until it shows a sign of life, or the lease runs out.
func (l lockFile) alive(ctx context.Context, waiting func(holder string)) (bool, error) {
	holder, before := l.read()
	if held, sure := l.held(holder); sure {
		return held, nil
	}
	for waited := time.Duration(0); waited < lease && newestLock(l.dir) == l; waited += beat {
		if waited == 3*beat {
			waiting(holder)
		}
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-time.After(beat):
		}
		if _, now := l.read(); now != before && now != "" {
			return true, nil
		}
	}
	return false, nil
}

// Holder names the host that seems to be measuring in a lab, or returns "". It does not wait, so it has to trust the
// clocks.
func Holder(lab string) string {
	l := newestLock(filepath.Join(lab, DirName))
	holder, _ := l.read()
	held, sure := l.held(holder)
	info, err := os.Stat(l.path())
	if err != nil || sure && !held || !sure && time.Since(info.ModTime()) > HolderLingers {
		return ""
	}
	return holder
}

// Lock makes this process the only one that adds runs to a lab, until unlock. The context ends if the lock is lost.
// waiting is called if it takes a while to tell that the last holder is dead.
func Lock(
	ctx context.Context, lab string, waiting func(holder string),
) (held context.Context, unlock func(), err error) {
	dir := filepath.Join(lab, DirName)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, nil, fmt.Errorf("cannot write in the lab: %w", err)
	}
	last, alive := newestLock(dir), false
	if last.number > 0 {
		if alive, err = last.alive(ctx, waiting); err != nil {
			return nil, nil, err
		}
	}
	own := lockFile{dir, last.number + 1}
	if now := newestLock(dir); now.number == 0 {
		own.number = 1
	} else if now != last {
		alive = true
	}
	// The kernel's lock comes before the first beat, so a file with a host in it and no lock on it is dead.
	var file *os.File
	if !alive {
		file, err = os.OpenFile(own.path(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	if alive || errors.Is(err, os.ErrExist) {
		holder, _ := newestLock(dir).read()
		return nil, nil, fmt.Errorf("another hdf5lab is measuring in %s%s; wait for it, since two would disturb each other",
			lab, strings.TrimSuffix(", on "+holder, ", on "))
	} else if err != nil {
		return nil, nil, fmt.Errorf("cannot write in the lab: %w", err)
	}
	file.Close()
	return own.hold(ctx)
}

func (l lockFile) hold(ctx context.Context) (context.Context, func(), error) {
	kernel := flock.New(l.path(), flock.SetFlag(os.O_RDWR))
	_, _ = kernel.TryLock() // without kernel locks, the heartbeat alone holds the lab
	if err := l.write(0); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("cannot write in the lab: %w", err), os.Remove(l.path()), kernel.Close())
	}
	for older := l.number - 1; older > 0 && os.Remove(lockFile{l.dir, older}.path()) == nil; older-- {
		// An earlier holder that was only paused finds its file gone, and stops.
	}
	held, lose := context.WithCancelCause(ctx)
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for beats := 1; ; beats++ {
			select {
			case <-stop:
				return
			case <-time.After(beat):
			}
			if err := l.write(beats); errors.Is(err, os.ErrNotExist) {
				lose(ErrLockLost)
				return
			}
		}
	}()
	return held, func() {
		close(stop)
		<-stopped
		if !errors.Is(context.Cause(held), ErrLockLost) {
			_ = os.Remove(l.path()) // if the file stays, the next runner finds it stale
		}
		lose(nil)
		_ = kernel.Close()
	}, nil
}
