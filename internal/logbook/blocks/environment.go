package blocks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/tools/result"
)

// A probe is a command whose output describes the machine. One that is not installed is left out.
type probe struct {
	name, title string
	argv        []string
}

const (
	lustreClient = "lfs --version && lctl get_param 'osc.*OST0000*.max_pages_per_rpc' " +
		"'osc.*OST0000*.max_rpcs_in_flight' 'llite.*.max_read_ahead_mb'"
	// No probe lists all mount options: those of a network file system can hold credentials.
	nfsOptions = "findmnt -n -t nfs,nfs4 -o OPTIONS -T . | tr , '\\n' | " +
		"grep -E '^(vers|[rw]size|proto|nconnect|local_lock|lookupcache|ac[a-z]+)=|^(sync|noac|nocto|nolock)$' | " +
		"paste -s -d , - | grep ."
)

var probes = []probe{
	{"scratch", "The file system under scratch", []string{"df", "-hT", "."}},
	{"mounts", "Mounts", []string{"findmnt", "--real", "--list", "-o", "TARGET,SOURCE,FSTYPE,SIZE,AVAIL"}},
	{"devices", "Block devices", []string{"lsblk", "-o", "NAME,TYPE,SIZE,ROTA,SCHED,PHY-SEC,MODEL,MOUNTPOINT"}},
	{"cpu", "CPU", []string{"lscpu"}},
	{"memory", "Memory", []string{"grep", "-E", "^(MemTotal|MemAvailable|Cached|Dirty|SwapTotal):", "/proc/meminfo"}},
	{"kernel", "Kernel", []string{"uname", "-srm"}},
	{"os", "Operating system", []string{"cat", "/etc/os-release"}},
	{"compiler", "Compiler", []string{"cc", "--version"}},
	{"lustre-layout", "Lustre: the default layout of scratch", []string{"lfs", "getstripe", "-d", "."}},
	{"lustre-targets", "Lustre: the targets", []string{"lfs", "df", "-h", "."}},
	{"lustre-client", "Lustre: the client", []string{"sh", "-c", lustreClient}},
	{"gpfs", "GPFS: block sizes", []string{"sh", "-c", "PATH=$PATH:/usr/lpp/mmfs/bin; mmlsfs all -B -f -n"}},
	{"nfs", "NFS: the options that affect speed", []string{"sh", "-c", nfsOptions}},
}

func newEnvironment(definition) (block, error) {
	return measuring{title: "Environment", wants: one(environmentWant), show: showEnvironment}, nil
}

func environmentWant(v *experiment.View) evidence.Want {
	with := subject.Instrument{Kind: evidence.EnvironmentKind, Describe: true}
	trial := v.Subject.Trial("environment", v.Baseline, v.Place, with)
	for _, p := range probes {
		argv := append([]string{v.Tool(p.argv[0])}, p.argv[1:]...)
		trial.Commands = append(trial.Commands,
			store.Command{Name: p.name, Argv: argv, Env: map[string]string{"LC_ALL": "C"}})
	}
	for i := range trial.Commands {
		trial.Commands[i].Optional = true
	}
	return evidence.NewWant(trial, 1)
}

func showEnvironment(v *experiment.View, samples []evidence.Sample, b *model.Block) {
	r := samples[0].Newest()
	b.Summary = fmt.Sprintf("%s; scratch on %s.", evidence.Machine(r.Site), cmp.Or(r.Mount.Type, "an unknown file system"))
	b.Add(model.Part{Facts: EnvironmentFacts(r, v.Library())})
	if r.Site.Job.Nodes > 0 {
		b.Add(model.Part{Table: nodeTable(v)})
	}
	b.Add(variables(r))
	var linked result.Description
	if data, err := r.Read(subject.DescribeCommand + ".out"); err == nil && json.Unmarshal(data, &linked) == nil {
		b.Add(model.Part{Raw: &model.Raw{Title: "MPI", Text: linked.MPIVersion}},
			model.Part{Raw: &model.Raw{Title: "HDF5 build options", Text: linked.BuildSettings}})
	}
	for _, p := range probes {
		if text := r.Excerpt(p.name+".out", evidence.ExcerptBytes); text != "" {
			b.Add(model.Part{Raw: &model.Raw{Title: p.title, Text: text}})
		}
	}
}

