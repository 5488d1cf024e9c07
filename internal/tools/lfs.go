package tools

import (
	"strconv"

	"hdf5lab/config"
)

// SetStripeArgs returns the arguments of lfs that stripe new files in a directory as the case asks.
// It returns nil if the case sets no striping.
func SetStripeArgs(c config.Case, dir string) []string {
	args := []string{"setstripe"}
	if c.StripeCount != 0 {
		args = append(args, "-c", strconv.FormatInt(c.StripeCount, 10))
	}
	if c.StripeSize != config.LibraryDefault {
		args = append(args, "-S", strconv.FormatInt(c.StripeSize, 10))
	}
	if len(args) == 1 {
		return nil
	}
	return append(args, dir)
}
