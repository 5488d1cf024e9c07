// Package version holds the version of both programs.
package version

// Version is set by the Makefile at link time.
var Version = "dev"
