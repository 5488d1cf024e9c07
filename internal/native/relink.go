package native

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"hdf5lab/internal/base/usertext"
)

// RelinkedMark is a text that only a relinked program holds.
const RelinkedMark = "hdf5lab_attach"

const wrapName = "hdf5lab-wrap.o"

var listedName = regexp.MustCompile(`\b(CALL|X)\((?:[\w ]+, )??(H5\w+)`)

// A weak reference links nothing from an archive; --undefined does, but then fails for a name that is missing. So the
// names that some release or a serial build lacks are linked through neighbours: functions in the same object files,
// which the wrapper does not refer to. The neighbours are rarely called, and go unrecorded in such a program.
var (
	mayBeMissing = regexp.MustCompile(`_async|_multi|mpi|_coll_|_token|_settings|file_space|^H5FD_|^H5Pencode|` +
		`^H5Tdecode|^H5D.*chunk|^H5[LO](get_info|iterate|visit)|^H5S(combine|modify|select_copy|select_adjust)|` +
		`^H5R(create_|open_|get_attr)|^H5ES|native_info|_selection|modify_write_buf|no_attrs_hint|^H5Fset_libver|filesize`)
	neighbours = []string{
		"H5Lget_info_by_idx1", "H5Oget_info_by_idx1", "H5Pencode1", "H5Fget_mpi_atomicity", "H5Pget_fapl_mpio",
	}
)

// linkerOptions returns one option on each line. They come from the lists that the library itself is built from.
func linkerOptions() (options string) {
	csrc, _ := sources()
	names := slices.Clone(neighbours)
	for _, file := range []string{"calls.h", "api.h", "wrap/wrap.h"} {
		text, _ := fs.ReadFile(csrc, file) // it is embedded
		for _, match := range listedName.FindAllStringSubmatch(string(text), -1) {
			if match[1] == "CALL" && !slices.Contains(neighbours, match[2]) {
				options += "--wrap=" + match[2] + "\n"
			}
			if !mayBeMissing.MatchString(match[2]) {
				names = append(names, match[2])
			}
		}
	}
	return options + "--undefined=" + strings.Join(names, "\n--undefined=") + "\n"
}

// LinkFlags writes the linker's options into a directory, and returns the compiler's flag that names them.
func (k Binaries) LinkFlags(dir string) (string, error) {
	path, err := filepath.Abs(filepath.Join(dir, filepath.Base(string(k))+".link"))
	if err != nil {
		return "", err
	}
	// The shell would split the flag, and the compiler splits it at commas.
	if strings.ContainsAny(path, " \t\n,'\"\\$*?[") {
		return "", usertext.Errorf("%s cannot stand in a compiler's flag; name a plainer directory, as in "+
			"`hdf5lab link-flags /tmp`", usertext.Quote(filepath.Dir(path)))
	}
	object := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(string(k), wrapName))
	text := `"` + object + "\"\n" + linkerOptions() + "-ldl\n"
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	return "-Wl,@" + path, renameio.WriteFile(path, []byte(text), 0o666, renameio.WithTempDir(dir))
}
