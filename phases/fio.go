package phases

import (
	"cmp"
	"errors"
	"fmt"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/units"
)

const fioKind, fioReports = "fio", "nodes.json"

func newFio(definition) (block, error) {
	return measuring{title: "The ceiling, by fio", needs: []string{"fio"}, wants: func(v *view) []want { return []want{v.fioWant()} }, show: showFio}, nil
}

// fioWant has as many nodes and writers as the baseline has nodes and ranks, and about as many bytes.
func (v *view) fioWant() want {
	// fio times in milliseconds, so less than this on a node would be mostly rounding.
	const leastBytes = 64 << 20
	c, nodes := v.baseline, v.nodes(v.baseline)
	writers := min((c.Ranks()+nodes-1)/nodes, v.cores())
	perRank := c.PayloadBytes() / c.Ranks()
	if c.Command != "" {
		perRank = leastBytes // its own bytes are not known beforehand
	}
	bytesEach := max(1, max(perRank, leastBytes/writers)/tools.FioBlockBytes) * tools.FioBlockBytes
	trial := record.Trial{
		Purpose: record.Purpose{Kind: fioKind, Params: map[string]string{"writers": fmt.Sprint(nodes * writers), "bytes": fmt.Sprint(bytesEach)}},
		Label:   "fio", Case: v.reduced("scratch", "sync", "cold-read"), Inputs: map[string]string{"job.fio": tools.FioJob(writers, bytesEach, c.Sync, c.ColdRead)},
		Commands:  []record.Command{{Name: "fio", Argv: []string{v.program("fio"), "--output-format=json", "job.fio"}}},
		DiskBytes: float64(nodes * writers * bytesEach),
	}
	if nodes > 1 || v.site.Job.Nodes > 0 {
		trial.Case, _ = trial.Case.Like(c, "launcher").With("ranks-per-node", "1")
		trial.Params["nodes"], trial.Commands, trial.Keep = fmt.Sprint(nodes), v.fioOnNodes(nodes), []string{fioReports}
	}
	return want{trial, int(c.Repeats)}
}

// fioOnNodes has a launch for each pass, so that no node reads while another writes.
func (v *view) fioOnNodes(nodes int64) (commands []record.Command) {
	const onEachNode = `FIO_NODE=$(uname -n); export FIO_NODE; exec "$@" --output="report.$0.$FIO_NODE.$$" job.fio`
	for pass, sections := range tools.FioPasses(v.baseline.ColdRead) {
		argv := []string{"sh", "-c", onEachNode, fmt.Sprint(pass), v.program("fio"), "--output-format=json"}
		for _, section := range sections {
			argv = append(argv, "--section="+section)
		}
		if sections != nil {
			commands = append(commands, record.Command{Name: "fio-" + sections[0], Ranks: nodes, Argv: argv})
		}
	}
	// Two ranks on one node would share their files, and the rate would count the same bytes twice.
	collect := fmt.Sprintf(`test "$(ls fio*.0 | wc -l)" -eq %d || { echo "the launcher did not put one fio on each of %[1]d nodes" >&2; exit 1; }; cat report.0.* report.2.* > %s`, nodes, fioReports)
	return append(commands, record.Command{Name: "collect", Argv: []string{"sh", "-c", collect}})
}

func readFio(r *run) error {
	output, err := r.Read(cmp.Or(only(r.Params["nodes"] != "", fioReports), "fio.out"))
	if err != nil {
		return err
	}
	m, err := tools.ParseFio(output)
	if err == nil && (m.Write == nil || m.Read == nil) {
		err = errors.New("fio reported a rate of zero")
	}
	r.setTransfers(m)
	return err
}

func showFio(v *view, samples []sample, b *outcome.Block) {
	s := samples[0]
	b.Summary = fmt.Sprintf("The storage writes %s and reads %s (%s).", units.Rate(s.rate(writing).Median), units.Rate(s.rate(reading).Median), s.newest().policy)
	chart := dotChart("Streaming rate of the storage", rateAxis, []dotRow{s.rateRow("write", writing), s.rateRow("read", reading)})
	chart.Reading = fmt.Sprintf("%s writers, each streaming its own file in requests of 1 MiB, write %s.", s.Params["writers"], medianText(s.rate(writing), units.Rate))
	b.Add(outcome.Part{Chart: chart})
	if nodes := v.nodes(v.baseline); v.baseline.Ranks() > v.cores()*nodes {
		warn(b, fmt.Sprintf("fio ran with one writer for each core of %s, which is fewer than the baseline's ranks. If those span more nodes, set ranks-per-node.", units.Plural(nodes, "node")))
	}
}

// ceiling is the time that some bytes would take at fio's median rates; ok is false before fio has run.
func (v *view) ceiling(d side, written, read float64) (seconds float64, ok bool) {
	return v.atFioRate(d, written, read, stats.Median)
}

func (v *view) atFioRate(d side, written, read float64, pick func(rates []float64) float64) (seconds float64, ok bool) {
	fio := v.sample(v.fioWant())
	if len(fio.runs) == 0 {
		return 0, false
	}
	if d != reading {
		seconds += written / pick(writing.rates(fio.runs))
	}
	if d != writing {
		seconds += read / pick(reading.rates(fio.runs))
	}
	return seconds, seconds > 0
}

func (v *view) ceilingOf(d side, r *run) (seconds float64, ok bool) {
	written, read := r.stored()
	return v.ceiling(d, written, read)
}

// stored is what a run asks of the storage. However often the benchmark's ranks read the data, it has to be delivered only once.
func (r *run) stored() (written, read float64) {
	if r.Case.Command == "" {
		return r.metrics[payloadBytes], r.metrics[payloadBytes]
	}
	return r.metrics[payloadBytes], r.metrics[readBytes]
}
