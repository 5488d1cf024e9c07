package private

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"hdf5lab/internal/base/host"
)

// These names are those of the library's view.c, which describes the tree.
const (
	privateDir, treeDir = "private", "tree"
	namesDir, gone      = ".hdf5lab-names", "-"
	ownModeMark         = ".hdf5lab-own-mode"
)

// A Private run sees the earlier state of the files, and changes them only in its scratch directory.
type Private struct{ watch }

// A Confinement says what Landlock is to do for a private run. The zero value leaves it off.
type Confinement struct {
	On bool
	// Optional: the run may go on where a node has no Landlock. ClosesPorts: it can make no TCP connection.
	Optional, ClosesPorts bool
}

// Confinement returns the confinement for the private runs that follow this real run.
func (r Report) Confinement(hasLandlock, launches bool) Confinement {
	return Confinement{On: hasLandlock, Optional: r.IsWhollySeen(),
		ClosesPorts: !r.IsWhollySeen() && !r.UsesPorts && !launches && r.Unseen != nil && r.Unseen[0].Kind != NotWatched}
}

func (c Confinement) words() string {
	words := "files"
	if c.Optional {
		words += " if-possible"
	}
	if c.ClosesPorts {
		words += " ports"
	}
	return words
}

// BeginPrivate lays out the earlier state in a run's scratch directory, whose path has no link. It copies no file.
func BeginPrivate(scratch string, earlier Earlier, confinement Confinement) (*Private, error) {
	p := &Private{watch{Dir: filepath.Join(scratch, privateDir)}}
	p.changed = func(all notes) []string { return all.texts("changed") }
	p.content = func(path string) string { return unlessBehindLink(p.Content(path)) }
	err := errors.Join(os.Mkdir(p.Dir, 0o700), os.Mkdir(p.inTree("/"), 0o777),
		os.WriteFile(filepath.Join(p.Dir, completeFile), nil, 0o600))
	if confinement.On {
		err = errors.Join(err, os.Symlink(confinement.words(), filepath.Join(p.Dir, "landlock")))
	}
	// Like every other path of the run's, that of a copy must have no link in it.
	if dir, err := filepath.EvalSymlinks(earlier.Copies); err == nil {
		earlier.Copies = dir
	}
	noDirectory := map[string]bool{}
	for _, entry := range earlier.Entries {
		if err != nil {
			break
		}
		// What the first run made inside a new directory is gone with that.
		if entry.Path != filepath.Join("/", entry.Path) || entry.Path == "/" || hasAncestorIn(entry.Path, noDirectory) {
			continue
		}
		switch noDirectory[entry.Path] = entry.Was != Directory; entry.Was {
		case Directory:
			// The first run may have left it read-only.
			err = errors.Join(os.MkdirAll(p.inTree(entry.Path), 0o777),
				os.Symlink(gone, filepath.Join(p.inTree(entry.Path), ownModeMark)))
		case Kept:
			err = p.redirect(entry.Path, earlier.CopyOf(entry))
		default:
			err = p.redirect(entry.Path, gone)
		}
	}
	return p, err
}

func hasAncestorIn(path string, paths map[string]bool) bool {
	for path = filepath.Dir(path); path != "/" && !paths[path]; {
		path = filepath.Dir(path)
	}
	return path != "/"
}

func (p *Private) inTree(path string) string { return filepath.Join(p.Dir, treeDir, path) }

func (p *Private) nameLink(path string) string {
	return filepath.Join(p.inTree(filepath.Dir(path)), namesDir, filepath.Base(path))
}

// redirect makes the run see the file below at a path, or no file if below is gone.
func (p *Private) redirect(path, below string) error {
	link := p.nameLink(path)
	if err := os.MkdirAll(filepath.Dir(link), 0o777); err != nil {
		return err
	}
	return os.Symlink(below, link)
}

// Replace lets the run see another file at a path, before it starts. Neither path may have a link in it.
func (p *Private) Replace(path, by string) error {
	return errors.Join(host.IgnoreMissing(os.Remove(p.nameLink(path))), p.redirect(path, by))
}

// Content returns the file that the run sees at a path with no link in it, or "" for one that it has removed.
func (p *Private) Content(path string) string {
	if _, err := os.Lstat(p.inTree(path)); err == nil {
		return p.inTree(path)
	}
	for moved := path; len(moved) > 1; moved = filepath.Dir(moved) {
		if below, err := os.Readlink(p.nameLink(moved)); err == nil && below == gone {
			return ""
		} else if err == nil {
			return below + strings.TrimPrefix(path, moved)
		}
	}
	return path
}
