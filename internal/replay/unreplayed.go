package replay

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/internal/base/units"
)

// The replayer prints "WORD COUNT FUNCTION REASON" for the calls that it could not make. The second of these words is
// for a call that failed only because an earlier call did not open its object.
var unreplayedWords = []string{"unreplayed", "unreplayed-in-consequence"}

// Unreplayed sums up what the replayer's processes have printed, as "FUNCTION (N calls): reason". Causes come before
// their consequences.
func Unreplayed(output string) []string {
	all := []string{}
	for _, word := range unreplayedWords {
		counts, first := map[[2]string]int{}, len(all)
		for line := range strings.Lines(output) {
			if words := strings.SplitN(strings.TrimSpace(line), " ", 4); len(words) == 4 && words[0] == word {
				count, _ := strconv.Atoi(words[1]) // the replayer prints a number
				counts[[2]string{words[2], words[3]}] += count
			}
		}
		for key, count := range counts {
			all = append(all, fmt.Sprintf("%s (%s): %s", key[0], units.Plural(count, "call"), key[1]))
		}
		slices.Sort(all[first:])
	}
	return all
}
