package profile_test

import (
	"testing"

	"hdf5lab/internal/language"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/testing/madeup"
	"hdf5lab/internal/testing/testbed"
)

func TestASlowCloseAtExitDoesNotHideTheLanguage(t *testing.T) {
	p := madeup.NewProcess(0)
	p.Site = madeup.Line(3, nil)
	p.Create("/out.h5")
	p.Site, p.NS = nil, 1e9
	p.Call("H5close", 0, 0)
	summary, err := profile.Summarise(madeup.Store(t, p))
	testbed.Check(t, err)
	seen := summary.Observation()
	if got := seen.Interface([]string{"./job"}); got != language.H5py {
		t.Errorf("job.py is taken for %s, from the sites %+v", got, seen.Sites)
	}
	if !profile.FromObservation(seen, 2).InPython {
		t.Error("job.py is not taken for Python")
	}
}
