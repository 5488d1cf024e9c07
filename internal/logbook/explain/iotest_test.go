package explain

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hdf5lab/internal/testing/testbed"
)

func TestKeysThatMoveTogetherAreOneFactor(t *testing.T) {
	lines := strings.Split(testbed.Read(t, "../../tools/testdata/iotest.csv"), "\n")
	text := lines[0] + "\n"
	for alignment, seconds := range []float64{4, 1} {
		for _, fill := range []bool{true, false} {
			row := strings.Replace(lines[1], ",1,0,2048,", []string{",1,0,2048,", ",4096,1024,2048,"}[alignment], 1)
			row = strings.Replace(row, ",true,", fmt.Sprintf(",%t,", fill), 1)
			text += strings.Replace(row, ",0.0133,", fmt.Sprintf(",%v,", seconds), 1) + "\n"
		}
	}
	sources, err := Identify([]string{testbed.Write(t, t.TempDir(), "a.csv", text)})
	testbed.Check(t, err)
	d, err := sources[0].Explain()
	testbed.Check(t, err)
	top := d.Block.Parts[0].Chart.Table.Rows[0].Cells
	testbed.Contains(t, top[0].Text, "alignment-increment=", "alignment-threshold=")
	if math.Abs(*top[1].Value-4) > 1e-9 {
		t.Errorf("%+v", top)
	}
}

func TestAPipeOrADeviceIsRefusedAndTheRestIsRead(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	testbed.Check(t, syscall.Mkfifo(pipe, 0o666))
	sources, err := Identify([]string{pipe, "/dev/zero", "../../tools/testdata/fio.json"})
	if err == nil || len(sources) != 1 {
		t.Fatalf("%v, %v", sources, err)
	}
	testbed.Contains(t, err.Error(), "this is a pipe", "/dev/zero: this is a device")
}
