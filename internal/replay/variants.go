package replay

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"hdf5lab/internal/profile"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
	"hdf5lab/internal/trace/transform"
)

// A variant is a trace as it is replayed: whole or as a slice, and after some rewrites. It is made once for all the
// replays of a command.
type variant struct {
	changedPlan
	// unchanged is the variant without the rewrites.
	unchanged *variant
	calls     string
	offsets   []int64
	// applicable is set for a slice without rewrites.
	applicable []Applicable
	// onOthers has this variant for other HDF5 libraries, by Changes.Library. lostProperties is set in those variants.
	onOthers       map[string]*variant
	lostProperties []Reason
}

// Applicable is a rewrite that would change some of a program's lines, with their share of the time in HDF5.
type Applicable struct {
	Name  string  `json:"name"`
	Share float64 `json:"share"`
}

func (p *Plan) variantOf(lasting string, size transform.SliceSize, rewrites map[string]string) (v *variant, err error) {
	dir := filepath.Join(lasting, fmt.Sprintf("trace-%.8x", sha256.Sum256(fmt.Append(nil, size, len(rewrites), rewrites))))
	if known := p.variants[dir]; known != nil && isRegular(known.calls) {
		return known, nil
	}
	if err := cmp.Or(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return nil, err
	}
	v = &variant{changedPlan: changedPlan{Plan: p}, calls: filepath.Join(dir, CallsFile)}
	if v.unchanged = v; len(rewrites) > 0 {
		if v.unchanged, err = p.variantOf(lasting, size, nil); err == nil {
			v.changedPlan, err = v.unchanged.rewritten(dir, rewrites)
		}
	} else if size != (transform.SliceSize{}) {
		err = v.cut(dir, size)
	}
	if err != nil {
		return nil, err
	}
	if v.offsets, err = v.writeCalls(v.calls, nil); err != nil {
		return nil, err
	}
	if p.variants == nil {
		p.variants = map[string]*variant{}
	}
	p.variants[dir] = v
	return v, nil
}

// on returns the variant that replays on changes.Library.
func (v *variant) on(changes Changes) (*variant, error) {
	if known := v.onOthers[changes.Library]; known != nil {
		return known, nil
	}
	t, err := v.translationTo(changes.Library, changes.DescribeLists)
	if err != nil {
		return nil, err
	}
	other, plan := *v, *v.Plan
	other.Plan, other.calls, plan.software = &plan, fmt.Sprint(v.calls, "-", len(v.onOthers)), t.softwareOf(v.software)
	if other.offsets, err = v.writeCalls(other.calls, t); err != nil {
		return nil, err
	}
	for _, name := range t.lost {
		other.lostProperties = append(other.lostProperties, Reason{Code: PropertyLost, Detail: name})
	}
	if v.onOthers == nil {
		v.onOthers = map[string]*variant{}
	}
	v.onOthers[changes.Library] = &other
	return &other, nil
}

// cut makes the variant a slice of its plan, and finds the rewrites that apply.
func (v *variant) cut(dir string, size transform.SliceSize) (err error) {
	whole := v.Plan
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("no slice can be made of the calls of %s (%v); record it again", whole.Trace.Dir, fault)
		}
	}()
	t, err := transformed(whole.Trace, filepath.Join(dir, "slice"), func(all []trace.Events) []trace.Events {
		return transform.Slice(all, size)
	})
	if err == nil && t != whole.Trace {
		v.Plan, err = whole.derive(t)
	}
	if err == nil {
		v.applicable = applicableTo(v.Trace, whole)
	}
	return err
}

// applicableTo tries every rewrite on a few rounds of a trace, in memory.
func applicableTo(t *trace.Trace, whole *Plan) (found []Applicable) {
	fewRounds := transform.SliceSize{NS: 1 << 60, Calls: 3000}
	var all []trace.Events
	for _, p := range t.Processes {
		all = append(all, p.Events(func(error) {})) // it has been read before
	}
	if few := transform.Slice(all, fewRounds); few != nil {
		all = few
	}
	for i, in := range all {
		var events []trace.Event
		in(func(e trace.Event) { events = append(events, e) })
		all[i] = func(visit func(trace.Event)) {
			for _, e := range events {
				visit(e)
			}
		}
	}
	lines, with := source.LinesOf(whole.Trace), whole.options()
	for _, r := range transform.All {
		with.Amount = r.UsualAmount()
		var comparer transform.Comparer
		for i, events := range r.Apply(all, with) {
			comparer.Before(all[i])(func(trace.Event) {})
			comparer.After(events)(func(trace.Event) {})
		}
		if share := shareOf(comparer.Changed(), lines, whole.Recorded.Sites); share > 0 {
			found = append(found, Applicable{r.Name, share})
		}
	}
	return found
}

func shareOf(changed []transform.ChangedSite, lines *source.Lines, sites []profile.Site) float64 {
	var places []string
	for _, site := range changed {
		places = append(places, cmp.Or(lines.Place(site.Site, source.Call{Activity: site.Activity}), profile.Nowhere))
	}
	var ns, total float64
	for _, site := range sites {
		if total += site.NS; slices.Contains(places, site.Place) {
			ns += site.NS
		}
	}
	return ns / max(1, total)
}
