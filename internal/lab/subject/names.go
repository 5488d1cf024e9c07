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

// InputFiles are the files that tell a subject what to do, and that a reader of its run wants to see.
var InputFiles = []string{caseFile, programScript, "program.sh"} // the last is of older runs
