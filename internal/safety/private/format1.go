package private

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Earlier releases put a user's HDF5 files back after each run. This file reads what those releases have stored.

// OldPointer is the file, among a lab's runs, that such a release has left if it was killed in a run.
const OldPointer = ".guard"

// HandBackOriginals gives the user the originals in the directory of such a run: under their own names where those are
// free, and otherwise beside them. The directory has a link KEY.old to the place of each KEY.saved, or of the file that
// a link KEY.hidden names.
func (p Pointer) HandBackOriginals(dir, lab string) (restored []string, err error) {
	unreachable := checkReachable(dir)
	all, err := readNotes(dir)
	err = cmp.Or(unreachable, err, checkReachable(dir))
	hidden := map[string]string{}
	for _, n := range all["hidden"] {
		hidden[n.key] = rebased(n.text, p.Lab, lab)
	}
	for _, n := range all["old"] {
		path, original := rebased(n.text, p.Lab, lab), filepath.Join(dir, n.key+".saved")
		if hidden[n.key] != "" {
			original = hidden[n.key]
		}
		switch {
		case !exists(original) || isUnchanged(original, path):
		case !exists(path) && isDirectory(filepath.Dir(path)):
			restored, err = append(restored, path), errors.Join(err, move(original, path))
		default:
			err = errors.Join(err, placeBeside(original, path, lab))
		}
	}
	if err != nil {
		return restored, fmt.Errorf("not all originals of an unfinished run could be handed back: %w. The rest are safe "+
			"in %s; mend the cause, and any hdf5lab command in this lab tries again", err, dir)
	}
	return restored, os.RemoveAll(dir)
}

// OfOldRun converts the ReportFile of such a run, which may be empty. After the run, all files were put back except the
// new files that it left. So the earlier state only has to mark those as missing.
func OfOldRun(reportFile []byte) (Report, Earlier) {
	var stored struct {
		Report
		Left []File `json:"left"`
	}
	_ = json.Unmarshal(reportFile, &stored) // the first release kept none
	stored.Unseen = []Fact{{Kind: NotWatched}}
	earlier := Earlier{Directory: stored.Directory}
	for _, file := range stored.Left {
		if now, _ := describe(file.Path); now == file {
			earlier.Entries = append(earlier.Entries, Entry{Path: file.Path, Was: Missing})
		}
	}
	return stored.Report, earlier
}
