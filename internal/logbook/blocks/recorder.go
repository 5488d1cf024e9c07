package blocks

import "hdf5lab/internal/lab/experiment"

func newRecorder(definition) (block, error) {
	needs := []string{"recorder", "recorder2text"}
	return newProfiling("Recorder", needs, experiment.Probes.Recorder, showRequests), nil
}
