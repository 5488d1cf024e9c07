package privacy_test

import (
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"hdf5lab/internal/safety/privacy"
	"hdf5lab/internal/testing/testbed"
)

func fileWithMode(t *testing.T, dir, name string, mode fs.FileMode) string {
	path := testbed.Write(t, dir, name, "text")
	testbed.Check(t, os.Chmod(path, mode))
	return path
}

// limited returns the mode that a copy gets.
func limited(t *testing.T, duplicate string, usual fs.FileMode, origins ...string) fs.FileMode {
	testbed.Check(t, privacy.ReadersOf(filepath.Dir(duplicate), origins...).Limit(duplicate, usual))
	info, err := os.Stat(duplicate)
	testbed.Check(t, err)
	return info.Mode().Perm()
}

func TestACopyIsNoMoreVisibleThanItsOrigins(t *testing.T) {
	for _, c := range []struct{ script, data, dataDir, usual, want fs.FileMode }{
		{0o644, 0o644, 0o755, 0o644, 0o644},
		{0o644, 0o644, 0o755, 0o600, 0o600},
		{0o600, 0o644, 0o755, 0o644, 0o600},
		{0o711, 0o644, 0o755, 0o644, 0o600},
		{0o644, 0o640, 0o755, 0o664, 0o660},
		{0o644, 0o644, 0o750, 0o644, 0o640},
		{0o644, 0o644, 0o711, 0o644, 0o644},
		{0o644, 0o644, 0o700, 0o644, 0o600},
		{0o604, 0o644, 0o755, 0o644, 0o600},
	} {
		top := t.TempDir()
		script, data := fileWithMode(t, top, "script", c.script), fileWithMode(t, top, "in/data", c.data)
		testbed.Check(t, os.Chmod(filepath.Dir(data), c.dataDir))
		testbed.Check(t, os.Chmod(top, 0o700)) // it hides the copy as well, so it does not count
		link := filepath.Join(top, "link")
		testbed.Check(t, os.Symlink(data, link))
		if got := limited(t, fileWithMode(t, top, "lab/copy", 0o600), c.usual, script, link, top); got != c.want {
			t.Errorf("%o gave %o", c, got)
		}
	}
}

func TestNobodyReadsWhatComesFromAMissingFile(t *testing.T) {
	dir := t.TempDir()
	if got := limited(t, fileWithMode(t, dir, "copy", 0o644), 0o644, filepath.Join(dir, "gone")); got != 0o600 {
		t.Errorf("got %o", got)
	}
}

func TestAnotherGroupIsNoReader(t *testing.T) {
	dir := t.TempDir()
	origin := fileWithMode(t, dir, "origin", 0o640)
	if err := os.Chown(origin, -1, os.Getegid()+1); err != nil {
		t.Skipf("this user has no second group: %v", err)
	}
	if got := limited(t, fileWithMode(t, dir, "copy", 0o644), 0o644, origin); got != 0o600 {
		t.Errorf("got %o", got)
	}
}

// letOnlyUserRead gives a file the ACL of `setfacl -m u:USER:r,g::-,o::-`.
func letOnlyUserRead(t *testing.T, path string, user uint32) {
	acl := binary.LittleEndian.AppendUint32(nil, 2)
	for _, entry := range [][2]uint32{{0x01, 6}, {0x02, 4}, {0x04, 0}, {0x10, 4}, {0x20, 0}} {
		acl = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(acl, entry[0]|entry[1]<<16), user)
	}
	if err := unix.Setxattr(path, "system.posix_acl_access", acl, 0); err != nil {
		t.Skipf("this file system has no ACLs: %v", err)
	}
}

func TestTheMaskOfAnACLIsNotTakenForTheGroup(t *testing.T) {
	dir := t.TempDir()
	origin := fileWithMode(t, dir, "origin", 0o600)
	letOnlyUserRead(t, origin, 1234)
	for user, want := range map[uint32]fs.FileMode{0: 0o600, 1234: 0o640, 1235: 0o600} {
		duplicate := fileWithMode(t, t.TempDir(), "copy", 0o644)
		if user != 0 {
			letOnlyUserRead(t, duplicate, user)
		}
		testbed.Check(t, os.Rename(duplicate, filepath.Join(dir, "copy")))
		if got := limited(t, filepath.Join(dir, "copy"), 0o644, origin); got != want {
			t.Errorf("a copy for user %d got %o, want %o", user, got, want)
		}
	}
}

func TestIgnoreAddsOnlyWhatIsMissing(t *testing.T) {
	dir := t.TempDir()
	testbed.Write(t, dir, privacy.IgnoreFile, "a\nmine")
	for range 2 {
		testbed.Check(t, privacy.Ignore(dir, "a", "b"))
	}
	if got := testbed.Read(t, dir, privacy.IgnoreFile); got != "a\nmine\nb\n" {
		t.Errorf("got %q", got)
	}
}
