package host

import "golang.org/x/sys/unix"

// HasLandlock reports a kernel that can keep a process from changing files. Before version 3 of that interface, which
// came with Linux 6.2, a process could still truncate any file.
func HasLandlock() bool {
	const leastVersion = 3
	version, _, failure := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return failure == 0 && version >= leastVersion
}
