package profile

// A storedProcess is a line of a summary as any release has written it.
type storedProcess struct {
	process
	// The first release has one hash of each kind for all shared files, in place of Sequences.
	TransferOrder uint64 `json:"transfer_order"`
	CallOrder     uint64 `json:"call_order"`
}

// upgraded converts the fields of the first release to the present ones.
func (s storedProcess) upgraded() *process {
	if s.Sequences == nil && s.CallOrder != 0 {
		s.Sequences = []sequence{{0, s.TransferOrder, s.CallOrder}}
	}
	return &s.process
}
