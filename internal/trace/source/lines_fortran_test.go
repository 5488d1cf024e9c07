package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/internal/trace"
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
		activity trace.Activity
		want     int
	}{{1, trace.Reading, 5}, {1, trace.Opening, 4}, {1, trace.Writing, 1}, {2, trace.Reading, 2}} {
		if got := fortranLine(file, c.line, 7, Call{Activity: c.activity}); got != c.want {
			t.Errorf("%+v gives %d", c, got)
		}
	}
}

func TestAnOptimisedFortranCallIsNotLeftOnALaterLine(t *testing.T) {
	file := filepath.Join(t.TempDir(), "writer.f90")
	source := "program w\n call h5dcreate_f(a)\n call h5dwrite_f(a)\n call h5dclose_f(a); call h5sclose_f(b)\n" +
		" call save(a)\n call h5fclose_f(f)\nend program\n"
	if err := os.WriteFile(file, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		line     int
		activity trace.Activity
		want     int
	}{
		{4, trace.Writing, 3}, {4, trace.Creating, 2}, {4, trace.Opening, 4}, {5, trace.Writing, 5},
		{7, trace.Finishing, 6}, {1, trace.Activities, 0}, {5, trace.Activities, 5},
	} {
		if got := fortranLine(file, c.line, c.line+1, Call{Activity: c.activity}); got != c.want {
			t.Errorf("%+v gives %d", c, got)
		}
	}
}

func TestAFortranCallIsNotLeftOnTheEndOfItsProcedure(t *testing.T) {
	file := filepath.Join(t.TempDir(), "writer.f90")
	source := "subroutine other\n call h5fcreate_f(b)\nend subroutine\nprogram w\n call h5fcreate_f(a)\n" +
		" call h5gcreate_f(a)\n call h5gcreate_f(b)\n" + strings.Repeat(" x = 1\n", 9) + "end program\n"
	if err := os.WriteFile(file, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	for function, want := range map[string]int{"H5Fcreate": 5, "H5Gcreate2": 0, "H5Dcreate2": 0} {
		if got := fortranLine(file, 17, 17, Call{trace.Creating, function}); got != want {
			t.Errorf("%s is put on line %d, not on %d", function, got, want)
		}
	}
}
