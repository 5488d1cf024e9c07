package compare

import "strings"

// A MismatchKind says why two digests are not known to be equal.
type MismatchKind int

// The kinds.
const (
	None MismatchKind = iota
	// These two show that the content differs.
	OtherValues
	InOneOnly
	// These leave it unknown. Undecoded: a filter is missing, and the stored bytes differ.
	Unreadable
	Undecoded
	CutShort
	OtherRelease
)

// A Mismatch is the result of comparing two digests. The zero value stands for equal content.
type Mismatch struct {
	Kind MismatchKind
	// Object is a path inside File. That of an attribute ends with @ and its name.
	File, Object string
}

// IsDifference reports content that is known to differ.
func (m Mismatch) IsDifference() bool { return m.Kind == OtherValues || m.Kind == InOneOnly }

// Attribute returns the path of an attribute whose values differ, if the setting "compare" in lab.ini can name that
// path. Otherwise it returns "".
func (m Mismatch) Attribute() string {
	if m.Kind != OtherValues || !strings.Contains(m.Object, "@") || strings.ContainsAny(m.Object, ", \t\n") {
		return ""
	}
	return m.Object
}

// String is a clause.
func (m Mismatch) String() string {
	object := m.File + ":" + m.Object
	return [...]string{
		None:         "the files are equal",
		OtherValues:  object + " differs",
		InOneOnly:    object + " is in only one of them",
		Unreadable:   object + " cannot be read",
		Undecoded:    object + " cannot be decoded here, and is stored differently",
		CutShort:     "the files could not be read to their end",
		OtherRelease: "the runs were made by different releases of hdf5lab",
	}[m.Kind]
}
