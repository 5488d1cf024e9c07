package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Digest is the content of the HDF5 files that a run wrote.
type Digest struct {
	FileBytes float64
	Files     int
	// version tells how the hashes were made. Only those of one version compare.
	version string
	ended   bool
	objects []object
}

// An object is one hashed item. Its file is identified by position, since file names often hold a date or a job number.
type object struct {
	file           int
	fileName, name string
	// hash is the hash of the object's values. Where the values could not be decoded, hash covers only the shape, and
	// stored is the hash of the stored bytes. Both are empty for an object that could not be read.
	hash, stored string
}

func (o object) key() string { return fmt.Sprint(o.file, o.name) }

// ParseDigest reads the output of the digest program.
func ParseDigest(output string) (d Digest) {
	var fileName string
	for line := range strings.Lines(output) {
		head, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		one := object{file: d.Files, fileName: fileName, name: rest}
		switch hashes, isStored := strings.CutPrefix(head, "stored:"); {
		case head == "version":
			d.version = rest
		case head == "end":
			d.ended = true
		case head == "file":
			size, name, _ := strings.Cut(rest, " ")
			bytes, _ := strconv.ParseFloat(size, 64) // a size that cannot be read counts as none
			d.FileBytes += bytes
			d.Files++
			fileName = name
		case isStored:
			one.hash, one.stored, _ = strings.Cut(hashes, ":")
			d.objects = append(d.objects, one)
		case head == "unreadable":
			d.objects = append(d.objects, one)
		default:
			one.hash = head
			d.objects = append(d.objects, one)
		}
	}
	return d
}

// Objects counts what was hashed.
func (d Digest) Objects() int { return len(d.objects) }

// HasData reports whether more was hashed than the names of groups.
func (d Digest) HasData() bool {
	return slices.ContainsFunc(d.objects, func(o object) bool { return o.hash == "" || strings.Trim(o.hash, "0") != "" })
}

// IsWhole is false if the digest program did not finish. The first version prints no end line, and counts as whole.
func (d Digest) IsWhole() bool { return d.ended || d.version == "" }

// Compare returns the first way in which two digests differ. If there is none, it returns the first object that it
// cannot compare.
func (d Digest) Compare(other Digest) (m Mismatch) {
	if !d.IsWhole() || !other.IsWhole() {
		return Mismatch{Kind: CutShort}
	}
	if d.version != other.version && d.Files+other.Files > 0 {
		return Mismatch{Kind: OtherRelease}
	}
	theirs := map[string]object{}
	for _, o := range other.objects {
		theirs[o.key()] = o
	}
	for _, o := range d.objects {
		twin, inBoth := theirs[o.key()]
		delete(theirs, o.key())
		switch {
		case !inBoth:
			return o.mismatch(InOneOnly)
		case o.hash == "" && twin.hash == "":
			m = cmp.Or(m, o.mismatch(Unreadable))
		case o.stored != twin.stored && o.hash != "" && twin.hash != "":
			m = cmp.Or(m, o.mismatch(Undecoded))
		case o.hash != twin.hash:
			return o.mismatch(OtherValues)
		}
	}
	for _, o := range other.objects {
		if _, left := theirs[o.key()]; left {
			return o.mismatch(InOneOnly)
		}
	}
	return m
}

func (o object) mismatch(kind MismatchKind) Mismatch { return Mismatch{kind, o.fileName, o.name} }
