package private

import (
	"fmt"
	"syscall"
)

// An ObstacleKind says what rules out a private run.
type ObstacleKind int

// The kinds.
const (
	// HasContact has the Fact of a server, a batch system or a named pipe.
	HasContact ObstacleKind = iota
	// InputLost: the standard input has no copy. FileLost has the Path of a file without one, and the Cause.
	InputLost
	FileLost
	NotesIncomplete
	// ChangedUnseen has the Fact of code that is not seen, and the Path of a file that it may have changed.
	ChangedUnseen
	// These two are obstacles only where Landlock cannot protect the files. CodeUnseen has a Fact, and FileUnexplained
	// a Path.
	CodeUnseen
	FileUnexplained
)

// An Obstacle is why there can be no private run after a real one. Its Path is as the user would name it.
type Obstacle struct {
	Kind  ObstacleKind
	Fact  Fact
	Path  string
	Cause syscall.Errno
	// InSharedMemory: the kernel has Landlock, but that cannot protect the program's files.
	InSharedMemory bool
}

// Obstacle returns nil if there can be a private run after this real one.
func (r Report) Obstacle(hasLandlock bool) *Obstacle {
	switch isProtected := hasLandlock && !r.InSharedMemory; {
	case len(r.Contacts) > 0:
		return &Obstacle{Kind: HasContact, Fact: r.Contacts[0]}
	case r.Lost != nil && r.Lost.Path == StandardInput:
		return &Obstacle{Kind: InputLost}
	case r.Lost != nil:
		return &Obstacle{Kind: FileLost, Path: r.Short(r.Lost.Path), Cause: r.Lost.Cause}
	case r.Incomplete:
		return &Obstacle{Kind: NotesIncomplete}
	case len(r.Unseen) > 0 && r.Unexplained != "":
		return &Obstacle{Kind: ChangedUnseen, Fact: r.Unseen[0], Path: r.Short(r.Unexplained)}
	case len(r.Unseen) > 0 && !isProtected:
		return &Obstacle{Kind: CodeUnseen, Fact: r.Unseen[0], InSharedMemory: hasLandlock}
	case r.Unexplained != "" && !isProtected:
		return &Obstacle{Kind: FileUnexplained, Path: r.Short(r.Unexplained), InSharedMemory: hasLandlock}
	}
	return nil
}

// String is a clause about the program.
func (o Obstacle) String() string {
	noLandlock := "this kernel has no Landlock to hold that in"
	if o.InSharedMemory {
		noLandlock = "Landlock cannot protect its files in /dev/shm"
	}
	switch o.Kind {
	case InputLost:
		return "it reads its standard input, and there was no room under scratch for a copy of that"
	case FileLost:
		return fmt.Sprintf("its first run changed %s, and %s", o.Path, whyLost(o.Cause))
	case NotesIncomplete:
		return "not all changes of its first run could be noted under scratch"
	case ChangedUnseen:
		return fmt.Sprintf("%s, and %s was changed unseen", o.Fact.Clause(), o.Path)
	case CodeUnseen:
		return o.Fact.Clause() + ", and " + noLandlock
	case FileUnexplained:
		return fmt.Sprintf("%s changed during its first run, by another job or by a part of it that is not seen, and %s",
			o.Path, noLandlock)
	}
	return o.Fact.Clause()
}

func whyLost(cause syscall.Errno) string {
	if cause == 0 || cause == syscall.ENOSPC || cause == syscall.EDQUOT {
		return "there was no room under scratch for an earlier copy"
	}
	return fmt.Sprintf("no earlier copy could be made (%v)", cause)
}
