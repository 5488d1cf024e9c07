package trace

import (
	"strconv"
	"strings"
)

// SplitPlace takes "file:line" apart. The name of the file may have colons too. For any other kind of place, such as a
// function, line is 0.
func SplitPlace(place string) (file string, line int) {
	colon := strings.LastIndex(place, ":")
	number, err := strconv.ParseUint(place[colon+1:], 10, 31)
	if colon < 0 || err != nil {
		return place, 0
	}
	return place[:colon], int(number)
}
