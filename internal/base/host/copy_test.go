package host

import (
	"os"
	"testing"
)

func TestACopyStaysOutOfAReadOnlyDirectory(t *testing.T) {
	dir := t.TempDir()
	if got := RepackedName(dir+"/a.nc", nil); got != dir+"/repacked/a.nc" {
		t.Error(got)
	}
	if err := os.Chmod(dir, 0o555); err != nil {
		t.Fatal(err)
	}
	if got := RepackedName(dir+"/a.nc", []string{"repacked/a.nc"}); got != "repacked-2/a.nc" {
		t.Error(got)
	}
}
