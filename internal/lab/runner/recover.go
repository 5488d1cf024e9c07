package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/safety/private"
)

// runIfKilled runs a command if hdf5lab is killed before it has called release.
func runIfKilled(argv []string) (release func()) {
	watcher := exec.Command("sh", append([]string{"-c", `read done || exec "$@"`, "sh"}, argv...)...)
	watcher.SysProcAttr = ownSession()
	input, err := watcher.StdinPipe()
	if len(argv) == 0 || err != nil || watcher.Start() != nil {
		return func() {} // the next command in the lab cleans up instead
	}
	return func() {
		fmt.Fprintln(input, "done")
		_ = watcher.Wait() // it has nothing to report
	}
}

// killGroupCommand is the command that ends a process group.
func killGroupCommand(group int) []string {
	const script = `kill -s TERM -- -$0
for i in 1 2 3 4 5 6 7 8 9 10; do kill -s 0 -- -$0 && sleep 0.1; done
kill -s KILL -- -$0`
	return []string{"sh", "-c", script, fmt.Sprint(group)}
}

// killMarkedCommand does what killMarked does, after a launcher has had its grace. It is needed since the launcher of
// Open MPI 5 can end without its ranks when it gets a second signal.
func killMarkedCommand(variable, value string) []string {
	const script = `marked() { grep -lzxF -e "$entry" /proc/[0-9]*/environ | cut -d/ -f3; }
entry=$0
for second in $(seq "$1"); do [ -z "$(marked)" ] && exit; sleep 1; done
kill -s KILL $(marked)`
	return []string{"sh", "-c", script, variable + "=" + value, fmt.Sprint(int(grace.Seconds()))}
}

// Recover gives the user the earlier copies of their files, after hdf5lab was killed in a real run. It is quick where
// there is no such run, and does nothing while another hdf5lab is measuring.
func Recover(ctx context.Context, lab string, note func(string)) error {
	if len(store.UnfinishedIn(lab)) == 0 || store.Holder(lab) != "" {
		return nil
	}
	return recoverIdleLab(ctx, lab, note)
}

// RecoverAfterKill is Recover for the moment of the kill. It waits for the lab's lock, since the kernel may close the
// pipe of runIfKilled before it frees that lock.
func RecoverAfterKill(ctx context.Context, lab string, note func(string)) error {
	const pause = 50 * time.Millisecond
	patience, cancel := context.WithTimeout(ctx, store.HolderLingers+time.Second)
	defer cancel()
	for patience.Err() == nil && len(store.UnfinishedIn(lab)) > 0 && store.Holder(lab) != "" {
		time.Sleep(pause)
	}
	return Recover(ctx, lab, note)
}

// recoverIdleLab is for a lab in which no other hdf5lab measures.
func recoverIdleLab(ctx context.Context, lab string, note func(string)) (err error) {
	for _, run := range store.UnfinishedIn(lab) {
		handBack := func(p private.Pointer, dir, place string) error {
			if run.MustEnd {
				killMarked(scratchVariable, p.Scratch)
			} else if scratchName.MatchString(filepath.Base(p.Scratch)) {
				// Processes of the run may still be alive. They are the user's, and go on without making copies.
				_ = os.Remove(filepath.Join(p.Scratch, private.RealLink)) // it may be gone
			}
			return run.HandBack(p, dir, place, note)
		}
		err = errors.Join(err, recoverFrom(ctx, run.Pointer, lab, note, handBack))
	}
	return err
}

// recoverFrom hands back the copies that a pointer file leads to, and removes that file. Two commands that call it at
// once take turns.
func recoverFrom(
	ctx context.Context, file, lab string, note func(string), handBack func(p private.Pointer, dir, lab string) error,
) error {
	turn := flock.New(file, flock.SetFlag(os.O_RDWR))
	_, _ = turn.TryLockContext(ctx, 20*time.Millisecond) // without locks, handing back twice does no harm
	defer turn.Close()                                   //nolint:errcheck // it was only locked
	pointer, err := private.ReadPointer(file)
	place, placeErr := filepath.EvalSymlinks(lab)
	if placeErr == nil {
		place, placeErr = filepath.Abs(place)
	}
	if err := errors.Join(err, placeErr); err != nil {
		return host.IgnoreMissing(err)
	}
	switch dir, err := pointer.Open(place); {
	case errors.Is(err, private.ErrForeign):
		note(usertext.Sentence(err.Error()))
	case err == nil:
		if err := handBack(pointer, dir, place); err != nil {
			return err
		}
	case !errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("%w. If it is gone for good, remove %s", err, file)
	}
	return host.IgnoreMissing(os.Remove(file))
}

// CopiesNote tells the user of the earlier copies that failed runs have left in a program's directory, or returns "".
func CopiesNote(dir string) string {
	const shown = 8
	paths := private.CopiesLeft(dir)
	if len(paths) == 0 {
		return ""
	}
	list := strings.Join(paths[:min(shown, len(paths))], ", ")
	if len(paths) > shown {
		list += fmt.Sprintf(" and %d more", len(paths)-shown)
	}
	return "A run of your program did not end well, so a file may be half changed. It was not undone. What your files " +
		"were before it is in: " + list + ". Rename or remove these copies when you have looked."
}
