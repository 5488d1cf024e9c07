//go:build !roundtrip

package roundtrip

const runsAllCases = false
