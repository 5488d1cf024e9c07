package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/google/renameio/v2"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/safety/privacy"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

// A lab's page is named spareLogbookName if a file of the user's is already named logbookName.
const logbookName, spareLogbookName = "logbook.html", "logbook.hdf5lab.html"

const redactHelp = "keep only figures and hdf5lab's own wording, so that the page can be shared"

const redactedNote = "It keeps figures and hdf5lab's own wording. Names, paths, commands, output, source text and " +
	"your notes are left out, or stand as NAME1, NAME2 and so on. Read it before you send it."

// isReplaceable reports that nothing of the user's is lost if a page is written to a path.
func isReplaceable(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return true // if it cannot be looked at, it cannot be written either
	}
	file, err := usertext.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return reports.IsOwnPage(file)
}

func notOurPage(path string) string {
	return path + " is not a page that hdf5lab wrote, or cannot be read, so it stays as it is"
}

// checkPage keeps a mistake such as "--html *.darshan" from overwriting a file that is not a page of ours.
func checkPage(flag, page string) error {
	if !strings.HasPrefix(strings.ToLower(filepath.Ext(page)), ".htm") {
		return usertext.Errorf("%s is %s, where the page would be written; give a name that ends in .html",
			flag, usertext.Quote(page))
	}
	if !isReplaceable(page) {
		return usertext.Errorf("%s; move it away, or give %s another name", notOurPage(page), flag)
	}
	return nil
}

// pages writes logbooks to files.
type pages struct {
	out *output
	// halfWritten gets the path of a temporary file, for the watchdog to remove.
	halfWritten *atomic.Pointer[string]
}

func (a *app) pages() pages { return pages{&a.out, &a.watchdog.halfWritten} }

// logbookPath returns where the lab's page goes, and tells the user if that is not the usual place.
func (p pages) logbookPath() (string, error) {
	usual, spare := filepath.Join(p.out.dir, logbookName), filepath.Join(p.out.dir, spareLogbookName)
	if isReplaceable(usual) {
		return usual, nil
	}
	if !isReplaceable(spare) {
		return "", fmt.Errorf("%s. The runs are stored; `%s` writes their page", notOurPage(usual),
			p.out.inLab("hdf5lab report -o NAME.html"))
	}
	p.out.warn("%s. The logbook is %s until you move that file away.", notOurPage(usual), spare)
	return spare, nil
}

// writeLogbook writes the page into the lab. It does nothing if book is nil.
func (p pages) writeLogbook(lab *phases.Lab, book *model.Logbook) error {
	if book == nil {
		return nil
	}
	_, err := p.storeLogbook(lab, book)
	return err
}

// storeLogbook writes the page and the patch into the lab. It returns the path of the page, or "" if the page could not
// be written.
func (p pages) storeLogbook(lab *phases.Lab, book *model.Logbook) (path string, err error) {
	p.unseal(lab)
	if book.Verified == nil {
		defer func() { err = errors.Join(err, p.storePatch(lab, book)) }()
	}
	path, err = p.logbookPath()
	if err == nil {
		err = p.writePage(path, book, lab.Evidence(), lab.Sharing().Quoted())
	}
	if err != nil {
		return "", err
	}
	return path, nil
}

// unseal lets other users read the lab's new runs. A failure is only a warning, since the runs are stored and their
// owner can read them.
func (p pages) unseal(lab *phases.Lab) {
	if err := lab.Sharing().Unseal(); err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		p.out.warn("some runs stay closed to other users: %s", first)
	}
}

// publish writes the logbook, and then prints the value under --json, or else the details and the overview. It prints
// them even if the page cannot be written.
func (p pages) publish(lab *phases.Lab, book *model.Logbook, details func(reports.Terminal), value any) error {
	path, err := p.storeLogbook(lab, book)
	return errors.Join(err, p.out.answer(value, func(t reports.Terminal) {
		details(t)
		t.Overview(book.Overview)
		if path != "" {
			t.Line("Logbook: %s", path)
		}
		t.Next(p.out.inLab(book.Next))
	}))
}

func (p pages) writePage(path string, book *model.Logbook, runs []model.Evidence, quoted []string) error {
	return p.writeFile(path, quoted, func(w *bufio.Writer) error { return reports.HTML(w, book, runs) })
}

// writeFile replaces a file atomically. The new file is readable only by users who can read all the quoted files.
func (p pages) writeFile(path string, quoted []string, write func(*bufio.Writer) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot write %s: %w", path, err)
		}
	}()
	dir := filepath.Dir(path)
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // after a failure, that failure is the one to report
	p.halfWritten.Store(new(file.Name()))
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := privacy.ReadersOf(dir, quoted...).Limit(file.Name(), info.Mode()); err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	if err := errors.Join(write(buffered), buffered.Flush()); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
