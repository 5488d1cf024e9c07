package subject

import (
	"testing"

	"hdf5lab/config"
)

func TestEveryKnobHasItsRow(t *testing.T) {
	rows := 0
	for _, setting := range config.Settings() {
		if _, known := knobOf(setting.Key); known != (setting.Role == config.Knob) {
			t.Errorf("%s is a %s setting, and having a row is %t", setting.Key, setting.Role, known)
		} else if known {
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
	if firstHazard(config.Default(), to, func(knob, string) string { return "" }) == "" {
		t.Error("it has no hazard")
	}
}
