package runner

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
)

// Describe returns what the describer prints of an HDF5 file. It takes the HDF5 of the h5dump on PATH, if that has
// one beside it, and otherwise the system's.
func Describe(ctx context.Context, path string) (string, error) {
	binaries, err := NativeBinaries(ctx)
	if err != nil {
		return "", err
	}
	var libraries []string
	if tool, err := exec.LookPath("h5dump"); err == nil {
		for _, pattern := range []string{"lib*/libhdf5.so*", "lib/*/libhdf5_serial.so*"} {
			found, _ := filepath.Glob(filepath.Join(filepath.Dir(filepath.Dir(tool)), pattern)) // the pattern is sound
			libraries = append(libraries, found...)
		}
	}
	text, err := output(exec.CommandContext(ctx, binaries.Describer(), append([]string{path}, libraries...)...))
	if failure, ok := errors.AsType[*commandError](err); ok && failure.isRefusal() {
		return "", errors.New(failure.complaint) // it is about the user's file, and our program's name would not help
	}
	return text, err
}
