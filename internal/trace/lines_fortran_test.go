package trace

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFortranCallWithoutALineIsFoundInTheSource(t *testing.T) {
	file := filepath.Join(t.TempDir(), "reader.F90")
	source := "if (a) then\n  call h5dread_f(x)\nelse\n  CALL H5Dopen_f(y)\n  call h5dread_f(y)\n" +
		"  ! call h5dread_f(z)\n  print *, y\nend if\n"
	if err := os.WriteFile(file, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		line     int
		activity Activity
		want     int
	}{{1, Reading, 5}, {1, Opening, 4}, {1, Writing, 1}, {2, Reading, 2}} {
		if got := fortranLine(file, c.line, 7, c.activity); got != c.want {
			t.Errorf("%+v gives %d", c, got)
		}
	}
}
