package blocks

import "hdf5lab/internal/lab/experiment"

func newDarshan(definition) (block, error) {
	return newProfiling("Darshan", []string{"darshan"}, experiment.Probes.Darshan, showRequests), nil
}
