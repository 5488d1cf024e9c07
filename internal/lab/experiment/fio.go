package experiment

import (
	"fmt"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/tools"
)

// Fio asks for runs of fio with the baseline's number of nodes, a writer for each of its ranks, its cache policy, and
// about its bytes.
func (p Probes) Fio() evidence.Want {
	// fio times in milliseconds, so less than this on a node would be mostly rounding.
	const leastBytes = 64 << 20
	c, nodes := p.setup.Baseline, p.setup.Nodes()
	writers := min((c.Ranks()+nodes-1)/nodes, p.setup.Cores())
	bytesEach := int64(leastBytes)
	if subject.IsModel(p.setup.Subject) {
		bytesEach = max(c.Benchmark().PayloadBytes()/c.Ranks(), leastBytes/writers)
	}
	bytesEach = max(1, bytesEach/tools.FioBlockBytes) * tools.FioBlockBytes
	params := map[string]string{"writers": fmt.Sprint(nodes * writers), "bytes": fmt.Sprint(bytesEach)}
	argv := []string{p.setup.Tool("fio"), "--output-format=json", tools.FioJobFile}
	trial := store.Trial{
		Purpose: store.Purpose{Kind: evidence.FioKind, Params: params},
		Label:   "fio", Case: p.setup.Reduced("scratch", "sync", "cold-read"),
		Inputs:    map[string]string{tools.FioJobFile: tools.FioJob(writers, bytesEach, c.Sync, c.ColdRead)},
		Commands:  []store.Command{{Name: "fio", Argv: argv}},
		DiskBytes: float64(nodes * writers * bytesEach),
	}
	if nodes > 1 || p.setup.Site.Job.Nodes > 0 {
		params["nodes"] = fmt.Sprint(nodes)
		trial.Case, _ = trial.Case.Like(c, "launcher").With("ranks-per-node", "1")
		trial.Commands, trial.Keep = p.fioOnNodes(nodes), []string{evidence.FioNodeReports}
	}
	return evidence.NewWant(trial, int(c.Repeats))
}

// fioOnNodes has a launch for each pass, so that no node reads while another writes.
func (p Probes) fioOnNodes(nodes int64) (commands []store.Command) {
	// A launcher binds its one rank on a node to one core, and all of fio's jobs would inherit that.
	const unbind = `taskset -pc "0-$(($(getconf _NPROCESSORS_CONF) - 1))" $$ >/dev/null || exit; `
	const onEachNode = unbind + `FIO_NODE=$(uname -n); export FIO_NODE; ` +
		`exec "$@" --output="report.$0.$FIO_NODE.$$" ` + tools.FioJobFile
	for pass, sections := range tools.FioPasses(p.setup.Baseline.ColdRead) {
		argv := []string{"sh", "-c", onEachNode, fmt.Sprint(pass), p.setup.Tool("fio"), "--output-format=json"}
		for _, section := range sections {
			argv = append(argv, "--section="+section)
		}
		if sections != nil {
			commands = append(commands, store.Command{Name: "fio-" + sections[0], Ranks: nodes, Argv: argv})
		}
	}
	// Two ranks on one node would share their files, and the rate would count the same bytes twice.
	collect := fmt.Sprintf(`test "$(ls fio*.0 | wc -l)" -eq %d || `+
		`{ echo "the launcher did not put one fio on each of %[1]d nodes" >&2; exit 1; }; cat report.0.* report.2.* > %s`,
		nodes, evidence.FioNodeReports)
	return append(commands, store.Command{Name: "collect", Argv: []string{"sh", "-c", collect}})
}
