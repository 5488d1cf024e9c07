package store

import (
	"os"
	"path/filepath"
	"slices"

	"hdf5lab/internal/safety/private"
)

// This file is about the user's own files, as real runs of their program have found and left them.

// State returns the report of a run that later runs start from, and the state that the files had before it.
func (r *Run) State() (report private.Report, earlier private.Earlier, err error) {
	if r.Guard == Undone {
		report, earlier = undoneState(r)
		return report, earlier, nil
	}
	if earlier, err = private.ReadEarlier(r.Dir); err != nil {
		return report, earlier, err
	}
	return r.Report(), earlier, nil
}

// Report is what a run has done to files. It is empty for a run that was not watched.
func (r *Run) Report() private.Report {
	data, _ := r.Read(private.ReportFile) // no file gives the empty report
	return private.ParseReport(data)
}

// An Unfinished run is a real one whose hdf5lab was killed, or is still at work.
type Unfinished struct {
	// Pointer is the file that leads to the earlier state of the user's files.
	Pointer string
	// MustEnd: the run's processes have to be ended before the earlier state is handed back.
	MustEnd bool
	// HandBack is given what the pointer says, the directory that it leads to, and where the lab is now.
	HandBack func(p private.Pointer, dir, lab string, note func(string)) error
}

// UnfinishedIn is quick, since every command asks.
func UnfinishedIn(lab string) []Unfinished {
	handBack := func(p private.Pointer, dir, place string, _ func(string)) error {
		return private.HandBackMoved(dir, p, place)
	}
	all := []Unfinished{{Pointer: filepath.Join(lab, private.PointerFile), HandBack: handBack}, unfinishedOfFormat1(lab)}
	return slices.DeleteFunc(all, func(u Unfinished) bool {
		_, err := os.Lstat(u.Pointer)
		return err != nil
	})
}
