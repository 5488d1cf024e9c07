package blocks

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/model"
)

func newH5stat(definition) (block, error) { return inspecting("h5stat", summariseSpace), nil }

func summariseSpace(_ *experiment.View, r *evidence.Run, b *model.Block) string {
	space, err := r.FileSpace()
	if err != nil || space.Total == 0 {
		return "The output of h5stat has no summary of the file's space."
	}
	if unused := space.Total - space.Raw - space.Metadata; unused > space.Total/4 {
		b.Warn(fmt.Sprintf("%s of the file's %s holds nothing. Alignment and paging leave such gaps; "+
			"a higher alignment-threshold spares small objects.", units.Bytes(unused), units.Bytes(space.Total)))
	}
	return fmt.Sprintf("%s of data and %s of metadata, which is %s of the file.",
		units.Bytes(space.Raw), units.Bytes(space.Metadata), units.Percent(space.Metadata/space.Total))
}
