package units

import "testing"

func TestWords(t *testing.T) {
	for got, want := range map[string]string{
		Seconds(0.99996): "1.00 s", Seconds(0.0123456): "12.3 ms", Seconds(2e-6): "2.00 µs", Seconds(1234.5): "1,235 s", Number(9.996): "10.0",
		Bytes(1023): "1,023 B", Bytes(1.6e9): "1.49 GiB", Rate(3 << 30): "3,072 MiB/s", Percent(0.001): "under 1%", Plural(2, "launch"): "2 launches", Plural(1, "run"): "1 run",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
