package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/record"
)

func TestLaunchers(t *testing.T) {
	openMPI := record.Site{Slots: 2, Library: config.Library{MPI: "Open MPI 4.1.4"}, Tools: map[string]string{"mpiexec": "/o/mpiexec"}}
	mpich := record.Site{Slots: 2, Library: config.Library{MPI: "MPICH 4"}}
	for _, c := range []struct {
		site     record.Site
		template string
		ranks    int64
		want     string
	}{
		{openMPI, "auto", 2, "/o/mpiexec|-n|2|env|A=b c|prog|x;y"},
		{openMPI, "auto", 4, "/o/mpiexec|-n|4|--oversubscribe|env|A=b c|prog|x;y"},
		{mpich, "auto", 4, "mpiexec|-n|4|env|A=b c|prog|x;y"},
		{openMPI, `jsrun --np={ranks} -o "a b"`, 8, "jsrun|--np=8|-o|a b|env|A=b c|prog|x;y"},
		{openMPI, "auto", 0, "prog|x;y"},
	} {
		command := record.Command{Argv: []string{"prog", "x;y"}, Env: map[string]string{"A": "b c"}, Ranks: c.ranks}
		one, _ := config.Default().With("launcher", c.template)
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
	if text := string(data); err != nil || len(text) > headBytes+3*tailBytes || !strings.HasPrefix(text, "start") || !strings.HasSuffix(text, "end") || !strings.Contains(text, "were not kept") {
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
		cleanUpAfter(lab, &record.Run{Start: record.Start{Scratch: recorded}})
		if _, err := os.Stat(filepath.Join(lab, recorded)); (err != nil) != (recorded == ours.recorded) {
			t.Errorf("%s: %v", recorded, err)
		}
	}
}
