package host

import (
	"errors"
	"os"
)

// IgnoreMissing turns the error of a file that does not exist into nil.
func IgnoreMissing(err error) error {
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}
