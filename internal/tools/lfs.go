package tools

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
)

// A Layout is how Lustre stripes the new files of a directory. A progressive one has several components.
type Layout []Component

// A Component is the striping of a part of a file.
type Component struct {
	// End is the offset at which it ends, or 0 for the end of the file. Count is -1 for all targets.
	End   int64  `json:"end,omitempty"`
	Count int64  `json:"count"`
	Size  int64  `json:"size"`
	Pool  string `json:"pool,omitempty"`
	// OnMetadataTarget: the data lies with the file's metadata, and has no stripes.
	OnMetadataTarget bool `json:"on_metadata_target,omitempty"`
}

var layoutField = regexp.MustCompile(`(e_end|stripe_count|stripe_size|pattern|pool): +(\S+)`)

// ParseLayout reads what `lfs getstripe -d` prints. Of a mirrored layout it returns the first mirror.
func ParseLayout(text string) (layout Layout) {
	var end int64
	for _, field := range layoutField.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.ParseInt(field[2], 10, 64) // EOF counts as 0
		last := len(layout) - 1
		switch {
		case field[1] == "e_end":
			end = number
		case field[1] == "stripe_count" && last >= 0 && layout[last].End == 0:
			return layout
		case field[1] == "stripe_count":
			layout = append(layout, Component{End: end, Count: number})
		case last < 0:
		case field[1] == "stripe_size":
			layout[last].Size = number
		case field[1] == "pattern":
			layout[last].OnMetadataTarget = field[2] == "mdt"
		default:
			layout[last].Pool = field[2]
		}
	}
	return layout
}

// At returns the component that has the last byte of a file. It is the zero value for an unknown layout.
func (l Layout) At(fileBytes int64) (c Component) {
	for _, c = range l {
		if fileBytes <= c.End {
			break
		}
	}
	return c
}

func (l Layout) String() string {
	var parts []string
	for _, c := range l {
		text := units.Plural(c.Count, "stripe")
		if c.Count < 0 {
			text = "a stripe on every target"
		}
		text += " of " + units.Bytes(float64(c.Size))
		if c.OnMetadataTarget {
			text = "on the metadata target"
		}
		if c.End > 0 {
			text += " up to " + units.Bytes(float64(c.End))
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", then ")
}

// SetStripeArgs returns the arguments of lfs that stripe new files in a directory as the case asks, and otherwise as
// the layout that it has; that may be unknown. It returns nil if the case sets no striping.
//
// lfs takes what it is not told from the file system's defaults, not from the directory. So everything is named.
func SetStripeArgs(c config.Case, now Layout, dir string) []string {
	size := max(0, c.StripeSize)
	if c.StripeCount == 0 && size == 0 {
		return nil
	}
	args := []string{"setstripe"}
	if c.StripeCount != 0 || len(now) < 2 {
		var last Component
		if len(now) > 0 {
			last = now[len(now)-1]
		}
		last.Count, last.Size = cmp.Or(c.StripeCount, last.Count), cmp.Or(size, last.Size)
		return append(append(args, last.options()...), dir)
	}
	var start int64
	for _, part := range now {
		end := (part.End + size - 1) / size * size // a component has to end with a stripe
		switch part.Size = size; {
		case part.OnMetadataTarget:
			// The next component has to start with a stripe too, and this one cannot grow.
			if end == part.End {
				args, start = append(args, "-E", fmt.Sprint(end), "-L", "mdt"), end
			}
		case end > start || part.End == 0:
			args, start = append(append(args, "-E", fmt.Sprint(cmp.Or(end, -1))), part.options()...), end
		}
	}
	return append(args, dir)
}

func (c Component) options() (args []string) {
	if c.Count != 0 {
		args = append(args, "-c", fmt.Sprint(c.Count))
	}
	if c.Size != 0 {
		args = append(args, "-S", fmt.Sprint(c.Size))
	}
	if c.Pool != "" {
		args = append(args, "-p", c.Pool)
	}
	return args
}
