package subject

import (
	"fmt"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/profile"
)

func TestEveryKnobHasItsRow(t *testing.T) {
	rows := 0
	for _, setting := range config.Settings() {
		if _, known := knobOf(setting.Key); known != (setting.Role == config.Knob) {
			t.Errorf("%s is a %s setting, and having a row is %t", setting.Key, setting.Role, known)
		} else if ofDatasets := strings.HasSuffix(setting.Key, ".NAME") && setting.AppliesTo() == "program"; known &&
			!ofDatasets {
			rows++
		}
	}
	if rows != len(knobs) {
		t.Errorf("%d of the %d rows belong to a setting", rows, len(knobs))
	}
}

func TestAKnobWithNoRowIsUnsafe(t *testing.T) {
	row := knobs["metadata-cache"]
	delete(knobs, "metadata-cache")
	defer func() { knobs["metadata-cache"] = row }()
	to, _ := config.Default().With("metadata-cache", "1MiB")
	if firstHazard(config.Default(), to, func(knob, string) string { return "" }) == nil {
		t.Error("it has no hazard")
	}
}

func TestTheCachesOfANodeStayWithinHalfItsMemory(t *testing.T) {
	const gib = 1 << 30
	seen := &profile.Observation{
		Ranks: make([]profile.Rank, 8), MemoryBytes: 64 * gib, Habits: profile.Habits{MostOpen: 4},
		Datasets: []profile.Dataset{{ElementBytes: 8, Dims: []float64{gib}, Chunk: []float64{1 << 20}}},
	}
	if fits, outgrows := outgrowsMemory(seen, fmt.Sprint(gib)), outgrowsMemory(seen, fmt.Sprint(2*gib)); fits != "" ||
		!strings.Contains(outgrows, "32 caches") {
		t.Errorf("%q and %q", fits, outgrows)
	}
	seen.Ranks, seen.MostOpenOnNode = seen.Ranks[:1], 64
	if got := outgrowsMemory(seen, fmt.Sprint(gib)); !strings.Contains(got, "64 caches") {
		t.Errorf("a pool of 16 workers: %q", got)
	}
	if seen.Datasets[0].Dims[0] = 1 << 20; outgrowsMemory(seen, fmt.Sprint(2*gib)) != "" {
		t.Error("a cache was taken to outgrow its dataset")
	}
}
