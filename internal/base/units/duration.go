package units

import "time"

// Duration converts a time in seconds.
func Duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
