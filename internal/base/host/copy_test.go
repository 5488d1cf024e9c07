package host

import (
	"os"
	"testing"
)

func TestACopyStaysOutOfAReadOnlyDirectory(t *testing.T) {
	dir := t.TempDir()
	if got := RepackedName(dir+"/a.nc", nil); got != dir+"/a-repacked.nc" {
		t.Error(got)
	}
	if err := os.Chmod(dir, 0o555); err != nil {
		t.Fatal(err)
	}
	if got := RepackedName(dir+"/a.nc", []string{"./a-repacked.nc"}); got != "./a-repacked-2.nc" {
		t.Error(got)
	}
}
