package replay

// These constants reach the replayer by way of `make generate`.

// A FileKind says where a file of the replay comes from.
type FileKind int

// The kinds. A CopiedInput is one that the program changes. A RepackedInput is a copy in another layout. The last two
// are only read.
const (
	OutputFile FileKind = iota
	CopiedInput
	InputFile
	RepackedInput
)
