// Package patch proposes changes to the user's source, from that source and the trace of a run. It writes none of the
// user's files, starts nothing, and does not judge a proposal: a private run does that.
package patch

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"hdf5lab/internal/base/usertext"
)

// ProposalsFile is the name under which a run keeps its Proposals.
const ProposalsFile = "proposals.json"

// Proposals are the patches that are worth a run, the best first, and the reasons why some lines have none.
type Proposals struct {
	All      []Proposal `json:"proposals"`
	Refusals []Refusal  `json:"refusals"`
}

// A Refusal has no place if it is about the whole program. Why is a clause.
type Refusal struct {
	Where string `json:"where"`
	Why   string `json:"why"`
}

// A Proposal is some edits, the costliest first, and the files that they change.
type Proposal struct {
	Edits []Edit `json:"edits"`
	Files []File `json:"files"`
}

// An Edit has a place in the source as it is, an instruction, and a clause for its price or "".
type Edit struct {
	Where string `json:"where"`
	What  string `json:"what"`
	Price string `json:"price"`
}

// A File has a path from the program's directory. Its texts are bytes, since they are in the user's encoding.
type File struct {
	Path         string `json:"path"`
	BeforeDigest string `json:"before_digest"`
	After        []byte `json:"after"`
	Diff         []byte `json:"diff"`
}

// Parse reads a ProposalsFile. A lab may be someone else's, so no path may lead out of the program's directory.
func Parse(data []byte) (p Proposals, err error) {
	if err := json.Unmarshal(data, &p); err != nil {
		return p, fmt.Errorf("%s: %w", ProposalsFile, err)
	}
	for _, proposal := range p.All {
		leadsOut := slices.ContainsFunc(proposal.Files, func(f File) bool { return !filepath.IsLocal(f.Path) })
		if len(proposal.Edits) == 0 || leadsOut {
			return Proposals{}, fmt.Errorf("%s has a patch that is not for the program's directory", ProposalsFile)
		}
	}
	return p, nil
}

// Store adds the diffs against the files in the program's directory, and writes the proposals to a path.
func (p Proposals) Store(directory, path string) error {
	for i := range p.All {
		if err := p.All[i].addDiffs(directory); err != nil {
			return err
		}
	}
	data, _ := json.Marshal(p) // it has only texts
	return os.WriteFile(path, data, 0o666)
}

func (p *Proposal) addDiffs(directory string) error {
	for i := range p.Files {
		f := &p.Files[i]
		before, err := os.ReadFile(filepath.Join(directory, f.Path))
		if err != nil {
			return err
		}
		// patch needs a tab to find the end of a name with a space.
		name := f.Path
		if strings.Contains(name, " ") {
			name += "\t"
		}
		f.BeforeDigest = digestOf(before)
		f.Diff = []byte(udiff.Unified("a/"+name, "b/"+name, string(before), string(f.After)))
	}
	return nil
}

func digestOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content))[:16] }

// Contents has the patched files by their paths.
func (p *Proposal) Contents() map[string][]byte {
	contents := map[string][]byte{}
	for _, f := range p.Files {
		contents[f.Path] = f.After
	}
	return contents
}

// Diff is for patch -p1 in the program's directory.
func (p *Proposal) Diff() (diff string) {
	for _, f := range p.Files {
		diff += string(f.Diff)
	}
	return diff
}

// Edited names the files that have changed since the patch was made. A file that is gone does not count, so that an
// archived lab reads as before.
func (p *Proposal) Edited(directory string) (names []string) {
	for _, f := range p.Files {
		if now, err := os.ReadFile(filepath.Join(directory, f.Path)); err == nil && digestOf(now) != f.BeforeDigest {
			names = append(names, f.Path)
		}
	}
	return names
}

// Price joins the drawbacks of all edits in one sentence.
func (p *Proposal) Price() string {
	var clauses []string
	for _, edit := range p.Edits {
		clauses = usertext.AppendNew(clauses, edit.Price)
	}
	if clauses == nil {
		return "None is known."
	}
	return usertext.Sentence(strings.Join(clauses, "; "))
}
