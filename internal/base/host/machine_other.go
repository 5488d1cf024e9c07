//go:build !linux

package host

import "runtime"

// AvailableMemory is not known here.
func AvailableMemory() (bytes float64, known bool) { return 0, false }

// Cores counts the processors.
func Cores() int64 { return int64(runtime.NumCPU()) }

// Load is not known here.
func Load() *float64 { return nil }

// HasLandlock is false, since only Linux has it.
func HasLandlock() bool { return false }
