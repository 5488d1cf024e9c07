// Package hdf5lab embeds what only the top of the repository can: the starter notebooks, and the source.
package hdf5lab

import _ "embed" // for the notebook

// Notebook is the doit.md that a new lab gets.
//
//go:embed doit.md
var Notebook string

// ProgramNotebook is the one for a lab that runs the user's own program.
//
//go:embed doit-program.md
var ProgramNotebook string

// TraceNotebook is the doit.md of a lab that replays a trace.
//
//go:embed doit-trace.md
var TraceNotebook string
