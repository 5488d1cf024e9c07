package private

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"hdf5lab/internal/base/usertext"
)

// ReportFile is the name under which a run keeps its Report.
const ReportFile = "files.json"

// A Report says what a run did to files, and to the world beyond them.
type Report struct {
	// Directory is where the program started, with no link in its path.
	Directory string `json:"directory"`
	// Others are the files that it wrote and that are not HDF5's. It has MaxNamed of them at most.
	Others []OtherFile `json:"unprotected,omitempty"`
	// Removed counts the HDF5 files that it wrote and did not leave under that name.
	Removed int `json:"removed,omitempty"`
	// WrittenBytes is the disk space of the files that the run has changed and not removed.
	WrittenBytes float64 `json:"written_bytes,omitempty"`
	// PipedBytes is what it read of a pipe on its standard input.
	PipedBytes float64 `json:"piped_bytes,omitempty"`
	// Unseen is its code that the library does not reach. Contacts are the servers and batch systems that it used.
	Unseen    []Fact `json:"unseen,omitempty"`
	Contacts  []Fact `json:"contacts,omitempty"`
	UsesPorts bool   `json:"uses_ports,omitempty"`
	// Unexplained is a file near the program that changed during a real run, and not by a process that was seen.
	Unexplained string `json:"unexplained,omitempty"`
	// Lost is the first file of which a real run has no earlier copy. Incomplete: not all changes could be noted.
	Lost       *Entry `json:"lost,omitempty"`
	Incomplete bool   `json:"incomplete,omitempty"`
	// InSharedMemory: it keeps files in /dev/shm, which Landlock has to leave open for MPI.
	InSharedMemory bool `json:"in_shared_memory,omitempty"`
	// ElsewhereIn is the directory of an output that lies on another file system than scratch.
	ElsewhereIn string `json:"elsewhere_in,omitempty"`
}

// ParseReport reads a ReportFile. A run that kept none has the zero Report.
func ParseReport(data []byte) (r Report) {
	_ = json.Unmarshal(data, &r)
	return r
}

// StandardInput stands for the path of an input that could not be kept.
const StandardInput = "-"

// MaxNamed bounds the other files in a report.
const MaxNamed = 1000

// An OtherFile has no Digest if it is too large to read after every run.
type OtherFile struct {
	Path   string `json:"path"`
	Digest string `json:"digest,omitempty"`
}

// A Fact is something that a run did, and whose effects a private run cannot keep inside its scratch directory.
type Fact struct {
	Kind FactKind `json:"kind"`
	Name string   `json:"name"`
}

// A FactKind is one of the library's words.
type FactKind string

// NotWatched stands for a whole run of a release that did not look for such facts.
const NotWatched FactKind = "not-watched"

var factClauses = map[FactKind]string{
	"static":      "it starts %s, which is statically linked",
	"foreign":     "it starts %s, whose calls do not pass the system's C library",
	"library":     "it loads %s in a way that passes hdf5lab by",
	"system-call": "%s makes system calls by itself",
	"server":      "it talks to a server, at %s",
	"command":     "it hands work to a batch system or a server, with %s",
	"pipe":        "it uses the named pipe %s",
	"segment":     "it shares the memory %s with another program",
}

// Clause words the fact, about the program.
func (f Fact) Clause() string {
	if format, known := factClauses[f.Kind]; known {
		return fmt.Sprintf(format, usertext.Quote(f.Name))
	}
	return "its first run was made by another release of hdf5lab"
}

// Short names a file as the user would, from the program's directory.
func (r Report) Short(path string) string {
	return strings.TrimPrefix(path, r.Directory+string(filepath.Separator))
}

// IsWhollySeen reports a run in which nothing can have changed a file behind the library's back.
func (r Report) IsWhollySeen() bool { return len(r.Unseen) == 0 && r.Unexplained == "" }
