package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/internal/base/units"
)

// Unreplayed sums up what the replayer's processes have printed, as "FUNCTION (N calls): reason".
func Unreplayed(output string) []string {
	counts := map[[2]string]int{}
	for line := range strings.Lines(output) {
		if words := strings.SplitN(strings.TrimSpace(line), " ", 4); len(words) == 4 && words[0] == "unreplayed" {
			count, _ := strconv.Atoi(words[1]) // the replayer prints a number
			counts[[2]string{words[2], words[3]}] += count
		}
	}
	all := []string{}
	for key, count := range counts {
		all = append(all, fmt.Sprintf("%s (%s): %s", key[0], units.Plural(count, "call"), key[1]))
	}
	// A call that lacks its object only follows from another.
	followsOn := func(text string) int { return strings.Count(text, "its object") }
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(followsOn(a)-followsOn(b), cmp.Compare(a, b)) })
	return all
}
