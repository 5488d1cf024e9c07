package iotest

import (
	"strconv"

	"hdf5lab/config"
	"hdf5lab/iotest/internal/h5"
)

// A plan gives one rank's accesses for one phase. Writing and reading share it.
type plan struct {
	c       config.Case
	rank    int64
	writing bool
	name    []byte
}

func (p *plan) group() int64 { return p.rank / p.c.Benchmark().FileRanks() }

// busyInGroup counts the ranks of this rank's file that hold data; they come first.
func (p *plan) busyInGroup() int64 {
	size := p.c.Benchmark().FileRanks()
	return min(max(p.c.Ranks()-p.c.IdleRanks-p.group()*size, 0), size)
}

func (p *plan) idle() bool { return p.rank >= p.c.Ranks()-p.c.IdleRanks }

func (p *plan) readsWhole() bool { return !p.writing && p.c.ReadPattern == "whole" }

func (p *plan) pass() h5.Pass {
	pass := h5.Pass{
		Writing: p.writing, Verify: p.c.Verify, Async: p.c.Async,
		Collective: p.c.Benchmark().UsesMPIIO() && p.c.MPIIO == "collective",
		Shape:      p.c.Benchmark().Shape(), Unlimited: p.c.Benchmark().UnlimitedDimension(),
		ElementBytes: p.c.Benchmark().ElementBytes(),
	}
	switch {
	case p.idle():
		pass.Selection, pass.Region = h5.SelectNone, h5.Region{Planes: 1, Rows: 1, Columns: 1}
	case p.readsWhole():
		pass.Selection, pass.Region = h5.SelectAll, p.wholeDataset()
	default:
		pass.Selection, pass.Region = h5.SelectTile, p.tile()
	}
	if !p.writing {
		pass.Region.Padding = p.c.ReadPadding
	}
	const fileSalt = 0x5BD1E995 // odd, so that the files of a case differ everywhere
	pass.Region.Salt = uint32(p.group()) * fileSalt
	return pass
}

func (p *plan) tile() h5.Region {
	rows, columns := p.c.Benchmark().Tile()
	_, gridColumns := p.c.Benchmark().FileGrid()
	owner := p.rank % p.c.Benchmark().FileRanks()
	if !p.writing && p.c.ReadPattern == "shifted" {
		owner = (owner + 1) % p.busyInGroup()
	}
	return h5.Region{
		Planes: 1, Rows: rows, Columns: columns, FullRows: rows,
		FirstRow: owner / gridColumns * rows, FirstColumn: owner % gridColumns * columns,
	}
}

func (p *plan) wholeDataset() h5.Region {
	rows, columns := p.c.Benchmark().Tile()
	gridRows, gridColumns := p.c.Benchmark().FileGrid()
	region := h5.Region{
		Planes: p.c.Steps * p.c.Arrays / p.c.Benchmark().Datasets(), Rows: gridRows * rows, Columns: gridColumns * columns,
		FullRows: p.busyInGroup() / gridColumns * rows,
	}
	if inLastRow := p.busyInGroup() % gridColumns; inLastRow > 0 {
		region.PartialRows, region.PartialColumns = rows, inLastRow*columns
	}
	return region
}

// access returns the transfer of one array in one step. A whole dataset is read where its first
// array would be, and ok is false for its others. The name is valid until the next call.
func (p *plan) access(step, array int64) (a h5.Access, ok bool) {
	c := &p.c
	byStep := c.SlowestDimension == "step"
	slow, fast, slowName, fastName, fastCount := step, array, "step=", "array=", c.Arrays
	if !byStep {
		slow, fast, slowName, fastName, fastCount = array, step, "array=", "step=", c.Steps
	}
	a = h5.Access{Array: slow*fastCount + fast, Lead: [2]int64{slow, fast}}

	// first: the dataset's first array. A dataset stays open as long as consecutive accesses use it.
	first, opens, closes := true, true, true
	switch c.DatasetRank {
	case 3:
		first = fast == 0
		if byStep {
			opens, closes = first, fast == fastCount-1
		}
	case 4:
		first = a.Array == 0
		opens, closes = first, a.Array == c.Steps*c.Arrays-1
	}
	switch {
	case p.readsWhole() && !first:
		return a, false
	case p.writing && first:
		a.Flags = h5.CreateFirst
	case opens:
		a.Flags = h5.OpenFirst
	}
	if a.Flags != 0 {
		a.Name = p.datasetName(slowName, slow, fastName, fast)
	}
	if closes || p.readsWhole() {
		a.Flags |= h5.CloseAfter
	}
	return a, true
}

func (p *plan) datasetName(slowName string, slow int64, fastName string, fast int64) []byte {
	if p.c.DatasetRank == 4 {
		return []byte("dataset")
	}
	p.name = strconv.AppendInt(append(p.name[:0], slowName...), slow, 10)
	if p.c.DatasetRank == 2 {
		p.name = strconv.AppendInt(append(append(p.name, '/'), fastName...), fast, 10)
	}
	return p.name
}
