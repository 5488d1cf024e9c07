package iotest

import (
	"fmt"
	"math"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/tools/result"
)

// csvHeader is hdf5-iotest's, with its two stray spaces: scripts match these names.
const csvHeader = "steps,arrays,rows,cols,scaling,proc-rows,proc-cols,slowdim,rank,version," +
	"alignment-increment,alignment-threshold,meta-block-size,layout,fill,fmt,io, async, wall [s],fsize [B]," +
	"write-phase-min [s],write-phase-max [s],creat-min [s],creat-max [s],write-min [s],write-max [s]," +
	"read-phase-min [s],read-phase-max [s],read-min [s],read-max [s]"

// ioName is the transfer mode of a shared file, or else the driver.
func ioName(c config.Case) string {
	if c.Benchmark().FileRanks() > 1 {
		return c.MPIIO
	}
	return c.SingleProcess
}

// settingColumns is the start of a case's row. No column can hold a comma, and the version is always quoted.
func settingColumns(c config.Case, lib config.Library) string {
	return fmt.Sprintf("%d,%d,%d,%d,%s,%d,%d,%s,%d,%q,%d,%d,%d,%s,%t,%s,%s,%t,",
		c.Steps, c.Arrays, c.Rows, c.Columns, c.Scaling, c.ProcessRows, c.ProcessColumns,
		c.SlowestDimension, c.DatasetRank, lib.HDF5,
		c.AlignmentIncrement, c.AlignmentThreshold, c.MetaBlockSize, c.Layout, c.FillValues, c.LibverLow, ioName(c), c.Async)
}

// rangeColumns are the times that the CSV gives as their least and greatest over the ranks.
var rangeColumns = []func(result.Rank) float64{
	func(r result.Rank) float64 { return r.Write.Seconds + r.Write.PauseS },
	func(r result.Rank) float64 { return r.Write.FileS + r.Write.OpenS + r.Write.SelectS + r.Read.SelectS },
	func(r result.Rank) float64 { return r.Write.TransferS },
	func(r result.Rank) float64 { return r.Read.Seconds + r.Read.PauseS },
	func(r result.Rank) float64 { return r.Read.TransferS },
}

func csvRow(c config.Case, r *result.Result) string {
	var row strings.Builder
	fmt.Fprintf(&row, "%s%.4f,%d", settingColumns(c, r.Library), r.WallS, r.FileBytes)
	for _, column := range rangeColumns {
		low, high := math.Inf(1), 0.0
		for _, rank := range r.Ranks {
			if !rank.Idle {
				low, high = min(low, column(rank)), max(high, column(rank))
			}
		}
		fmt.Fprintf(&row, ",%.4f,%.4f", low, high)
	}
	return row.String()
}
