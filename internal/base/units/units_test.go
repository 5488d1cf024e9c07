package units

import (
	"testing"
	"time"
)

func TestWords(t *testing.T) {
	for got, want := range map[string]string{
		Seconds(0.99996): "1.00 s", Seconds(0.0123456): "12.3 ms", Seconds(2e-6): "2.00 µs",
		Seconds(1234.5): "1,235 s", Number(9.996): "10.0",
		Bytes(1023): "1,023 B", Bytes(1.6e9): "1.49 GiB", Rate(3 << 30): "3,072 MiB/s", Percent(0.001): "under 1%",
		Plural(2, "launch"): "2 launches", Plural(1, "run"): "1 run",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSlurmTimes(t *testing.T) {
	for text, want := range map[string]string{
		"90": "1h30m0s", "5:07": "5m7s", "01:30:09": "1h30m9s",
		"2-3": "51h0m0s", "2-3:04": "51h4m0s", "1-00:00:01": "24h0m1s",
		"UNLIMITED": "0s", "1:2:3:4": "0s",
	} {
		if got, ok := ParseSlurmTime(text); got.String() != want || ok == (want == "0s") {
			t.Errorf("%s is %s, %v; want %s", text, got, ok, want)
		}
	}
}

func TestShortPluralsOfTimeUnits(t *testing.T) {
	for text, want := range map[string]time.Duration{"10 mins": 10 * time.Minute, "3 secs": 3 * time.Second,
		"2hrs": 2 * time.Hour} {
		if got, ok := ParseDuration(text); !ok || got != want {
			t.Errorf("%s is %s", text, got)
		}
	}
}
