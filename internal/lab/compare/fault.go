package compare

import "hdf5lab/internal/base/stats"

// The verdicts of a fault. They come with no speed-up.
const (
	NotInEffect stats.Verdict = "not-in-effect"
	Unsafe      stats.Verdict = "unsafe"
	Failed      stats.Verdict = "failed"
)
