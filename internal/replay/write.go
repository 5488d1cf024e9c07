package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/trace"
)

// The names in a replay's scratch directory.
const (
	// PlanFile is for the replayer. Its words each end with a zero byte:
	//
	//	library PATH VERSION
	//	process STEM RANK USES-MPI WORKERS-BESIDE-IT PACKED-ID PACKED-PARTS LIVE-OFFSET
	//	sample STEM KEY OFFSET SIZE
	//	file RECORDED-PATH PATH KIND
	//	turn PROCESS CALL OTHER-PROCESS ITS-CALL
	//	limit KEY TRANSFERS
	PlanFile = "plan"
	// CopyScript copies the inputs that are written to. FilesDir has all files of the replay.
	CopyScript, FilesDir = "copy.sh", "files"
	// ExpectedFile is kept with the run.
	ExpectedFile = "recorded.json"
	// HeldBackFile says why a repacked copy was not made, or must not be advised. It is kept too, if there is one.
	HeldBackFile = "held-back.txt"
)

// placeOf keeps a file's own name, below FilesDir whatever the trace says.
func (p *Plan) placeOf(path string) string {
	path = filepath.Clean("/" + path)
	if inside, err := filepath.Rel(p.Trace.Directory, path); err == nil && filepath.IsLocal(inside) && inside != "." {
		return filepath.Join(FilesDir, inside)
	}
	return filepath.Join(FilesDir, "elsewhere", path)
}

// Write prepares a scratch directory. Copies of inputs that serve many runs go into the directory lasting.
func (p *Plan) Write(scratch, lasting string, changes Changes) error {
	expected := p.expected(scratch, changes.Settings)
	changed, idleRewrites, err := p.rewritten(scratch, changes.Rewrites)
	if err != nil {
		return err
	}
	var heldBack error
	expected.Repackings, expected.Idle, heldBack = p.repackings(changes)
	expected.Idle, expected.Work = append(expected.Idle, idleRewrites...), workOf(changed.Recorded)
	copies := copiesIn(lasting, expected.Repackings)
	if heldBack == nil {
		heldBack = copies.makeRoom()
	}
	var repacking string
	if heldBack != nil {
		repacking = giveUp(heldBack.Error()) + "\n"
	} else if len(copies.all) > 0 {
		repacking = copies.script(changes.Digest, p.library(), limitsFor(scratch, expected.RunS))
	}
	return changed.write(scratch, repacking, copies.places(), expected, changes.PartS)
}

// write starts the script with the lines that repack the inputs. copies has the copy of each.
func (p *Plan) write(scratch, repacking string, copies map[string]string, expected Expected, partS float64) error {
	var plan, script strings.Builder
	script.WriteString(repacking)
	put := func(words ...any) {
		for _, word := range words {
			plan.WriteString(strings.ReplaceAll(fmt.Sprint(word), "\x00", "") + "\x00")
		}
	}
	put("library", p.library(), p.leader().HDF5)
	for i, beside := range p.besideEach() {
		own, usesMPI := p.processes[i], 0
		if own.usesMPI {
			usesMPI = 1
		}
		stem, _ := filepath.Abs(own.Stem) // it has been read
		packed := cmp.Or(own.Packed, new(trace.Packed))
		put("process", stem, own.Rank, usesMPI, beside, packed.ID, len(packed.Parts), packed.LiveAt)
	}
	for key, s := range p.samples {
		stem, _ := filepath.Abs(s.stem) // as above
		put("sample", stem, key, s.offset, s.size)
	}
	err := os.Mkdir(filepath.Join(scratch, FilesDir), 0o777)
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		f, place := p.files[path], p.placeOf(path)
		kind := f.kind
		switch {
		case copies[f.source] != "":
			place, kind = copies[f.source], repacked
		case f.kind == input:
			place = f.source
		case len(f.uses) > 0:
			err = errors.Join(err, os.MkdirAll(filepath.Join(scratch, filepath.Dir(place)), 0o777))
		}
		if f.kind == copied {
			fmt.Fprintf(&script, "cp -L --reflink=auto -- %s && chmod u+w %s && sync %[2]s || exit\n",
				usertext.ShellLine(f.source, place), usertext.ShellLine(place))
		}
		put("file", path, place, int(kind))
	}
	slices.SortFunc(p.turns, func(a, b turn) int {
		return cmp.Or(cmp.Compare(a.process, b.process),
			cmp.Compare(a.index, b.index))
	})
	for _, t := range p.turns {
		put("turn", t.process, t.index, t.other, t.awaited)
	}
	var limits map[uint64]int64
	limits, expected.Share = p.part(partS)
	for key, most := range limits {
		put("limit", key, most)
	}
	data, _ := json.Marshal(expected) // its numbers are finite
	return errors.Join(err, os.WriteFile(filepath.Join(scratch, PlanFile), []byte(plan.String()), 0o666),
		os.WriteFile(filepath.Join(scratch, CopyScript), []byte(script.String()), 0o666),
		os.WriteFile(filepath.Join(scratch, ExpectedFile), data, 0o666))
}

// part keeps the first transfers of every kind of dataset in each direction, and all other calls. So each phase of the
// program is in it. The limits are the same for all ranks, so that collective transfers still match. share is the part
// of the recorded time that is left.
func (p *Plan) part(seconds float64) (limits map[uint64]int64, share float64) {
	const leastTransfers = 10
	slowest := p.Recorded.Slowest()
	if seconds <= 0 || slowest.TotalS() <= 2*seconds {
		return nil, 1
	}
	limits = map[uint64]int64{}
	for _, own := range p.processes {
		for key, t := range own.transfers {
			limits[key] = max(limits[key], min(t.count, leastTransfers),
				int64(math.Ceil(float64(t.count)*seconds/slowest.TotalS())))
		}
	}
	var all, left float64
	for _, own := range p.processes {
		for key, t := range own.transfers {
			all += t.ns
			left += t.ns * min(1, float64(limits[key])/float64(t.count))
		}
	}
	if all == 0 {
		return nil, 1
	}
	transfersS := slowest.Seconds[profile.Writing] + slowest.Seconds[profile.Reading] + slowest.Seconds[profile.Selecting]
	return limits, 1 - transfersS*(1-left/all)/slowest.TotalS()
}
