package compare

import "testing"

func digestOf(objects string) Digest {
	return ParseDigest("version 2\nfile 800 out.h5\n" + objects + "\nend\n")
}

func TestTheFirstDifferenceBeatsWhatIsUnknown(t *testing.T) {
	for _, c := range []struct {
		a, b string
		kind MismatchKind
		name string
	}{
		{"a1 /x\nb2 /y", "b2 /y\na1 /x", None, ""},
		{"a1 /x\nb2 /y", "a1 /x\nb3 /y", OtherValues, "/y"},
		{"a1 /x\nb2 /y", "a1 /x", InOneOnly, "/y"},
		{"a1 /x", "a1 /x\nb2 /y", InOneOnly, "/y"},
		{"unreadable /x", "unreadable /x", Unreadable, "/x"},
		{"unreadable /x", "a1 /x", OtherValues, "/x"},
		{"unreadable /x\nb2 /y", "unreadable /x\nb3 /y", OtherValues, "/y"},
		{"stored:a1:c1 /x", "stored:a1:c1 /x", None, ""},
		{"stored:a1:c1 /x", "stored:a1:c2 /x", Undecoded, "/x"},
	} {
		m := digestOf(c.a).Compare(digestOf(c.b))
		if m.Kind != c.kind || m.Object != c.name || m.IsDifference() != (c.kind == OtherValues || c.kind == InOneOnly) {
			t.Errorf("%q against %q: %s", c.a, c.b, m)
		}
	}
}

func TestOnlyWholeDigestsOfOneReleaseCompare(t *testing.T) {
	for text, want := range map[string]MismatchKind{
		"version 2\nfile 800 out.h5\na1 /x\n":       CutShort,
		"version 3\nfile 800 out.h5\na1 /x\nend\n":  OtherRelease,
		"version 2\nfile 900 job7.h5\na1 /x\nend\n": None,
	} {
		if m := digestOf("a1 /x").Compare(ParseDigest(text)); m.Kind != want {
			t.Errorf("%q: %s", text, m)
		}
	}
}

func TestAnAttributeThatDiffersIsNamed(t *testing.T) {
	for name, want := range map[string]string{"/d@made": "/d@made", "/@stamp": "/@stamp", "/d": "", "/d@made at": ""} {
		if got := digestOf("a1 " + name).Compare(digestOf("a2 " + name)).Attribute(); got != want {
			t.Errorf("%s gives %q", name, got)
		}
	}
}
