package tools

import (
	"errors"
	"regexp"
	"strconv"
)

// FileSpace is h5stat's account of a file. Sizes are in bytes.
type FileSpace struct{ Datasets, Groups, Metadata, Raw, Unaccounted, Total float64 }

// ParseH5stat reads the output of h5stat without options.
func ParseH5stat(output []byte) (FileSpace, error) {
	var space FileSpace
	for label, into := range map[string]*float64{
		"# of unique datasets": &space.Datasets, "# of unique groups": &space.Groups, "File metadata": &space.Metadata,
		"Raw data": &space.Raw, "Unaccounted space": &space.Unaccounted, "Total space": &space.Total,
	} {
		match := regexp.MustCompile(`(?m)^\s*` + label + `: (\d+)`).FindSubmatch(output)
		if match == nil {
			return space, errors.New("h5stat printed no line " + strconv.Quote(label))
		}
		*into, _ = strconv.ParseFloat(string(match[1]), 64)
	}
	return space, nil
}