func variables(r *evidence.Run) model.Part {
	all := map[string]string{}
	maps.Copy(all, r.Site.Variables)
	maps.Copy(all, r.Environment)
	if len(all) == 0 {
		return model.Part{Text: "No variable that affects I/O is set."}
	}
	table := &model.Table{Title: "Variables that affect I/O", Columns: []string{"Variable", "Value"}}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		table.Add(nil, model.Text(name), model.Text(all[name]))
	}
	return model.Part{Table: table}
}

// nodeTable lists the nodes of every job that has added to the lab, each with the first run that it made.
func nodeTable(v *experiment.View) *model.Table {
	table := &model.Table{
		Title: "The nodes of each job", Columns: []string{"Job", "Nodes", "CPU", "Processors", "Memory", "Kernel"},
	}
	listed := map[string]bool{}
	for _, r := range v.Record.Measured() {
		job := r.Environment["SLURM_JOB_ID"]
		if listed[job] || !r.Site.Comparable(v.Site) {
			continue
		}
		listed[job] = true
		for _, kind := range r.Site.Job.Kinds {
			table.Add([]string{r.ID}, model.Text(job), model.Text(kind.Names), model.Text(kind.CPU),
				chart.CountCell(kind.Processors), model.Number(kind.MemoryBytes, units.Bytes), model.Text(kind.Kernel))
		}
	}
	return table
}

// probed returns the first group of a pattern in the output of a probe, or "".
func probed(r *evidence.Run, probe, pattern string) string {
	output := r.Excerpt(probe+".out", evidence.ExcerptBytes)
	if match := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(output); match != nil {
		return strings.TrimSpace(match[1])
	}
	return ""
}

// Products are what a help desk asks first, and what is the same on many machines.
type Products struct{ CPU, System, Compiler string }

// ProductsOf reads a run of the environment block.
func ProductsOf(r *evidence.Run) Products {
	return Products{
		CPU: probed(r, "cpu", `^Model name:(.*)`), System: probed(r, "os", `^PRETTY_NAME="?([^"\n]*)`),
		Compiler: probed(r, "compiler", `(.+)`),
	}
}

// EnvironmentFacts has what every run records, and what a run of the environment block adds.
func EnvironmentFacts(r *evidence.Run, lib config.Library) []model.Fact {
	field, product := func(probe, pattern string) string { return probed(r, probe, pattern) }, ProductsOf(r)
	memory := ""
	if kibibytes, err := strconv.ParseFloat(field("memory", `^MemTotal:\s*(\d+)`), 64); err == nil {
		memory = units.Bytes(kibibytes * 1024)
	}
	device := regexp.QuoteMeta(strings.TrimPrefix(r.Mount.Source, "/dev/"))
	facts := []model.Fact{
		{Name: "Host", Value: r.Site.Host},
		{Name: "CPU", Value: product.CPU},
		{Name: "Cores", Value: units.Count(float64(r.Site.Cores))},
		{Name: "Memory", Value: memory},
		{Name: "Operating system", Value: product.System},
		{Name: "Kernel", Value: field("kernel", `(.+)`)},
		{Name: "Scratch", Value: strings.TrimSuffix(r.Mount.Type+" on "+r.Mount.Source, " on ")},
		{Name: "Lustre layout", Value: tools.ParseLayout(r.Excerpt("lustre-layout.out", evidence.ExcerptBytes)).String()},
		{Name: "Lustre client", Value: field("lustre-client", `^lfs (.+)`)},
		{Name: "GPFS block size", Value: field("gpfs", `(?s)for /dev/`+device+`:.*?-B\s+(\d+)`)},
		{Name: "NFS options", Value: field("nfs", `(.+)`)},
		{Name: "Compiler", Value: product.Compiler},
		{Name: "MPI", Value: lib.MPI},
		{Name: "MPI-IO layer", Value: subject.MPIIOLayer(r)},
		{Name: "HDF5", Value: lib.HDF5},
		{Name: "HDF5 features", Value: strings.Join(lib.Features, ", ")},
		{Name: "Modules", Value: cmp.Or(strings.ReplaceAll(r.Environment["LOADEDMODULES"], ":", ", "), "none loaded")},
	}
	return slices.DeleteFunc(facts, func(f model.Fact) bool { return f.Value == "" })
}
