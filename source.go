package hdf5lab

import "embed"

// Source is the code that words what a logbook says. Package redact takes its list of what may stay on a shared page
// from the strings in it, so that list is never out of date.
//
//go:embed config/*.go phases/*.go iotest/*.go internal/*/*.go internal/*/*/*.go
//go:embed internal/advice/examples internal/native/csrc
var Source embed.FS
