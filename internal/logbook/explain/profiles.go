package explain

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
)

func explainDarshan(s Source, d *model.Diagnosis) error {
	log, err := evidence.ReadDarshan(s.open, s.Files[0])
	if err != nil {
		return err
	}
	d.Totals = log.Totals()
	d.Block.Command = strings.TrimSpace(log.Command)
	d.Block.Add(model.Part{Facts: []model.Fact{
		{Name: "Command", Value: d.Block.Command}, {Name: "Job", Value: fmt.Sprint(log.JobID)},
		{Name: "Started", Value: log.Started.Format("2006-01-02 15:04 MST")}, {Name: "Log format", Value: log.Format},
	}})
	explainProfile(profile.FromDarshan(log), s, d, nil)
	return nil
}

func explainRecorder(s Source, d *model.Diagnosis) error {
	p, err := evidence.ReadRecorder(s.open, s.Files)
	if err != nil {
		return err
	}
	d.Totals = map[string]float64{
		"POSIX_WRITES": p.POSIX.Write.Calls, "POSIX_BYTES_WRITTEN": p.POSIX.Write.Bytes,
		"POSIX_READS": p.POSIX.Read.Calls, "POSIX_BYTES_READ": p.POSIX.Read.Bytes,
	}
	explainProfile(p, s, d, nil)
	return nil
}

// summaryOf takes the bytes with their place, as in "2 GiB through HDF5".
func summaryOf(p *profile.Profile, moved string, seconds float64, layer, found string) string {
	who := fmt.Sprintf("%s moved %s; the slowest", units.Plural(p.Ranks, "rank"), moved)
	if p.Ranks == 1 {
		who = fmt.Sprintf("The program moved %s, and", moved)
	}
	return fmt.Sprintf("%s spent %s of %s in %s. %s", who, units.Seconds(seconds), units.Seconds(p.RunS), layer, found)
}

// cureAt is needed for a profile that has places in the source.
func explainProfile(p *profile.Profile, s Source, d *model.Diagnosis, cureAt func(place string) *advice.Code) {
	d.NProcs, d.Findings = p.Ranks, diagnose.Findings(p)
	d.Notes = append(d.Notes, p.Notes...)
	for _, dataset := range slices.Concat(p.Datasets, p.Unasked) {
		d.Block.Datasets = append(d.Block.Datasets, dataset.Name)
	}
	d.Lines = diagnose.Lines(p, d.Findings)
	d.Block.Add(chart.SlowLines(d.Lines, s.runs)...)
	found := d.Block.AddFindings(d.Findings)
	d.Summary = summaryOf(p, units.Bytes(p.POSIX.Bytes()+p.STDIO.Bytes())+" to or from files", p.IOSeconds,
		chart.TimedLayers(p), found)
	d.UsesHDF5 = p.HDF5.Calls() > 0 || p.Metadata.Calls > 0
	if !p.Traced && len(diagnose.Leading(d.Findings)) > 0 {
		d.Notes = append(d.Notes, "The costs are estimates from the counters, and no cure has been tested.")
	}
	systemS := p.POSIX.Seconds() + p.STDIO.Seconds()
	if len(diagnose.Leading(d.Findings)) == 0 && p.POSIX.Calls() > 0 && systemS < p.IOSeconds/2 {
		d.Summary += fmt.Sprintf(" Yet only %s is in POSIX and STDIO calls; the rest is in the libraries above it, "+
			"where ranks also wait for one another.", units.Seconds(systemS))
	}
	d.Block.Add(chart.Listings(p, cureAt)...)
	d.Block.Add(chart.Profile(p, s.runs)...)
	d.Block.Add(model.Part{Table: chart.LayerTable(p, s.runs)})
}
