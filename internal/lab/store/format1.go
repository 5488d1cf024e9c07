package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/safety/private"
)

// This file converts the runs of format 1 as they are loaded, so that no other code knows of that format. Nothing is
// written back. Both releases that wrote it put a user's files back after each run. The first of them also lacked some
// marks and digests.

// convertFormat1 takes all runs of a lab, oldest first.
func convertFormat1(runs []*Run) {
	here, _ := os.Hostname() // a host with no name has made no run
	repeats := repeatCounts{}
	for _, r := range runs {
		if r.Format != 1 {
			continue
		}
		r.OtherInputs = []string{"program.sh"} // it has started the program
		repeats.markAgain(r)
		if r.Kind == "program" && r.Guard == "" && r.Series.Role == "" && r.Status == OK {
			r.Guard = Undone
		}
		// The digest of all files together can be made again only on the host that has the executable.
		program, isProgram := &r.Site.Program, r.Case.Command != "" && r.Case.Trace == ""
		if isProgram && program.Digest != "" && program.Files == nil && r.Site.Host == here {
			program.Files = map[string]string{AllFiles: program.Digest}
		}
	}
}

// repeatCounts has, by the key of a trial, the good runs that each site has made of it since it was started over.
type repeatCounts map[string][]*repeatCount

type repeatCount struct {
	site Site
	good int64
}

// markAgain sets the mark that the first release did not store. Only --again timed a case more often than its own
// repeats asked for.
func (counts repeatCounts) markAgain(r *Run) {
	isTimed := r.Status == OK && (r.Kind == "benchmark" && len(r.Files("result.json*")) > 0 ||
		r.Kind == "program" && r.Site.Program.Files == nil)
	if !isTimed || r.Series.Role != "" {
		return
	}
	key := Key(r.Purpose, r.Case)
	i := slices.IndexFunc(counts[key], func(c *repeatCount) bool { return c.site.Comparable(r.Site) })
	if i < 0 {
		i, counts[key] = len(counts[key]), append(counts[key], &repeatCount{site: r.Site})
	}
	count := counts[key][i]
	if r.Again = r.Again || count.good >= r.Case.Repeats; r.Again {
		count.good = 0
	}
	count.good++
}

// undoneState is the State of a run whose files were put back.
func undoneState(r *Run) (private.Report, private.Earlier) {
	data, _ := r.Read(private.ReportFile) // the first release kept none
	return private.OfOldRun(data)
}

// unfinishedOfFormat1 is a run that was killed before it had put the files back. Its processes still move them.
func unfinishedOfFormat1(lab string) Unfinished {
	handBack := func(p private.Pointer, dir, place string, note func(string)) error {
		restored, err := p.HandBackOriginals(dir, place)
		if len(restored) > 0 {
			note("An earlier release of hdf5lab was killed in a run. These files have their names back: " +
				strings.Join(restored, ", ") + ".")
		}
		return err
	}
	return Unfinished{Pointer: filepath.Join(lab, DirName, private.OldPointer), MustEnd: true, HandBack: handBack}
}
