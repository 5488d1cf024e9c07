package evidence

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/store"
)

// Nodes is the number of nodes that the run was placed on. A program may use HDF5 on only some of them.
func (r *Run) Nodes() int64 {
	if seen := int64(r.Metrics[NodeCount]); seen > 0 && int64(r.Metrics[RankCount]) == r.Case.Ranks() {
		return seen
	}
	return r.Case.NodesOf(r.Case.Ranks(), r.Site.Job.Nodes)
}

// Crowding says that ranks had to share cores, or returns "".
func (r *Run) Crowding() string {
	cores := r.Site.Cores * r.Nodes()
	if r.Case.Ranks() <= cores {
		return ""
	}
	return fmt.Sprintf("Oversubscribed: %d ranks shared %s, so the times include waiting for a processor.",
		r.Case.Ranks(), units.Plural(cores, "core"))
}

// Machine words a site's host and size.
func Machine(site store.Site) string {
	size := units.Plural(site.Cores, "core")
	if site.Job.Nodes > 0 {
		size = units.Plural(site.Job.Nodes, "node") + " of " + size
	}
	return site.Host + " with " + size
}

// NodeNames lists the nodes of a job.
func NodeNames(job store.Job) string {
	return joinKinds(job, ",", func(kind store.NodeKind) string { return kind.Names })
}

// Hardware words the kinds of node that a job has.
func Hardware(job store.Job) string {
	return joinKinds(job, " and ", func(kind store.NodeKind) string {
		return kind.CPU + " with " + units.Bytes(kind.MemoryBytes)
	})
}

func joinKinds(job store.Job, separator string, word func(store.NodeKind) string) string {
	var words []string
	for _, kind := range job.Kinds {
		words = append(words, word(kind))
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), separator)
}
