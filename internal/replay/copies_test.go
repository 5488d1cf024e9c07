package replay

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/internal/stored"
	"hdf5lab/internal/testing/testbed"
)

func TestACopyThatMayNotFitIsNotBegun(t *testing.T) {
	for bytes, fits := range map[float64]bool{1: true, 1e18: false} {
		all := []Repacking{{Input: "in.h5", Command: stored.Command{MostBytes: bytes}}}
		if err := copiesIn(filepath.Join(t.TempDir(), "lasting"), all).makeRoom(); fits != (err == nil) {
			t.Errorf("%g bytes: %v", bytes, err)
		}
	}
}

func TestAToolIsStoppedAtItsLimitsAndLeavesNothing(t *testing.T) {
	for tool, want := range map[string]string{
		"exec sleep 50": "sh took more than", `exec head -c 2000000 /dev/zero > "$1"`: "sh failed",
	} {
		dir := t.TempDir()
		c := copiesIn(filepath.Join(dir, "lasting"),
			[]Repacking{{Input: "in.h5", Command: stored.Command{Argv: []string{"sh", "-c", tool}}}})
		seconds := map[bool]float64{true: 1, false: 50}[strings.Contains(tool, "sleep")]
		script := c.script("true", "libhdf5.so", limits{fileBytes: 1 << 20, seconds: seconds})
		testbed.Run(t, dir, "sh", "-c", script).Expect(t, 1, want)
		testbed.Contains(t, testbed.Read(t, dir, HeldBackFile), want)
		if _, err := os.Stat(c.dir); err == nil {
			t.Errorf("%s is left", c.dir)
		}
	}
}
