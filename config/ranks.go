package config

// Ranks is the size of the grid, or of the program's launch.
func (c Case) Ranks() int64 {
	if c.scope() == programOnly {
		return max(1, c.ProgramRanks)
	}
	return c.ProcessRows * c.ProcessColumns
}

// NodesOf returns the number of nodes that the ranks use, out of the available ones.
func (c Case) NodesOf(ranks, available int64) int64 {
	if c.RanksPerNode > 0 {
		return (ranks + c.RanksPerNode - 1) / c.RanksPerNode
	}
	return max(1, min(ranks, available))
}
