// Package templates holds the logbook's HTML, CSS and JavaScript. It has no logic.
package templates

import "embed"

// Files has the templates, and under vendor/ the copy of ECharts that make fetches, if it did.
//
//go:embed *.html *.tmpl *.css *.js vendor
var Files embed.FS
