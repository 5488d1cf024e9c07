package diagnose

import (
	"testing"

	"hdf5lab/internal/profile"
	"hdf5lab/internal/trace"
)

// A library that is linked into the program, or is a package above h5py, shows only in the line that calls it.
func TestTheLineSaysWhetherAFlushIsTheUsersOwn(t *testing.T) {
	for line, isOwn := range map[string]bool{
		"CHECK(H5Fflush(file, H5F_SCOPE_GLOBAL));": true, "call H5FFLUSH_F(file, scope, ierr)": true, "out.flush()": true,
		"nc_enddef(file);": false, "VecView(field, viewer);": false, "table.write(path)": false,
	} {
		p := healthy()
		p.Habits.Flushes = profile.Cost{Calls: 100, NS: 1e9}
		p.Sites = []profile.Site{{Place: "main.c:7", Activity: profile.Finishing, NS: 1e9}}
		p.Excerpts = map[string]trace.Excerpt{"main.c:7": {First: 7, Lines: []string{line}}}
		if f := flushing(p); len(f.Cures) > 0 != isOwn {
			t.Errorf("%s: %+v", line, f)
		}
	}
}
