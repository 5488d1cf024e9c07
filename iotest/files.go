package iotest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"hdf5lab/config"
	"hdf5lab/internal/tools/result"
)

// ROMIO takes a file system's name in front of a path.
var fileSystemPrefix = regexp.MustCompile(`^(ufs|nfs|lustre|gpfs|panfs|pvfs2|xfs):`)

func localPath(c config.Case, name string) string {
	if c.Benchmark().UsesMPIIO() {
		return fileSystemPrefix.ReplaceAllString(name, "")
	}
	return name
}

// physicalFiles lists the files on disk that make up one HDF5 file.
func physicalFiles(c config.Case, name string) ([]string, error) {
	path := localPath(c, name)
	if c.Split {
		return []string{path + metadataSuffix, path + rawSuffix}, nil
	}
	files := []string{path}
	if !c.Subfiling {
		return files, nil
	}
	var stub syscall.Stat_t
	if err := syscall.Stat(path, &stub); err != nil {
		return nil, err
	}
	dir := filepath.Dir(path)
	if prefix := os.Getenv("H5FD_SUBFILING_SUBFILE_PREFIX"); prefix != "" {
		dir = prefix
	}
	base := regexp.QuoteMeta(filepath.Base(path))
	subfile := regexp.MustCompile(fmt.Sprintf(`^%s\.subfile_%d(_\d+_of_\d+|\.config)$`, base, stub.Ino))
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if subfile.MatchString(entry.Name()) {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files, err
}

// eachFile opens every physical file in turn.
func eachFile(c config.Case, name string, use func(*os.File) error) error {
	paths, err := physicalFiles(c, name)
	for _, path := range paths {
		err = errors.Join(err, withFile(path, use))
	}
	return err
}

func withFile(path string, use func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(use(file), file.Close())
}

// evict drops a file from this node's page cache. Dirty pages would stay, so it syncs first.
func evict(file *os.File) error {
	if err := file.Sync(); err != nil {
		return err
	}
	return unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
}

// cached reports whether more than 1% of the file's pages are in the page cache. It samples windows
// that are spread over the file. Where the kernel cannot say, the file counts as cached.
func cached(file *os.File) bool {
	const windows, windowBytes = 64, 4 << 20
	info, err := file.Stat()
	if err != nil {
		return true
	}
	page := int64(os.Getpagesize())
	var resident, seen int
	for offset := int64(0); offset < info.Size(); offset += max(windowBytes, info.Size()/windows/page*page) {
		length := int(min(windowBytes, info.Size()-offset))
		window, err := unix.Mmap(int(file.Fd()), offset, length, unix.PROT_READ, unix.MAP_SHARED)
		if err != nil {
			return true
		}
		pages := make([]byte, (int64(len(window))+page-1)/page)
		_, _, errno := unix.Syscall(unix.SYS_MINCORE,
			uintptr(unsafe.Pointer(&window[0])), uintptr(len(window)), uintptr(unsafe.Pointer(&pages[0])))
		if unix.Munmap(window) != nil || errno != 0 {
			return true
		}
		for _, state := range pages {
			resident += int(state & 1)
		}
		seen += len(pages)
	}
	return resident*100 > seen
}

func userblockText(c config.Case) []byte {
	const line = "This is the user block of a file written by hdf5_iotest.\n"
	return bytes.Repeat([]byte(line), int(c.Userblock)/len(line)+1)[:c.Userblock]
}

func writeUserblock(c config.Case, name string) error {
	return withFile(localPath(c, name), func(file *os.File) error {
		_, err := file.Write(userblockText(c))
		return err
	})
}

func checkUserblock(c config.Case, name string) error {
	return withFile(localPath(c, name), func(file *os.File) error {
		text := make([]byte, c.Userblock)
		if _, err := io.ReadFull(file, text); err != nil || !bytes.Equal(text, userblockText(c)) {
			return errors.Join(errors.New(result.VerifyFailed+": the user block no longer holds its text"), err)
		}
		return nil
	})
}
