package patch

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"hdf5lab/internal/trace/source"
)

// The patcher reads the cells of a notebook as one file, which is not on disk. An import stands before each cell, since
// new imports go below the last one, and so stay in the cell that needs them.
const joinedName, cellMark = "hdf5lab-cells.py", "import hdf5lab_next_cell\n"

// JoinedCells knows where each cell lies in the joined file.
type JoinedCells struct {
	directory string
	cells     []source.Cell
	// markLines has the number of the line before each cell.
	markLines []int
}

// JoinCells moves the frames of the facts from the cells into the joined file.
func JoinCells(f *Facts, cells []source.Cell) JoinedCells {
	cells = slices.DeleteFunc(slices.Clone(cells), func(c source.Cell) bool { return !c.IsModule })
	joined, byFile := JoinedCells{directory: f.Directory, cells: cells}, map[string]int{}
	var text strings.Builder
	line := 1
	for i, c := range cells {
		joined.cells[i].Text = strings.TrimRight(c.Text, "\n") + "\n"
		text.WriteString(cellMark + joined.cells[i].Text)
		byFile[c.File], byFile[filepath.Join(f.Directory, c.File)] = line, line
		joined.markLines = append(joined.markLines, line)
		line += 1 + strings.Count(joined.cells[i].Text, "\n")
	}
	path := filepath.Join(f.Directory, joinedName)
	f.Texts = map[string]string{path: text.String()}
	for _, use := range f.Uses {
		for i, frame := range use.Stack {
			if before, isCell := byFile[frame.File]; isCell {
				if frame.File, frame.Line = path, frame.Line+before; frame.EndLine > 0 {
					frame.EndLine += before
				}
				use.Stack[i] = frame
			}
		}
	}
	return joined
}

// A CellProposal is the best proposal for a notebook. It has no Edits if there is none.
type CellProposal struct {
	Proposal
	// The Files are those of the user's modules.
	Changed  []ChangedCell
	Refusals []Refusal
}

// A ChangedCell has its new Text, and the hunks that lead to that.
type ChangedCell struct{ Name, Text, Hunks string }

// Finish reads the ProposalsFile that Command has left in dir.
func (j JoinedCells) Finish(dir string) (p CellProposal, err error) {
	data, err := os.ReadFile(filepath.Join(dir, ProposalsFile))
	if err != nil {
		return p, err
	}
	proposals, err := Parse(data)
	for _, r := range proposals.Refusals {
		p.Refusals = append(p.Refusals, Refusal{j.withCellPlaces(r.Where), j.withCellPlaces(r.Why)})
	}
	if len(proposals.All) == 0 {
		return p, err
	}
	p.Proposal = proposals.All[0]
	for i, edit := range p.Edits {
		p.Edits[i].Where = j.withCellPlaces(edit.Where)
	}
	if i := slices.IndexFunc(p.Files, func(f File) bool { return f.Path == joinedName }); i >= 0 {
		texts := strings.Split(string(p.Files[i].After), cellMark)[1:]
		for k, c := range j.cells[:min(len(j.cells), len(texts))] {
			if texts[k] != c.Text {
				_, hunks, _ := strings.Cut(udiff.Unified("a", "b", c.Text, texts[k]), "+++ b\n")
				p.Changed = append(p.Changed, ChangedCell{c.Name, strings.Trim(texts[k], "\n") + "\n", hunks})
			}
		}
		p.Files = slices.Delete(p.Files, i, i+1)
	}
	return p, p.addDiffs(j.directory)
}

var joinedPlace = regexp.MustCompile(regexp.QuoteMeta(joinedName) + `:\d+`)

func (j JoinedCells) withCellPlaces(text string) string {
	return joinedPlace.ReplaceAllStringFunc(text, func(place string) string {
		line, _ := strconv.Atoi(place[len(joinedName)+1:]) // it has digits
		next, _ := slices.BinarySearch(j.markLines, line)
		cell := max(0, next-1)
		return fmt.Sprint(j.cells[cell].Name, ":", line-j.markLines[cell])
	})
}
