// Package native is the library that is preloaded into a user's program: its C source, its build, the way it is
// started, and what it reports. It starts no process itself.
package native

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

//go:embed csrc
var source embed.FS

const libraryName = "libhdf5lab.so"

// Binaries is a directory with the library and its programs, built from this release's source.
type Binaries string

// Library is the path of the library to preload.
func (k Binaries) Library() string { return filepath.Join(string(k), libraryName) }

// Digest is the path of the program that hashes the content of HDF5 files.
func (k Binaries) Digest() string { return filepath.Join(string(k), "hdf5lab-digest") }

// Replayer is the path of the program that makes the calls of a trace again.
func (k Binaries) Replayer() string { return filepath.Join(string(k), "hdf5lab-replay") }

// Describer is the path of the program that says how a file stores its objects.
func (k Binaries) Describer() string { return filepath.Join(string(k), "hdf5lab-describe") }

// Starter is the path of the program that starts each command of a guarded run.
func (k Binaries) Starter() string { return filepath.Join(string(k), "hdf5lab-start") }

// Relay is the path of the program that passes a piped input on to a first run.
func (k Binaries) Relay() string { return filepath.Join(string(k), "hdf5lab-relay") }

func (k Binaries) exists() bool { return exists(k.Library()) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sources() (csrc fs.FS, names []string) {
	csrc, _ = fs.Sub(source, "csrc") // it is embedded
	names, _ = fs.Glob(csrc, "*.[ch]")
	ofPrograms, _ := fs.Glob(csrc, "*/*.[ch]")
	return csrc, append(names, ofPrograms...)
}

// flagsVariable has more flags for the compiler, such as those of a sanitizer.
const flagsVariable = "HDF5LAB_CFLAGS"

// binariesName changes with the source, so that no release finds another's build.
func binariesName() string {
	hash := sha256.New()
	hash.Write([]byte(os.Getenv(flagsVariable)))
	csrc, names := sources()
	for _, name := range names {
		text, _ := fs.ReadFile(csrc, name) // it is embedded
		hash.Write(text)
	}
	return fmt.Sprintf("preload-%s-%x", runtime.GOARCH, hash.Sum(nil)[:6])
}

// CacheDir returns hdf5lab's cache directory. It is under the user's home, which the nodes of a cluster share.
func CacheDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err == nil {
		cache = filepath.Join(cache, "hdf5lab")
		err = os.MkdirAll(cache, 0o777)
	}
	if err != nil {
		return "", fmt.Errorf("hdf5lab needs a cache that all nodes can see; set XDG_CACHE_HOME to such a directory: %w", err)
	}
	return cache, nil
}

func shipped() Binaries {
	self, _ := os.Executable() // after an error, no binaries are found there
	return Binaries(filepath.Join(filepath.Dir(self), "..", "lib", "hdf5lab", binariesName()))
}

// AwaitBuild gives another process the time to build the binaries, so that not every rank of a job starts a compiler.
func AwaitBuild(ctx context.Context) {
	const patience = 20 * time.Second
	cache, err := CacheDir()
	own, cached := shipped(), Binaries(filepath.Join(cache, binariesName()))
	for end := time.Now().Add(patience); err == nil && ctx.Err() == nil && time.Now().Before(end); {
		if own.exists() || cached.exists() {
			return
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// Find returns the binaries that were installed with hdf5lab, or the cached ones, which it builds on first use.
// run starts the compiler.
func Find(run func(argv ...string) error) (Binaries, error) {
	if binaries := shipped(); binaries.exists() {
		return binaries, nil
	}
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	binaries, err := Build(cache, run)
	if err != nil {
		return "", err
	}
	return binaries, nil
}

// Build makes the binaries under a directory, unless they are there already.
func Build(parent string, run func(argv ...string) error) (Binaries, error) {
	binaries := Binaries(filepath.Join(parent, binariesName()))
	return binaries, buildOnce(string(binaries), run, compiler.binaries)
}

// Attachable returns the path of the library for a Python that is already running. Few users need it, so it is built
// on its first use.
func (k Binaries) Attachable(run func(argv ...string) error) (string, error) {
	path := filepath.Join(string(k), "libhdf5lab-attach.so")
	return path, buildOnce(path, run, func(c compiler, built string) error {
		return c.link(". attach", built, append([]string{"-DIS_ATTACHED"}, libraryFlags...)...)
	})
}

// buildOnce renames the finished product into place, since many ranks may build it at once.
func buildOnce(path string, run func(argv ...string) error, build func(c compiler, built string) error) error {
	if exists(path) {
		return nil
	}
	work, err := os.MkdirTemp(filepath.Dir(path), "building-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	csrc, names := sources()
	if err := os.CopyFS(work, csrc); err != nil {
		return err
	}
	built := filepath.Join(work, "built")
	if err := build(compiler{work, names, run}, built); err != nil {
		return fmt.Errorf("the recording library cannot be built; it needs a C compiler as cc, and nothing else. "+
			"The wheel and the conda package of hdf5lab bring it ready built: %w", err)
	}
	if err := os.Rename(built, path); err != nil && !exists(path) {
		return err
	}
	return nil
}

// A compiler builds from a copy of the sources in work.
type compiler struct {
	work  string
	names []string
	run   func(argv ...string) error
}

// compile runs cc on the C files of some directories, whose names are separated by spaces.
func (c compiler) compile(dirs string, flags ...string) error {
	// Plain cc, since a site's CC may be a wrapper that links MPI into everything.
	// Before 2.25, glibc defines the functions of string.h as macros.
	argv := []string{"cc", "-std=gnu11", "-O2", "-D__NO_STRING_INLINES"}
	argv = append(argv, strings.Fields(os.Getenv(flagsVariable))...)
	for _, name := range c.names {
		if slices.Contains(strings.Fields(dirs), path.Dir(name)) && path.Ext(name) == ".c" {
			argv = append(argv, filepath.Join(c.work, name))
		}
	}
	return c.run(append(argv, flags...)...)
}

func (c compiler) link(dirs, output string, flags ...string) error {
	return c.compile(dirs, slices.Concat(flags, []string{"-o", output, "-ldl", "-lpthread"})...)
}

// The unwinder is linked in, so that no call has to load it.
var libraryFlags = []string{"-shared", "-fPIC", "-fvisibility=hidden", "-static-libgcc"}

// binaries builds the library and the programs in parallel.
func (c compiler) binaries(dir string) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	built, hooks := Binaries(dir), filepath.Join(c.work, "files.o")
	var parts errgroup.Group
	parts.SetLimit(min(runtime.NumCPU(), 4))
	parts.Go(func() error { return c.link(".", built.Library(), libraryFlags...) })
	parts.Go(func() error {
		if err := c.compile("files", "-r", "-nostdlib", "-fPIC", "-fvisibility=hidden", "-o", hooks); err != nil {
			return err
		}
		return cmp.Or(c.link("", filepath.Join(dir, "libhdf5lab-files.so"), "-shared", hooks),
			c.link("start", built.Starter(), hooks))
	})
	parts.Go(func() error { return c.link("replay tools", built.Replayer()) })
	parts.Go(func() error { return c.link("digest tools", built.Digest()) })
	parts.Go(func() error { return c.link("describe tools", built.Describer()) })
	parts.Go(func() error { return c.link("relay", built.Relay()) })
	parts.Go(func() error { return c.compile("wrap", "-c", "-fPIC", "-o", filepath.Join(dir, wrapName)) })
	return parts.Wait()
}
