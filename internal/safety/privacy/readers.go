// Package privacy keeps what hdf5lab copies from being more visible than its origin: by the modes of files, and by
// keeping them out of git. It never gives a file more than the umask, or the directory's default ACL, would.
package privacy

import (
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// These are the bits of one class in a mode, and the tags of Linux's ACL entries.
const (
	read, search                                   = 4, 1
	namedUser, owningGroup, namedGroup             = 2, 4, 8
	groupBits, otherBits               fs.FileMode = 0o070, 0o007
)

// A principal is a user or a group other than a file's owner.
type principal struct {
	isGroup bool
	id      uint32
}

// An access says what a file grants. members has the permission bits of the file's group, and of each user and group
// that its ACL names. The mask, which is the group's part of the mode, limits those bits.
type access struct {
	members      map[principal]fs.FileMode
	mask, others fs.FileMode
}

func accessOf(path string) (access, error) {
	info, err := os.Stat(path)
	if err != nil {
		return access{}, err
	}
	group := principal{true, info.Sys().(*syscall.Stat_t).Gid}
	a := access{map[principal]fs.FileMode{group: 7}, info.Mode() & groupBits >> 3, info.Mode() & otherBits}
	const headBytes, entryBytes = 4, 8
	acl := make([]byte, 8<<10)
	size, _ := unix.Getxattr(path, "system.posix_acl_access", acl) // most files have none
	for at := headBytes; at+entryBytes <= size; at += entryBytes {
		order := binary.LittleEndian
		bits, id := fs.FileMode(order.Uint16(acl[at+2:])), order.Uint32(acl[at+4:])
		switch tag := order.Uint16(acl[at:]); tag {
		case owningGroup:
			a.members[group] = bits
		case namedUser, namedGroup:
			a.members[principal{tag == namedGroup, id}] = bits
		}
	}
	return a, nil
}

// isOpenToAll reports that everyone has a permission. It is false if even one user or group is denied it.
func (a access) isOpenToAll(need fs.FileMode) bool {
	for _, bits := range a.members {
		if bits&a.mask&need == 0 {
			return false
		}
	}
	return a.others&need != 0
}

// Readers are those who can read all of some files, besides the user. The zero value is nobody.
type Readers struct {
	all  bool
	some map[principal]bool
}

// ReadersOf returns who can read every origin, for copies that will lie in dir. Readers must also be able to search the
// directories on the way to an origin, except those that hold dir too. If the permissions of an origin cannot be read,
// nobody is a reader.
func ReadersOf(dir string, origins ...string) Readers {
	r, home, seen := Readers{all: true}, resolved(dir)+"/", map[string]bool{}
	for _, origin := range origins {
		origin = resolved(origin)
		if info, err := os.Stat(origin); err != nil || !info.IsDir() {
			r.require(origin, read)
			origin = filepath.Dir(origin)
		}
		for up := origin; !seen[up] && up != "/" && !strings.HasPrefix(home, up+"/"); up = filepath.Dir(up) {
			seen[up] = true
			r.require(up, search)
		}
	}
	return r
}

func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path
}

func (r *Readers) require(path string, need fs.FileMode) {
	a, _ := accessOf(path) // the zero value grants nothing
	if a.isOpenToAll(need) {
		return
	}
	some := map[principal]bool{}
	for member, bits := range a.members {
		some[member] = bits&a.mask&need != 0 && (r.all || r.some[member])
	}
	r.all, r.some = false, some
}

// Limit gives a file or a directory the mode that it would usually have, less the bits for anyone who is no reader.
func (r Readers) Limit(path string, usual fs.FileMode) error {
	a, err := accessOf(path)
	if err != nil {
		return err
	}
	if !r.all {
		usual &^= otherBits
		for member, bits := range a.members {
			if bits != 0 && !r.some[member] {
				usual &^= groupBits
			}
		}
	}
	info, err := os.Stat(path)
	if err != nil || info.Mode().Perm() == usual.Perm() {
		return err
	}
	return os.Chmod(path, usual.Perm()|info.Mode()&fs.ModeSetgid)
}
