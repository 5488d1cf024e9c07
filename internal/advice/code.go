package advice

// Code is a text to copy. Note says where it goes and what it replaces. In a diff, the copy leaves out the old lines.
type Code struct {
	Title, Note, Text string
	IsDiff            bool
}
