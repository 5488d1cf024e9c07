package host

import (
	"os"
	"time"
)

// Rates are in bytes per second, and 0 where they are not known.
type Rates struct {
	Write float64 `json:"write"`
	Read  float64 `json:"read"`
}

// MeasureRates writes and reads a small file in a directory, in large requests and without a sync. So they are the
// rates of the page cache on most systems, which no program exceeds by much.
func MeasureRates(dir string) (rates Rates) {
	const requestBytes, requests = 1 << 20, 4
	file, err := os.CreateTemp(dir, "rates-")
	if err != nil {
		return rates
	}
	defer file.Close()
	if os.Remove(file.Name()) != nil {
		return rates
	}
	buffer := make([]byte, requestBytes)
	best := func(transfer func([]byte, int64) (int, error)) (rate float64) {
		for i := range int64(requests) {
			start := time.Now()
			if _, err := transfer(buffer, i*requestBytes); err != nil {
				return 0
			}
			rate = max(rate, requestBytes/max(time.Since(start).Seconds(), 1e-6))
		}
		return rate
	}
	return Rates{Write: best(file.WriteAt), Read: best(file.ReadAt)}
}
