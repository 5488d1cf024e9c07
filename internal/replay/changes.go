package replay

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"hdf5lab/internal/stored"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/transform"
)

// Changes are what a replay does otherwise than its program, besides the knobs.
type Changes struct {
	// Settings words all that changes the time of the same calls.
	Settings string
	// Rewrites has the value of each by its name, and Inputs a layout by a pattern of datasets.
	Rewrites, Inputs map[string]string
	HasNccopy        bool
	// Examine reads the structure of an input or of its copy. Digest is the program that hashes their values.
	Examine func(path string) (stored.File, error)
	Digest  string
	// PartS, if above 0, cuts a trace that takes much longer down to about that.
	PartS float64
}

func (c Changes) examine(path string) (stored.File, error) {
	if c.Examine == nil {
		return stored.File{}, errors.New("nothing can examine it")
	}
	return c.Examine(path)
}

// rewritten writes the trace of the changed program below a directory, and returns its plan. idle names the rewrites
// that found nothing to change.
func (p *Plan) rewritten(scratch string, values map[string]string) (changed *Plan, idle []string, err error) {
	t := p.Trace
	for _, r := range transform.All {
		if values[r.Name] == "" {
			continue
		}
		with := transform.Options{HugePages: p.Recorded.Wrapper != "", NetCDF: p.Recorded.UsesNetCDF()}
		with.Amount, _ = strconv.ParseInt(values[r.Name], 10, 64) // a switch has none
		var same bool
		if t, same, err = Rewrite(t, filepath.Join(scratch, "rewrite-"+r.Name), r, with); err != nil {
			return nil, nil, err
		} else if same {
			idle = append(idle, "rewrite."+r.Name)
		}
	}
	if t == p.Trace {
		return p, nil, nil
	}
	if changed, err = Make(t.Dir); err != nil {
		return nil, nil, err
	}
	for path, f := range changed.files {
		if known := p.files[path]; known != nil {
			f.source, f.isEarlierCopy = known.source, known.isEarlierCopy
		}
	}
	return changed, idle, nil
}

// Rewrite makes a new trace in a directory. same reports that it has the calls of the old one.
func Rewrite(t *trace.Trace, dir string, r transform.Rewrite, with transform.Options) (_ *trace.Trace, same bool,
	err error) {
	// The rewrites take a function's arguments to be those of its name, which a made-up trace need not have.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("rewrite.%s cannot follow the calls of %s (%v); record it again", r.Name, t.Dir, fault)
		}
	}()
	if err := errors.Join(os.Mkdir(dir, 0o777), t.Write(dir)); err != nil {
		return nil, false, err
	}
	var all []trace.Steps
	for _, p := range t.Processes {
		all = append(all, p.Steps(func(failure error) { err = cmp.Or(err, failure) }))
	}
	same = true
	for i, steps := range r.Apply(all, with) {
		old, before, after := t.Processes[i], fnv.New64a(), fnv.New64a()
		facts, readErr := old.Read(trace.Visitor{})
		all[i](func(s trace.Step) { _, _ = before.Write(signOf(s)) })
		own := trace.Process{Stem: filepath.Join(dir, filepath.Base(old.Stem)), Rank: old.Rank, Packed: old.Packed}
		writeErr := own.Write(facts, func(visit func(trace.Step)) {
			steps(func(s trace.Step) {
				_, _ = after.Write(signOf(s)) // a hash takes everything
				visit(s)
			})
		})
		sample, _ := filepath.Abs(old.Stem + trace.SampleEnding) // the trace has been read
		if err = errors.Join(err, readErr, writeErr); old.Packed == nil {
			err = errors.Join(err, os.Symlink(sample, own.Stem+trace.SampleEnding))
		}
		same = same && slices.Equal(before.Sum(nil), after.Sum(nil))
	}
	changed, openErr := trace.Open(dir)
	return changed, same, cmp.Or(err, openErr)
}

// signOf leaves the handles out, which a rewrite may number anew.
func signOf(s trace.Step) []byte {
	sign := []byte(s.Name)
	for _, a := range s.Arguments {
		if a.Letter == 'S' || a.Letter == 'd' || a.Letter == 't' {
			sign = fmt.Append(sign, a.Fields)
		}
	}
	return sign
}
