package model

import (
	"hdf5lab/internal/diagnose"
)

// A CellReport is what a notebook shows below a cell.
type CellReport struct {
	Headline string
	Caveats  []string
	Lines    []diagnose.Line
	Findings []diagnose.Finding
	// Cure is nil if there is none. NoPatch says why lines have none.
	Cure    *CellCure
	NoPatch []string
	// Repacking proposes another layout for the input, or is "".
	Repacking string
}

// A CellCure is a change of some cells, or of the modules that they call.
type CellCure struct {
	// Summary says whether it was run.
	Summary, Price string
	Edits          []PatchEdit
	Changed        []ChangedCell
}

// A ChangedCell has its whole new text. That of a module is a diff. Brief has only the lines that change.
type ChangedCell struct {
	Title, Text, Brief string
}
