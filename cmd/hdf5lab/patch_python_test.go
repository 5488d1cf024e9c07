package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/patch"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace"
)

// A patchCase is one program of testdata/patches, in a directory of its own.
type patchCase struct {
	name, dir, expected string
	settings            map[string]string
	isNearMiss          bool
}

const caseHead = "import sys\nimport zlib\n\nimport h5py\nimport netCDF4\nimport numpy as np\n\nN = int(sys.argv[1])\n"

// layOutCases saves every third program with CRLF, and those that can be in Latin-1.
func layOutCases(t *testing.T, root, file string) (cases []patchCase) {
	all := testbed.Read(t, testbed.Root(), "cmd/hdf5lab/testdata/patches", file)
	for i, text := range strings.Split(all, "\n== ")[1:] {
		head, body, _ := strings.Cut(text, "\n")
		fields := append(strings.Split(head, ": "), "")
		c := patchCase{fields[0], filepath.Join(root, fields[0]), fields[1], map[string]string{}, file != "cures.txt"}
		if key, value, isSet := strings.Cut(fields[2], "="); isSet {
			c.settings[key] = value
		}
		job, store, hasStore := strings.Cut(body, "-- store.py\n")
		if job = caseHead + job; i%3 == 2 {
			job = strings.ReplaceAll(job, "\n", "\r\n")
		}
		if latin := strings.ReplaceAll(job, "öß", "\xf6\xdf"); latin != job {
			job = "# coding: latin-1\n" + latin
		}
		if testbed.Write(t, c.dir, "job.py", job); hasStore {
			testbed.Write(t, c.dir, "store.py", "import h5py\n\n"+store)
		}
		cases = append(cases, c)
	}
	return cases
}

// propose lets every site count as slow, so that no time decides.
func (c patchCase) propose(t *testing.T, recorded *trace.Trace, all patch.Facts) patch.Proposals {
	facts, scratch := all, t.TempDir()
	if len(c.settings) > 0 {
		facts, _ = patch.Gather(recorded, c.settings, 1e9) // it has been read before
	}
	facts.Directory, facts.LeastS = c.dir, 0
	facts.Uses = slices.DeleteFunc(slices.Clone(facts.Uses),
		func(use *patch.Use) bool { return filepath.Dir(use.Stack[0].File) != c.dir })
	for _, use := range facts.Uses {
		use.Seconds = 100
	}
	testbed.Check(t, patch.Prepare(scratch, facts, false))
	testbed.Run(t, scratch, patch.Command...).Expect(t, 0)
	testbed.Check(t, patch.Finish(scratch, c.dir))
	proposals, err := patch.Parse([]byte(testbed.Read(t, scratch, patch.ProposalsFile)))
	testbed.Check(t, err)
	return proposals
}

func (c patchCase) expect(t *testing.T, proposals patch.Proposals) {
	var edits []patch.Edit
	if len(proposals.All) > 0 {
		edits = proposals.All[0].Edits
	}
	said := fmt.Sprint(edits)
	if c.isNearMiss {
		said = fmt.Sprint(proposals.Refusals) + strings.Repeat(" right", min(1, len(edits)))
	}
	for part := range strings.SplitSeq(c.expected, "; ") {
		if !strings.Contains(said, part) {
			t.Errorf("%s: want %q, and got %v with the refusals %v", c.name, part, edits, proposals.Refusals)
		}
	}
}

// Each patch has to give the same output at the recorded size, and at a larger, a smaller and an empty one.
func TestPatchesOfPythonAreRightOnOtherInputs(t *testing.T) {
	t.Parallel()
	root, err := filepath.EvalSymlinks(t.TempDir())
	testbed.Check(t, err)
	l, sizes := lab{t, root}, []string{"200", "701", "3", "0"}
	cases := slices.Concat(layOutCases(t, root, "cures.txt"), layOutCases(t, root, "near-misses.txt"))
	driver := []string{
		testbed.H5py(t),
		filepath.Join(testbed.Root(), "cmd/hdf5lab/testdata/patches/site-packages/cases.py"),
	}
	var dirs []string
	for _, c := range cases {
		dirs = append(dirs, c.dir)
	}
	l.record(slices.Concat(driver, sizes[:1], dirs)...)
	recorded, err := trace.Open(filepath.Join(root, traceDir))
	testbed.Check(t, err)
	facts, err := patch.Gather(recorded, nil, 0)
	testbed.Check(t, err)

	var patched, pairs []string
	for _, c := range cases {
		proposals := c.propose(t, recorded, facts)
		if c.expect(t, proposals); len(proposals.All) > 0 {
			copied := c.dir + " patched"
			testbed.Check(t, os.CopyFS(copied, os.DirFS(c.dir)))
			testbed.Write(t, copied, patch.FixName, patch.FileText(proposals.All[0].Diff(), "A sentence."))
			testbed.Run(t, copied, "patch", "-p1", "-i", patch.FixName).Expect(t, 0)
			patched, pairs = append(patched, c.dir), append(pairs, c.dir, copied)
		}
	}
	l.run(slices.Concat(driver, []string{strings.Join(sizes, ",")}, pairs)...)
	for _, dir := range patched {
		for _, size := range sizes {
			name := "printed-" + size + ".txt"
			before, after := testbed.Read(t, dir, name), testbed.Read(t, dir+" patched", name)
			if before != after || size == sizes[0] && strings.Contains(before, "raised") {
				t.Errorf("%s at size %s: before\n%.400s\nafter\n%.400s\nwith\n%s", filepath.Base(dir), size, before, after,
					testbed.Read(t, dir+" patched", patch.FixName))
				break
			}
		}
	}
}
