package profile

// A storedProcess is a line of a summary as any release has written it.
type storedProcess struct {
	process
	// The first release has one hash of each kind for all shared files, in place of Sequences.
	TransferOrder uint64 `json:"transfer_order"`
	CallOrder     uint64 `json:"call_order"`
}

// upgraded is the only code that knows of the summaries of earlier releases.
func (s storedProcess) upgraded() *process {
	if s.Sequences == nil && s.CallOrder != 0 {
		s.Sequences = []sequence{{0, s.TransferOrder, s.CallOrder}}
	}
	return &s.process
}
