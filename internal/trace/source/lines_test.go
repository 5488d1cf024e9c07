package source

import "testing"

func TestOnlyTheSystemsDirectoriesAreInstalled(t *testing.T) {
	for path, want := range map[string]bool{
		"/usr/lib/x86_64-linux-gnu/libm.so": true, "/lib64/libc.so.6": true, "/usr/include/c++/12/vector": true,
		"/library/project/a.c": false, "/lib-work/a.c": false, "/home/a/lib/a.c": false,
	} {
		if isInstalled(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
