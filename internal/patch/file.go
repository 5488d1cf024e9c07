package patch

import (
	"strings"

	"hdf5lab/internal/base/usertext"
)

// The names of a patch in a lab. A patch is FixName only if it has run, gave equal output and was faster.
const FixName, UntestedName = "fix.patch", "untested.patch"

// FileNames has both names of a patch.
var FileNames = []string{FixName, UntestedName}

const checksumPrefix = "# Written by hdf5lab. Check: "

// FileText puts some sentences above a diff, where patch and git apply ignore them. Its checksum shows whether
// somebody has edited the file.
func FileText(diff string, sentences ...string) string {
	var head strings.Builder
	for _, sentence := range sentences {
		head.WriteString("# " + strings.Join(strings.Fields(sentence), " ") + "\n")
	}
	return head.String() + checksumPrefix + digestOf([]byte(head.String()+diff)) + "\n" + diff
}

// IsOwnFile reports a file that is as FileText has made it, so that nothing of the user's is lost with it.
func IsOwnFile(path string) bool {
	const mostBytes = 64 << 20
	content, err := usertext.ReadBytes(path, mostBytes)
	head, rest, _ := strings.Cut(string(content), checksumPrefix)
	check, diff, _ := strings.Cut(rest, "\n")
	return err == nil && check == digestOf([]byte(head+diff))
}
