package usertext

import (
	"strings"

	"github.com/kballard/go-shellquote"
)

// ShellLine quotes words so that a shell reads exactly them.
func ShellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		// The library leaves a # at the start of a word bare, where it would begin a comment.
		if quoted[i] = shellquote.Join(word); strings.HasPrefix(quoted[i], "#") {
			quoted[i] = `\` + quoted[i]
		}
	}
	return strings.Join(quoted, " ")
}
