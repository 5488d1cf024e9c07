package inject

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Digest is the content of the HDF5 files that a run wrote.
type Digest struct {
	FileBytes float64
	Files     int
	// Unreadable names an object whose content is not known, if there is one.
	Unreadable string
	objects    []object
}

// An object is one hashed item. Its file is identified by position, since file names often hold a date or a job number.
type object struct {
	file                 int
	fileName, name, hash string
}

func (o object) String() string { return o.fileName + ":" + o.name }

// ParseDigest reads the output of the digest program.
func ParseDigest(output string) (d Digest) {
	var fileName string
	for line := range strings.Lines(output) {
		head, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if head == "file" {
			size, name, _ := strings.Cut(rest, " ")
			bytes, _ := strconv.ParseFloat(size, 64) // a size that cannot be read counts as none
			d.FileBytes += bytes
			d.Files++
			fileName = name
			continue
		}
		one := object{d.Files, fileName, rest, head}
		d.objects = append(d.objects, one)
		if head == "unreadable" && d.Unreadable == "" {
			d.Unreadable = one.String()
		}
	}
	return d
}

// Objects counts what was hashed.
func (d Digest) Objects() int { return len(d.objects) }

// HasData reports whether more was hashed than the names of groups.
func (d Digest) HasData() bool {
	return slices.ContainsFunc(d.objects, func(o object) bool { return strings.Trim(o.hash, "0") != "" })
}

// Difference names the first way in which two digests differ, or returns "".
func (d Digest) Difference(other Digest) string {
	key := func(o object) string { return fmt.Sprint(o.file, o.name) }
	theirs := map[string]object{}
	for _, o := range other.objects {
		theirs[key(o)] = o
	}
	for _, o := range d.objects {
		if twin, ok := theirs[key(o)]; !ok {
			return o.String() + " is in only one of them"
		} else if twin.hash != o.hash {
			return o.String() + " differs"
		}
		delete(theirs, key(o))
	}
	for _, o := range other.objects {
		if _, left := theirs[key(o)]; left {
			return o.String() + " is in only one of them"
		}
	}
	return ""
}
