package phases

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/standalone"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
	"hdf5lab/internal/tools"
)

// Doctor reports what is installed and what is missing, and tries a launch. It uses the lab in dir, if there is one.
func Doctor(ctx context.Context, dir string) model.Checkup {
	checkup := model.Checkup{Problems: []string{}}
	l := &Lab{dir: dir, subjects: subject.Of}
	if Exists(dir) {
		if opened, err := Open(dir); err != nil {
			checkup.Problems = append(checkup.Problems, err.Error())
		} else {
			l = opened
		}
	}
	site, err := l.survey(ctx)
	if err != nil {
		checkup.Problems = append(checkup.Problems, err.Error())
	}
	l.record = compare.NewRecord(l.subjects, nil)
	v := l.viewFrom(site)
	for _, name := range v.Traits.Tools {
		checkup.Problems = usertext.AppendNew(checkup.Problems, wording.Lacking(v.Lacking(name)))
	}
	for _, tool := range tools.All {
		line := model.Tool{Name: tool.Name, Purpose: tool.Purpose, Essential: tool.Essential, Path: site.Tools[tool.Name]}
		if line.Path == "" {
			line.Remedy = tool.Remedy
		}
		checkup.Tools = append(checkup.Tools, line)
	}
	scratch := runner.InLab(l.dir, v.Baseline.Scratch)
	if err := host.CheckWritable(scratch); err != nil {
		checkup.Problems = append(checkup.Problems, err.Error())
	}
	checkup.Facts = libraryFacts(site.Library, []model.Fact{
		{Name: "Machine", Value: evidence.Machine(site)},
		{Name: "Scratch", Value: cmp.Or(host.MountOf(scratch).Type, "unknown")},
	})
	launch := "not tried, since the lab needs no launcher"
	if len(checkup.Problems) > 0 {
		launch = "not tried"
	} else if slices.Contains(v.Traits.Tools, "mpiexec") {
		if launch, err = standalone.TryLaunch(ctx, v.Baseline, v.Place); err != nil {
			launch, checkup.Problems = "failed", append(checkup.Problems, err.Error())
		}
	}
	checkup.Facts = append(checkup.Facts, model.Fact{Name: "Launch", Value: launch})
	return checkup
}

func libraryFacts(lib config.Library, facts []model.Fact) []model.Fact {
	if lib.HDF5 == "" {
		return facts
	}
	facts = append(facts, model.Fact{Name: "MPI", Value: lib.MPI},
		model.Fact{Name: "HDF5", Value: lib.HDF5 + " with " + strings.Join(lib.Features, ", ")})
	if lib.IgnoresFileMetadataReads() {
		const fault = "this HDF5 ignores collective-metadata-read = true; per-dataset works"
		facts = append(facts, model.Fact{Name: "Known fault", Value: fault})
	}
	return facts
}
