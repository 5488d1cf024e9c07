package phases

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/result"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/units"
)

const environmentKind = "environment"

// A probe is a command whose output describes the machine. One that is not installed is left out.
type probe struct {
	name, title string
	argv        []string
}

// No probe lists all mount options: those of a network file system can hold credentials.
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
	{"lustre-client", "Lustre: the client", []string{"sh", "-c", "lfs --version && lctl get_param 'osc.*OST0000*.max_pages_per_rpc' 'osc.*OST0000*.max_rpcs_in_flight' 'llite.*.max_read_ahead_mb'"}},
	{"gpfs", "GPFS: block sizes", []string{"sh", "-c", "PATH=$PATH:/usr/lpp/mmfs/bin; mmlsfs all -B -f -n"}},
	{"nfs", "NFS: the options that affect speed", []string{"sh", "-c", "findmnt -n -t nfs,nfs4 -o OPTIONS -T . | tr , '\\n' | grep -E '^(vers|[rw]size|proto|nconnect|local_lock|lookupcache|ac[a-z]+)=|^(sync|noac|nocto|nolock)$' | paste -s -d , - | grep ."}},
}

func newEnvironment(definition) (block, error) {
	return measuring{title: "Environment", wants: func(v *view) []want { return []want{v.environmentWant()} }, show: showEnvironment}, nil
}

func (v *view) environmentWant() want {
	keys := []string{"scratch", "launcher"}
	for name := range v.baseline.Family("mca.") {
		keys = append(keys, "mca."+name)
	}
	// Only opening a file shows which MPI-IO layer takes it.
	tiny, _ := v.reduced(keys...).WithAll(map[string]string{"steps": "1", "arrays": "1", "single-process": "mpi-io-uni"})
	trial := v.benchmark("environment", tiny)
	trial.Kind = environmentKind
	trial.Commands = append(trial.Commands, record.Command{Name: "libraries", Argv: []string{v.program(tools.Benchmark), "--describe"}})
	if v.baseline.Command != "" {
		trial.Inputs, trial.Commands = nil, nil // the benchmark's libraries need not be the program's
	}
	for _, p := range probes {
		trial.Commands = append(trial.Commands, record.Command{Name: p.name, Argv: append([]string{v.program(p.argv[0])}, p.argv[1:]...), Env: map[string]string{"LC_ALL": "C"}})
	}
	for i := range trial.Commands {
		trial.Commands[i].Optional = true
	}
	return want{trial, 1}
}

func showEnvironment(v *view, samples []sample, b *outcome.Block) {
	r := samples[0].newest()
	b.Summary = fmt.Sprintf("%s; scratch on %s.", machineOf(r.Site), cmp.Or(r.Mount.Type, "an unknown file system"))
	if b.Add(outcome.Part{Facts: environmentFacts(r, v.library())}); r.Site.Job.Nodes > 0 {
		b.Add(outcome.Part{Table: nodeTable(v)})
	}

	variables := &outcome.Table{Title: "Variables that affect I/O", Columns: []string{"Variable", "Value"}}
	all := map[string]string{}
	maps.Copy(all, r.Site.Variables)
	maps.Copy(all, r.Environment)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		variables.Add(nil, outcome.Text(name), outcome.Text(all[name]))
	}
	if len(all) > 0 {
		b.Add(outcome.Part{Table: variables})
	} else {
		b.Add(outcome.Part{Text: "No variable that affects I/O is set."})
	}

	var linked result.Description
	if data, err := r.Read("libraries.out"); err == nil && json.Unmarshal(data, &linked) == nil {
		b.Add(outcome.Part{Raw: &outcome.Raw{Title: "MPI", Text: linked.MPIVersion}}, outcome.Part{Raw: &outcome.Raw{Title: "HDF5 build options", Text: linked.BuildSettings}})
	}
	for _, p := range probes {
		if text := r.Excerpt(p.name+".out", excerptBytes); text != "" {
			b.Add(outcome.Part{Raw: &outcome.Raw{Title: p.title, Text: text}})
		}
	}
}

func environmentFacts(r *run, lib config.Library) []outcome.Fact {
	field := func(probe, pattern string) string {
		if m := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(r.Excerpt(probe+".out", excerptBytes)); m != nil {
			return strings.TrimSpace(m[1])
		}
		return ""
	}
	var memory, layer string
	var kibibytes float64
	if _, err := fmt.Sscan(field("memory", `^MemTotal:\s*(\d+)`), &kibibytes); err == nil {
		memory = units.Bytes(kibibytes * 1024)
	}
	if full, err := r.result(); err == nil {
		layer = cmp.Or(full.Layer, "this MPI cannot tell")
	}
	facts := []outcome.Fact{
		{Name: "Host", Value: r.Site.Host},
		{Name: "CPU", Value: field("cpu", `^Model name:(.*)`)},
		{Name: "Cores", Value: units.Count(float64(r.Site.Cores))},
		{Name: "Memory", Value: memory},
		{Name: "Operating system", Value: field("os", `^PRETTY_NAME="?([^"\n]*)`)},
		{Name: "Kernel", Value: field("kernel", `(.+)`)},
		{Name: "Scratch", Value: strings.TrimSuffix(r.Mount.Type+" on "+r.Mount.Source, " on ")},
		{Name: "Lustre stripe count", Value: field("lustre-layout", `stripe_count:\s*(-?\d+)`)},
		{Name: "Lustre stripe size", Value: field("lustre-layout", `stripe_size:\s*(\d+)`)},
		{Name: "Lustre client", Value: field("lustre-client", `^lfs (.+)`)},
		{Name: "GPFS block size", Value: field("gpfs", `(?s)for /dev/`+regexp.QuoteMeta(strings.TrimPrefix(r.Mount.Source, "/dev/"))+`:.*?-B\s+(\d+)`)},
		{Name: "NFS options", Value: field("nfs", `(.+)`)},
		{Name: "Compiler", Value: field("compiler", `(.+)`)},
		{Name: "MPI", Value: lib.MPI},
		{Name: "MPI-IO layer", Value: layer},
		{Name: "HDF5", Value: lib.HDF5},
		{Name: "HDF5 features", Value: strings.Join(lib.Features, ", ")},
		{Name: "Modules", Value: cmp.Or(strings.ReplaceAll(r.Environment["LOADEDMODULES"], ":", ", "), "none loaded")},
	}
	return slices.DeleteFunc(facts, func(f outcome.Fact) bool { return f.Value == "" })
}
