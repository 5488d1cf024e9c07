package subject

import "hdf5lab/internal/lab/evidence"

// Names returns the hosts that the ranks of any run reported, and the datasets that they used.
func Names(r *evidence.Run) (hosts, datasets []string) {
	if full, err := BenchmarkResult(r); err == nil {
		hosts = benchmarkHosts(full)
	}
	if seen, _ := Seen(r); seen != nil { // a report that cannot be read is not shown either
		hosts = append(hosts, programHosts(seen)...)
		for _, d := range seen.Datasets {
			datasets = append(datasets, d.Name)
		}
	}
	return hosts, datasets
}

// InputsOf names the files that may have told a subject what to do in a run, and that a reader of it wants to see.
func InputsOf(r *evidence.Run) []string {
	return append([]string{caseFile, programScript}, r.OtherInputs...)
}

// Software has the releases of the packages that a recorded run has used, by their names. It may be nil.
func Software(r *evidence.Run) map[string]string {
	if seen, _ := Seen(r); seen != nil { // a report that cannot be read names none
		return seen.Software
	}
	return nil
}
