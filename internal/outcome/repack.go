package outcome

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// RepackCommand is the line that a user types to repack an input. It names the copy after the input; argv lacks both
// names.
func RepackCommand(argv []string, input string) string {
	ending := filepath.Ext(input)
	copied := strings.TrimSuffix(input, ending) + "-repacked" + ending
	return shellquote.Join(slices.Concat(argv, []string{input, copied})...)
}
