package reports

import (
	"bytes"
	"io"
)

// IsOwnPage reports whether a page was written by the function HTML, in this release or an earlier one.
func IsOwnPage(page io.Reader) bool {
	const start, footer, limit = "<!DOCTYPE html>\n<html lang=\"en\">\n", "\n<footer>Written by hdf5lab.", 256 << 20
	text, err := io.ReadAll(io.LimitReader(page, limit))
	return err == nil && bytes.HasPrefix(text, []byte(start)) && bytes.Contains(text, []byte(footer))
}
