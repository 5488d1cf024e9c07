package runner_test

import (
	"path/filepath"
	"testing"
	"time"

	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/safety/private"
	"hdf5lab/internal/testing/testbed"
)

func TestRecoveryAfterAKillWaitsForTheLock(t *testing.T) {
	lab, ignore := t.TempDir(), func(string) {}
	_, unlock, err := store.Lock(t.Context(), lab, ignore)
	testbed.Check(t, err)
	testbed.Check(t, private.Pointer{Lab: lab, Copies: "copies"}.Write(filepath.Join(lab, private.PointerFile)))

	testbed.Check(t, runner.Recover(t.Context(), lab, ignore))
	if len(store.UnfinishedIn(lab)) == 0 {
		t.Fatal("a run was recovered while its lab was locked")
	}
	time.AfterFunc(200*time.Millisecond, unlock)
	testbed.Check(t, runner.RecoverAfterKill(t.Context(), lab, ignore))
	if len(store.UnfinishedIn(lab)) > 0 {
		t.Error("the run was not recovered once the lock was free")
	}
}
