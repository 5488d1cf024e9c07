package patch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
)

// A localEdit changes one call of HDF5 in a compiled program. Only cures that have gained on the replay become one.
type localEdit struct {
	Edit
	// function is the call's name in C. Without a list, the edit reshapes the memory space or skips flushes.
	function string
	list     *listEdit
	// isCollective: all ranks must reach the call equally often.
	isCollective bool
	// dataset is the path of the dataset that the call opens or creates, or "".
	dataset string
}

// editsFor returns the edits for the calls of one use.
func editsFor(use *Use, f Facts) (edits []localEdit) {
	dataset := ""
	add := func(function string, list *listEdit, what, price string) {
		if use.Calls[function] > 0 {
			isCollective := f.Ranks > 1 && (list == nil && function == "H5Fflush" || list != nil && list.class == "XFER")
			edits = append(edits, localEdit{Edit{What: what, Price: price}, function, list, isCollective, dataset})
		}
	}
	for _, transfer := range []string{"H5Dread", "H5Dwrite"} {
		if f.Settings["mpi-io"] == "collective" && use.isShared && use.Seconds >= f.LeastS {
			add(transfer, collectiveTransfer(), "transfer collectively",
				"every rank must make this call equally often, or the job hangs")
		}
		if f.Settings["rewrite.same-shape"] != "" && use.hasFlatMemory {
			add(transfer, nil, "give the memory space the shape of the selection in the file", "")
		}
	}
	if f.Settings["rewrite.flush-less"] != "" && !use.hasReaders && use.Seconds >= f.LeastS {
		add("H5Fflush", nil, "make only one flush in 100", "data reach the disk later, so a crash loses more of them")
	}
	for _, d := range use.Datasets {
		dataset = d.Path
		if size := f.Settings["chunk-cache"]; size != "" && len(d.Chunk) > 0 {
			bytes, _ := units.ParseSize(size) // checked when it was set
			for _, function := range []string{"H5Dopen2", "H5Dcreate2"} {
				add(function, chunkCache(bytes), "give "+d.Path+" a chunk cache of "+units.Bytes(float64(bytes)),
					"each open dataset may hold "+units.Bytes(float64(bytes))+" of memory")
			}
		}
		const price = "a read of another shape may get slower"
		if chunk := d.Settings["chunk"]; chunk != "" {
			what := "store " + d.Path + ", and its like from this line, in chunks of " + chunk
			add("H5Dcreate2", chunked(config.Extents(chunk)), what, price)
		} else if d.Settings["layout"] != "" {
			add("H5Dcreate2", contiguous(), "store "+d.Path+" in one piece", price)
		}
	}
	return edits
}

// A compiledProgram has the user's files by their paths, and nil for one that cannot be patched.
type compiledProgram struct {
	Facts
	sources map[string]*compiledSource
}

func (p compiledProgram) source(path string) *compiledSource {
	const mostBytes = 8 << 20
	if _, isKnown := p.sources[path]; !isKnown {
		content, err := usertext.ReadBytes(path, mostBytes)
		if p.sources[path] = nil; err == nil {
			p.sources[path] = newCompiledSource(path, string(content))
		}
	}
	return p.sources[path]
}

func proposeCompiled(f Facts, canBuild bool) (all Proposals) {
	p, done := compiledProgram{f, map[string]*compiledSource{}}, map[Edit]bool{}
	var proposal Proposal
	for _, use := range f.Uses {
		for _, edit := range editsFor(use, f) {
			at := use.Stack[0]
			if s := p.source(at.File); s != nil && s.isFortran && edit.dataset != "" {
				at.Line = cmp.Or(s.lineThatNames(edit.function, edit.dataset), at.Line)
			}
			name, _ := filepath.Rel(f.Directory, at.File) // both are absolute
			edit.Where = fmt.Sprint(name, ":", at.Line)
			// A line gets one edit of each kind, and the price tells the kinds apart.
			key := Edit{Where: edit.Where, Price: edit.Price}
			if done[key] {
				continue
			}
			done[key] = true
			if err := p.apply(edit, at); err != nil {
				all.Refusals = append(all.Refusals, Refusal{edit.Where, err.Error() + "; the cure is to " + edit.What})
			} else if !canBuild {
				all.Refusals = append(all.Refusals, Refusal{edit.Where, "lab.ini has no build line, such as build = make; " +
					"with one, hdf5lab would " + edit.What})
			} else {
				proposal.Edits = append(proposal.Edits, edit.Edit)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.sources)) {
		if s := p.sources[path]; s != nil && s.changes != nil {
			name := strings.TrimPrefix(path, f.Directory+"/")
			proposal.Files = append(proposal.Files, File{Path: name, After: []byte(s.patched())})
		}
	}
	if proposal.Edits != nil {
		all.All = []Proposal{proposal}
	}
	return all
}

var (
	threaded = regexp.MustCompile(`pthread_create|std::(j?thread|async)|#\s*pragma\s+omp|(?i)!\$omp`)
	// outsideCall matches the ways in which a program waits for other processes, or starts them, or ends abruptly.
	outsideCall = regexp.MustCompile(`(?i)\b(u?sleep|nanosleep|system|popen|fork|_exit|execute_command_line|\w*swmr\w*)\b`)
)

// apply changes nothing if it returns an error, which is a clause for the user.
func (p compiledProgram) apply(edit localEdit, at Frame) error {
	s := p.source(at.File)
	info, err := os.Stat(at.File)
	resolved, _ := filepath.EvalSymlinks(at.File) // a missing file has none
	switch {
	case err != nil || s == nil || resolved != at.File || !strings.HasPrefix(at.File, p.Directory+"/"):
		return errors.New("it is no file of C, C++ or free-form Fortran in the program's directory")
	case float64(info.ModTime().UnixMicro())/1e6 > p.Started:
		return errors.New("its file has changed since the program was recorded")
	case threaded.MatchString(s.text):
		return errors.New("its file uses threads")
	case edit.function == "H5Fflush" && outsideCall.MatchString(s.code):
		return errors.New("others may look at the file between two flushes")
	}
	c := s.callAt(at.Line, s.namesOf(edit.function))
	if c == nil {
		return errors.New("the line has no call of its own to " + edit.function)
	}
	if edit.isCollective && p.dependsOnRank(at, s.code[s.lineStart(c.from):c.from]) {
		return errors.New("some ranks may make the call more often than others")
	}
	if s.isFortran {
		return s.editFortran(c, edit)
	}
	return s.editC(c, edit)
}

func (s *compiledSource) namesOf(function string) string {
	if s.isFortran {
		return "(?i:" + strings.TrimSuffix(function, "2") + "_f)"
	}
	return strings.Replace(function, "2", "2?", 1)
}

// dependsOnRank looks at the call, and at its callers in every stack.
func (p compiledProgram) dependsOnRank(at Frame, ahead string) bool {
	if p.source(at.File).dependsOnRank(at.Line, ahead) {
		return true
	}
	for _, use := range p.Uses {
		for _, caller := range use.Stack[1:] {
			if s := p.source(caller.File); use.Stack[0] == at && s != nil {
				lines := strings.Split(s.code, "\n")
				if s.dependsOnRank(caller.Line, lines[min(len(lines), caller.Line)-1]) {
					return true
				}
			}
		}
	}
	return false
}
