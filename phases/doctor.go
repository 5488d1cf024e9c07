package phases

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/standalone"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/native"
	"hdf5lab/internal/tools"
)

// A use is something that a user may want to do. check returns what it has seen, if all is well.
type use struct {
	name, title, next string
	check             func(*doctor, context.Context) (string, error)
	// tool must be installed for the use to be checked when the user has not asked for that use.
	tool string
}

var uses = []use{
	{"script", "A script or a serial program", "hdf5lab tune -- python3 script.py", (*doctor).checkScript, ""},
	{"mpi", "An MPI job", "hdf5lab tune -n 2 -- ./simulation", (*doctor).checkMPI, "mpiexec"},
	{"benchmark", "The benchmark", "hdf5lab run phase1", (*doctor).checkBenchmark, tools.Benchmark},
}

// Uses returns the names that Doctor accepts.
func Uses() (names []string) {
	for _, u := range uses {
		names = append(names, u.name)
	}
	return names
}

type doctor struct {
	model.Checkup
	lab *Lab
	// site is the active environment. preloadErr says why it has no preload library.
	site       store.Site
	preloadErr error
}

// Doctor describes the active environment, and says whether it is ready for the wanted use. The default is the use of
// the lab in dir. With no wanted use and no lab, it checks a script, and also the other uses whose tools are installed.
func Doctor(ctx context.Context, dir, wanted string) (model.Checkup, error) {
	if wanted = strings.ToLower(wanted); wanted != "" && !slices.Contains(Uses(), wanted) {
		return model.Checkup{}, usertext.Errorf("doctor cannot check %s; %s", usertext.Quote(wanted),
			usertext.Suggest(wanted, Uses(), "name one of "+strings.Join(Uses(), ", ")))
	}
	d := &doctor{lab: &Lab{dir: dir, subjects: subject.Of}}
	d.Problems, d.Tools = []string{}, []model.Tool{}
	if Exists(dir) {
		if opened, err := Open(dir); err != nil {
			d.Problems = append(d.Problems, err.Error())
		} else {
			d.lab, wanted = opened, cmp.Or(wanted, useOf(opened.baseline()))
		}
	}
	d.site, d.preloadErr = runner.SurveyEnvironment(ctx, d.lab.toolPaths())
	d.describe(ctx)
	for i, u := range uses {
		isWanted := u.name == wanted || wanted == "" && (i == 0 || d.site.Job.Nodes > 1 && d.site.Tools[u.tool] != "")
		if !isWanted && (wanted != "" || d.site.Tools[u.tool] == "") {
			continue
		}
		seen, err := u.check(d, ctx)
		checked := model.Use{Name: u.name, Title: u.title, Ready: err == nil, Detail: seen}
		if err != nil {
			checked.Detail = err.Error()
		}
		if d.Uses = append(d.Uses, checked); isWanted && err != nil {
			d.Problems = append(d.Problems, err.Error())
		} else if isWanted && d.Next == "" {
			d.Next = u.next
		}
	}
	if d.lab.baseline().Command+d.lab.baseline().Trace != "" && wanted != "benchmark" {
		d.Next = "hdf5lab tune"
	}
	return d.Checkup, nil
}

func useOf(c config.Case) string {
	switch {
	case c.Command == "" && c.Trace == "":
		return "benchmark"
	case c.ProgramRanks > 0:
		return "mpi"
	}
	return "script"
}

func (d *doctor) addFact(name, value string) {
	d.Facts = append(d.Facts, model.Fact{Name: name, Value: value})
}

func (d *doctor) scratch() string { return runner.InLab(d.lab.dir, d.lab.baseline().Scratch) }

func (d *doctor) describe(ctx context.Context) {
	d.addFact("Machine", evidence.Machine(d.site))
	d.addFact("Scratch", cmp.Or(host.MountOf(d.scratch()).Type, "unknown"))
	d.addFact("HDF5", cmp.Or(standalone.DescribeHDF5(ctx), "none of its programs is on PATH"))
	if mpiexec := d.site.Tools["mpiexec"]; mpiexec != "" {
		d.addFact("MPI", cmp.Or(d.site.Library.MPI, "an unknown one")+", "+mpiexec)
	} else {
		d.addFact("MPI", "no mpiexec is on PATH, which only an MPI job needs")
	}
}

// checkRecording checks what every recording needs: the preload library and a writable scratch directory.
func (d *doctor) checkRecording() error {
	if d.preloadErr != nil && runner.FirstProgram("cc") == "" {
		return errors.New("there is no C compiler as cc on PATH, and this hdf5lab has to build its recording library once; " +
			"install gcc, or the wheel or the conda package of hdf5lab, which bring it ready built")
	}
	return cmp.Or(d.preloadErr, host.CheckWritable(d.scratch()))
}

func (d *doctor) checkScript(ctx context.Context) (string, error) {
	pythons, err := []string{"python3", "python"}, d.checkRecording()
	if argv := d.lab.baseline().Program().Argv(); len(argv) > 0 && strings.HasPrefix(filepath.Base(argv[0]), "python") {
		pythons = argv[:1]
	}
	python := runner.FirstProgram(pythons...)
	if python == "" {
		d.addFact("Python", "none is on PATH")
		return "the recording library is there", err
	}
	facts, pythonErr := standalone.DescribePython(ctx, python, native.Binaries(d.site.Tools[tools.Preload]))
	d.Facts = append(d.Facts, facts...)
	return "Python has loaded the recording library", cmp.Or(err, pythonErr)
}

func (d *doctor) checkMPI(ctx context.Context) (string, error) {
	site := d.site
	site.Tools = maps.Clone(site.Tools)
	delete(site.Tools, tools.Benchmark) // it may be built for another MPI
	if err := d.checkRecording(); err != nil {
		return "", err
	}
	return d.launch(ctx, site)
}

func (d *doctor) checkBenchmark(ctx context.Context) (string, error) {
	site, err := runner.Survey(ctx, d.lab.toolPaths())
	for _, tool := range tools.All {
		line := model.Tool{Name: tool.Name, Purpose: tool.Purpose, Essential: tool.Essential, Path: site.Tools[tool.Name]}
		if line.Path == "" {
			line.Remedy = tool.Remedy
		}
		d.Tools = append(d.Tools, line)
	}
	if err == nil && site.Tools[tools.Benchmark] == "" {
		err = errToolMissing(tools.Benchmark)
	}
	if err = cmp.Or(err, host.CheckWritable(d.scratch())); err != nil {
		return "", err
	}
	lib := site.Library
	d.addFact("Benchmark", "built with "+lib.MPI+" and HDF5 "+lib.HDF5+", which has "+strings.Join(lib.Features, ", "))
	if lib.IgnoresFileMetadataReads() {
		d.addFact("Known fault", "the benchmark's HDF5 ignores collective-metadata-read = true; per-dataset works")
	}
	return d.launch(ctx, site)
}

func (d *doctor) launch(ctx context.Context, site store.Site) (string, error) {
	c := d.lab.baseline()
	if site.Tools["mpiexec"] == "" && site.Job.Srun == nil && c.Launcher == "auto" {
		return "", errToolMissing("mpiexec")
	}
	return standalone.TryLaunch(ctx, c, subject.Place{LabDir: d.lab.dir, Site: site})
}

func errToolMissing(name string) error {
	tool, _ := tools.Named(name) // the callers pass only known tools
	return errors.New(name + " was not found; " + tool.Remedy)
}
