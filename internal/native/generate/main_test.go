package main

import (
	"testing"

	"hdf5lab/internal/testing/testbed"
)

func TestTheHeadersAreThoseOfTheGoSource(t *testing.T) {
	files, err := headers(testbed.Root())
	testbed.Check(t, err)
	for path, text := range files {
		if testbed.Read(t, path) != text {
			t.Errorf("%s is out of date; run `make generate`", path)
		}
	}
}
