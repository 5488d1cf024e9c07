package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/tools"
)

// overlapVariable lets srun start from inside `srun --pty sh`. Unlike --overlap, a Slurm before 20.11 ignores it.
const overlapVariable = "SLURM_OVERLAP"

// surveyJob adds the Slurm allocation that this process is in, if any, to a site whose MPI is known.
func surveyJob(ctx context.Context, site *store.Site, ownMpiexec bool) {
	nodes, cpus := tools.ParseCPUsPerNode(os.Getenv("SLURM_JOB_CPUS_PER_NODE"))
	// A container inside a job inherits the variables, and has no Slurm.
	if os.Getenv("SLURM_JOB_ID") == "" || nodes == 0 || FirstProgram("srun") == "" {
		return
	}
	site.Host = cmp.Or(os.Getenv("SLURM_CLUSTER_NAME"), "slurm") + "/" + os.Getenv("SLURM_JOB_PARTITION")
	site.Job.Nodes = nodes
	// Slurm's CPUs may be hardware threads, so the smaller count is used. Under salloc, this process is on
	// a login node, whose cores say nothing about the compute nodes, so Slurm's count is used.
	if each := (cpus + nodes - 1) / nodes; each < site.Cores || os.Getenv("SLURMD_NODENAME") == "" {
		site.Cores = each
	}
	if !ownMpiexec {
		// Older releases print the list on stderr.
		plugins, _ := Output(ctx, "sh", "-c", "srun --mpi=list 2>&1") // without a list, mpiexec starts the ranks
		site.Job.Srun = tools.SrunFor(site.Library.MPI, plugins)
	}
	site.Job.Kinds = surveyNodes(ctx, nodes)
}

// nodeFacts prints one line, so that the lines of many nodes do not mix.
const nodeFacts = `printf '%s\t%s\t%s\t%s\t%s\n' "$SLURMD_NODENAME" ` +
	`"$(LC_ALL=C lscpu | sed -n 's/^Model name: *//p' | head -n 1)" ` +
	`"$(getconf _NPROCESSORS_ONLN)" "$(awk '/^MemTotal/ { printf "%.0f", $2 / 1048576 }' /proc/meminfo)" "$(uname -r)"`

// surveyNodes returns nothing where srun cannot start a task; a launch then says why.
func surveyNodes(ctx context.Context, nodes int64) (kinds []store.NodeKind) {
	count := fmt.Sprint(nodes)
	text, _ := Output(ctx, "env", overlapVariable+"=1", "srun", "--mpi=none",
		"--nodes="+count, "--ntasks="+count, "--ntasks-per-node=1", "/bin/sh", "-c", nodeFacts)
	names := map[store.NodeKind][]string{}
	for line := range strings.Lines(text) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(fields) == 5 {
			processors, _ := strconv.ParseInt(fields[2], 10, 64) // a fact that is missing stays 0
			gibibytes, _ := strconv.ParseFloat(fields[3], 64)
			kind := store.NodeKind{
				CPU: fields[1], Processors: processors, MemoryBytes: gibibytes * (1 << 30), Kernel: fields[4],
			}
			names[kind] = append(names[kind], fields[0])
		}
	}
	for kind, all := range names {
		slices.Sort(all)
		// If scontrol fails, the plain list of names is used.
		folded, _ := Output(ctx, "scontrol", "show", "hostlistsorted", strings.Join(all, ","))
		kind.Names = cmp.Or(strings.TrimSpace(folded), strings.Join(all, ","))
		kinds = append(kinds, kind)
	}
	slices.SortFunc(kinds, func(a, b store.NodeKind) int { return strings.Compare(a.Names, b.Names) })
	return kinds
}

// errTimeLimit is the cause when the loop stops shortly before the time limit of its Slurm job.
var errTimeLimit = errors.New("the job's time limit is near")

// beforeTimeLimit ends the context early enough to end the ranks, remove their data and write the logbook.
func beforeTimeLimit(ctx context.Context, site store.Site) (context.Context, context.CancelFunc) {
	const leastMargin, mostMargin = 15 * time.Second, 3 * time.Minute
	if site.Job.Nodes > 0 {
		// If squeue fails, Slurm's own SIGTERM still stops the loop.
		text, _ := Output(ctx, "squeue", "--noheader", "--format=%L", "--jobs="+os.Getenv("SLURM_JOB_ID"))
		if left, limited := units.ParseSlurmTime(strings.TrimSpace(text)); limited {
			return context.WithTimeoutCause(ctx, left-min(max(left/20, leastMargin), mostMargin), errTimeLimit)
		}
	}
	return context.WithCancel(ctx)
}

// Submit hands a batch script to Slurm, to start in a directory, and returns the job's number.
func Submit(ctx context.Context, dir, script string) (job string, err error) {
	if FirstProgram("sbatch") == "" {
		return "", errors.New("sbatch was not found; " +
			"submit from a login node of a Slurm cluster, or see the script with --dry-run")
	}
	cmd := exec.CommandContext(ctx, "sbatch", "--parsable")
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(script)
	answer, err := output(cmd)
	job, _, _ = strings.Cut(strings.TrimSpace(answer), ";")
	return job, err
}
