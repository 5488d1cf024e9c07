package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
)

// The names in a replay's scratch directory.
const (
	// PlanFile is for the replayer. Its words each end with a zero byte:
	//
	//	library PATH VERSION NEEDS-MPI
	//	filter ID PATH          one that the program has registered in the library before it
	//	python PATH             what such a filter may need
	//	mpi PATH
	//	process RANK USES-MPI HAS-THREADS WORKERS-BESIDE-IT OFFSET-IN-CALLS
	//	samples PATH
	//	file RECORDED-PATH PATH KIND
	PlanFile = "plan"
	// CallsFile has the calls of all processes.
	CallsFile = "calls"
	// CopyScript copies the inputs that are written to. FilesDir has all files of the replay.
	CopyScript, FilesDir = "copy.sh", "files"
	// ExpectedFile is kept with the run.
	ExpectedFile = "recorded.json"
	// HeldBackFile says why a repacked copy was not made, or must not be advised. It is kept too, if there is one.
	HeldBackFile = "held-back.txt"
)

// placeOf returns a file's path in the replay. It keeps the file's name, and is below FilesDir whatever the trace says.
func (p *Plan) placeOf(path string) string {
	path = filepath.Clean("/" + path)
	if inside, err := filepath.Rel(p.Trace.Directory, path); err == nil && filepath.IsLocal(inside) && inside != "." {
		return filepath.Join(FilesDir, inside)
	}
	return filepath.Join(FilesDir, "elsewhere", path)
}

// Write prepares a scratch directory. Files that many runs share go into the directory lasting.
func (p *Plan) Write(scratch, lasting string, changes Changes) error {
	changed, err := p.variantOf(lasting, changes.Slice, changes.Rewrites)
	if err != nil {
		return err
	}
	expected := p.expected(scratch, changes.Settings, changed.unchanged.Recorded)
	if changes.Library != "" {
		if changed, err = changed.on(changes); err != nil {
			return err
		}
	}
	expected.Applicable, expected.Doubts = changed.applicable, append(expected.Doubts, changed.lostProperties...)
	var heldBack error
	expected.Repackings, expected.Idle, heldBack = p.repackings(changes)
	expected.Idle, expected.Work = append(expected.Idle, changed.idle...), workOf(changed.Recorded)
	expected.ChangedPlaces = changed.places
	copies := copiesIn(lasting, expected.Repackings)
	if heldBack == nil {
		heldBack = copies.makeRoom()
	}
	var repacking string
	if heldBack != nil {
		repacking = giveUp(heldBack.Error()) + "\n"
	} else if len(copies.all) > 0 {
		repacking = copies.script(changes.Digest, p.software.mainLibrary(), limitsFor(scratch, expected.RunS))
	}
	return changed.write(scratch, repacking, copies.places(), expected)
}

// write writes the replay's files into scratch. repacking is the start of CopyScript, which repacks the inputs. copies
// has the path of each input's repacked copy.
func (v *variant) write(scratch, repacking string, copies map[string]string, expected Expected) error {
	var plan planText
	v.software.listIn(&plan)
	for i, workers := range v.concurrentWorkers() {
		own := v.processes[i]
		plan.add("process", own.Rank, own.usesMPI, own.hasThreads, workers, v.offsets[i])
	}
	for _, path := range v.samples.files {
		plan.add("samples", path)
	}
	copying, err := v.placeFiles(scratch, copies, &plan)
	data, _ := json.Marshal(expected) // its numbers are finite
	return errors.Join(err, os.Symlink(v.calls, filepath.Join(scratch, CallsFile)),
		os.WriteFile(filepath.Join(scratch, PlanFile), plan, 0o666),
		os.WriteFile(filepath.Join(scratch, CopyScript), []byte(repacking+copying), 0o666),
		os.WriteFile(filepath.Join(scratch, ExpectedFile), data, 0o666))
}

// planText is the content of PlanFile.
type planText []byte

func (text *planText) add(words ...any) {
	for _, word := range words {
		*text = append(*text, strings.ReplaceAll(fmt.Sprint(word), "\x00", "")+"\x00"...)
	}
}

// placeFiles makes the directories of the outputs, and returns the commands that copy the inputs which are written to.
func (p *Plan) placeFiles(scratch string, copies map[string]string, plan *planText) (string, error) {
	var script strings.Builder
	err := os.Mkdir(filepath.Join(scratch, FilesDir), 0o777)
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		f, place := p.files[path], p.placeOf(path)
		kind := f.kind
		switch {
		case copies[f.source] != "":
			place, kind = copies[f.source], RepackedInput
		case f.kind == InputFile:
			place = f.source
		case len(f.uses) > 0:
			err = errors.Join(err, os.MkdirAll(filepath.Join(scratch, filepath.Dir(place)), 0o777))
		}
		if f.kind == CopiedInput {
			fmt.Fprintf(&script, "cp -L --reflink=auto -- %s && chmod u+w %s && sync %[2]s || exit\n",
				usertext.ShellLine(f.source, place), usertext.ShellLine(place))
		}
		plan.add("file", path, place, int(kind))
	}
	return script.String(), err
}
