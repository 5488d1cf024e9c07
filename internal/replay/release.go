package replay

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/trace"
)

// An encoded property list has a version, its class, each property as a name, a zero and a value, and a last zero. It
// includes the default values, which would override the defaults of another release. That release also refuses a name
// which it does not know. So only the properties that the program has changed are carried over.

// A release is an installed HDF5, with its default lists by their classes.
type release struct {
	path, version string
	defaults      map[byte]properties
}

// properties has encoded values by their names.
type properties map[string]string

const listHeadBytes = 2

// nestedList returns the property list inside a value, and the size of that value; or 0. Only one property holds a
// list. Its value is a flag, the size of the next field, the list's length, and the list.
func nestedList(name, value string) (list string, size int) {
	var length [8]byte
	if name != "external link fapl" || len(value) < 2 || value[0] == 0 || int(value[1]) > min(len(length), len(value)-2) {
		return "", 0
	}
	start := 2 + copy(length[:], value[2:2+value[1]])
	if bytes := binary.LittleEndian.Uint64(length[:]); bytes <= uint64(len(value)-start) {
		return value[start : start+int(bytes)], start + int(bytes)
	}
	return "", 0
}

// split cuts an encoded list into properties at their names, since no value says how long it is. A value that equals
// its default in usual is skipped whole, so no name is looked for inside it.
func split(list string, names []string, usual properties) (own properties, order []string) {
	own = properties{}
	nameAt := func(at int) string {
		i := slices.IndexFunc(names, func(name string) bool {
			_, isTaken := own[name]
			return !isTaken && strings.HasPrefix(list[at:], name+"\x00")
		})
		if i < 0 {
			return ""
		}
		return names[i]
	}
	for at := listHeadBytes; at < len(list)-1 && nameAt(at) != ""; {
		name := nameAt(at)
		own[name], order, at = "", append(order, name), at+len(name)+1
		end := at
		if _, size := nestedList(name, list[at:]); size > 0 {
			end += size
		} else if strings.HasPrefix(list[at:], usual[name]) {
			end += len(usual[name])
		}
		for end < len(list)-1 && nameAt(end) == "" {
			end++
		}
		own[name], at = list[at:end], end
	}
	return own, order
}

func loadRelease(path string, describe func(library string) (string, error)) (release, error) {
	var printed struct {
		Version string
		Lists   []struct {
			Encoded string
			Names   []string
		}
	}
	text, err := describe(path)
	if err == nil {
		err = json.Unmarshal([]byte(text), &printed)
	}
	r := release{path, printed.Version, map[byte]properties{}}
	for _, list := range printed.Lists {
		if encoded, _ := hex.DecodeString(list.Encoded); len(encoded) > listHeadBytes {
			r.defaults[encoded[1]], _ = split(string(encoded), list.Names, nil)
		}
	}
	return r, err
}

// FindLibrary returns the path of a shared HDF5 library. It takes the library, the prefix that it is installed under,
// or a program in that prefix's bin.
func FindLibrary(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case strings.Contains(filepath.Base(path), ".so"):
		return path, nil
	case !info.IsDir():
		path = filepath.Dir(filepath.Dir(path))
	}
	for _, pattern := range []string{
		"lib*/libhdf5.so*", "libhdf5.so*", "lib/*/libhdf5_serial.so*", "lib*/python3*/site-packages/h5py.libs/libhdf5-*.so*",
	} {
		if found, _ := fs.Glob(os.DirFS(path), pattern); found != nil { // the patterns are sound
			return filepath.Join(path, found[0]), nil
		}
	}
	return "", fmt.Errorf("%s has no lib/libhdf5.so; name the prefix of an HDF5, or its shared library", path)
}

// A translation makes the lists of the recorded release into those of another.
type translation struct {
	from, to release
	// lost names the properties that the program has changed and the other release does not have.
	lost  []string
	known map[string]string
}

func (p *Plan) translationTo(other string, describe func(library string) (string, error)) (*translation, error) {
	if len(p.software.libraries) != 1 {
		return nil, fmt.Errorf("the program uses %d HDF5 libraries, and only one can be replaced", len(p.software.libraries))
	}
	path, err := FindLibrary(other)
	if err != nil {
		return nil, err
	}
	t, recorded := &translation{known: map[string]string{}}, p.software.libraries[0]
	if t.to, err = loadRelease(path, describe); err != nil {
		return nil, fmt.Errorf("%s cannot be loaded: %w", path, err)
	}
	if p.software.mayLoad(recorded.path, "libhdf5") {
		t.from, _ = loadRelease(recorded.path, describe) // then it has no version
	}
	if t.from.version != recorded.version {
		return nil, fmt.Errorf(
			"the recorded HDF5 %s is needed too, to tell its defaults from the program's choices, and %s is not that",
			recorded.version,
			recorded.path,
		)
	}
	return t, nil
}

// The newest format of a release is its default for the upper bound.
const lowestFormat, highestFormat = "libver_low_bound", "libver_high_bound"

func (t *translation) list(recorded string) string {
	if known, isKnown := t.known[recorded]; isKnown || len(recorded) <= listHeadBytes {
		return cmp.Or(known, recorded)
	}
	from, to := t.from.defaults[recorded[1]], t.to.defaults[recorded[1]]
	if from == nil {
		return recorded
	}
	own, order := split(recorded, slices.Sorted(maps.Keys(from)), from)
	list := recorded[:listHeadBytes]
	for _, name := range order {
		value := own[name]
		if _, exists := to[name]; value == from[name] {
			continue
		} else if !exists {
			t.lost = usertext.AppendNew(t.lost, name)
			continue
		}
		if (name == lowestFormat || name == highestFormat) && (value == from[highestFormat] || value > to[highestFormat]) {
			value = to[highestFormat]
		}
		if nested, _ := nestedList(name, value); len(nested) > listHeadBytes && t.from.defaults[nested[1]][name] == "" {
			nested = t.list(nested)
			value = "\x01\x08" + string(binary.LittleEndian.AppendUint64(nil, uint64(len(nested)))) + nested
		}
		list += name + "\x00" + value
	}
	t.known[recorded] = list + "\x00"
	return t.known[recorded]
}

// apply leaves the creation list of a dataset as it is: that is stored in files, so every release reads it.
func (t *translation) apply(e trace.Event) trace.Event {
	if e.Transfer != nil && e.Transfer.List != "" {
		return e.WithTransfer(func(own *trace.Transfer) { own.List = t.list(own.List) })
	}
	e.Arguments = slices.Clone(e.Arguments)
	for i, a := range e.Arguments {
		if strings.IndexByte("pad", a.Letter) >= 0 {
			e.Arguments[i].Texts = append([]string{t.list(a.Texts[0])}, a.Texts[1:]...)
		}
	}
	return e
}

// softwareOf returns what a replay on the other release loads. It leaves out the program's own filters and MPI, since
// those are built for the recorded library.
func (t *translation) softwareOf(recorded software) software {
	other := library{t.to.path, t.to.version, recorded.libraries[0].needsMPI}
	return software{libraries: []*library{&other}, recordingDir: recorded.recordingDir}
}
