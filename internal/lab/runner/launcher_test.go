package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/tools"
)

func TestLaunchers(t *testing.T) {
	openMPI := store.Site{
		Cores: 2, Library: config.Library{MPI: "Open MPI 4.1.4"}, Tools: map[string]string{"mpiexec": "/o/mpiexec"},
	}
	mpich := store.Site{Cores: 2, Library: config.Library{MPI: "MPICH 4"}}
	inJob := func(site store.Site, plugins string) store.Site {
		site.Job = store.Job{Nodes: 3, Srun: tools.SrunFor(site.Library.MPI, plugins)}
		return site
	}
	const srunAlways, rest = "|--kill-on-bad-exit=1|--export=ALL", "|env|A=b c|prog|x;y"
	for _, c := range []struct {
		site              store.Site
		template, perNode string
		ranks             int64
		want              string
	}{
		{openMPI, "auto", "auto", 2, "/o/mpiexec|-n|2" + rest},
		{openMPI, "auto", "auto", 4, "/o/mpiexec|-n|4|--oversubscribe" + rest},
		{mpich, "auto", "auto", 4, "mpiexec|-n|4" + rest},
		{mpich, "auto", "2", 4, "mpiexec|-n|4|-ppn|2" + rest},
		{openMPI, `jsrun --np={ranks} -o "a b" {nodes}x{ranks-per-node}`, "3", 8, "jsrun|--np=8|-o|a b|3x3" + rest},
		{openMPI, "auto", "auto", 0, "prog|x;y"},
		{inJob(openMPI, "pmi2 pmix"), "auto", "auto", 2, "srun|--mpi=pmix|--nodes=2|--ntasks=2" + srunAlways + rest},
		{inJob(mpich, "pmi2 pmix"), "auto", "4", 8,
			"srun|--mpi=pmi2|--nodes=2|--ntasks=8" + srunAlways + "|--ntasks-per-node=4|--overcommit" + rest},
		{inJob(openMPI, "pmi2"), "auto", "auto", 6, "/o/mpiexec|-n|6|--map-by|ppr:2:node" + rest},
	} {
		command := store.Command{Argv: []string{"prog", "x;y"}, Env: map[string]string{"A": "b c"}, Ranks: c.ranks}
		one, _ := config.Default().WithAll(map[string]string{"launcher": c.template, "ranks-per-node": c.perNode})
		if got := strings.Join(launch(command, one, c.site).Argv, "|"); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestEndlessOutputKeepsItsStartAndEnd(t *testing.T) {
	out := &cappedFile{path: filepath.Join(t.TempDir(), "out")}
	_, _ = out.Write([]byte("start"))
	for range 3 * headBytes / 32000 {
		_, _ = out.Write(make([]byte, 32000))
	}
	_, _ = out.Write([]byte("end"))
	err := out.Close()
	data, _ := os.ReadFile(out.path)
	text := string(data)
	hasBothEnds := strings.HasPrefix(text, "start") && strings.HasSuffix(text, "end")
	if err != nil || len(text) > headBytes+3*tailBytes || !hasBothEnds || !strings.Contains(text, "were not kept") {
		t.Errorf("kept %d bytes; %v", len(data), err)
	}
}

func TestCleaningUpSparesWhatTheToolDidNotMake(t *testing.T) {
	lab := t.TempDir()
	ours := newScratch(lab, ".")
	for _, recorded := range []string{ours.recorded, "data", "hdf5lab-scratch-mine"} {
		if err := os.Mkdir(filepath.Join(lab, recorded), 0o777); err != nil {
			t.Fatal(err)
		}
		cleanUpAfter(lab, &store.Run{Start: store.Start{Scratch: recorded}})
		if _, err := os.Stat(filepath.Join(lab, recorded)); (err != nil) != (recorded == ours.recorded) {
			t.Errorf("%s: %v", recorded, err)
		}
	}
}
