package tools_test

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/tools"
)

const mib = 1 << 20

func fixture(t *testing.T, name string) []byte { return []byte(testbed.Read(t, "testdata", name)) }

func expectRate(t *testing.T, got *tools.Transfer, bytes, mibPerSecond float64) {
	t.Helper()
	if got == nil || got.Bytes != bytes || math.Abs(got.Bytes/got.Seconds/mib-mibPerSecond) > 0.01 {
		t.Errorf("got %+v, want %.0f bytes at %.2f MiB/s", got, bytes, mibPerSecond)
	}
}

func TestFio(t *testing.T) {
	output := fixture(t, "fio.json")
	m, _ := tools.ParseFio(output)
	expectRate(t, m.Write, 64*mib, 64/0.015)
	expectRate(t, m.Read, 64*mib, 64/0.051)
	if _, err := tools.ParseFio(output[:len(output)/2]); err == nil {
		t.Error("half of fio's output was accepted")
	}
}

func TestIOR(t *testing.T) {
	output := fixture(t, "ior.json")
	results, err := tools.ParseIOR(output)
	if err != nil || len(results) != 4 || !results[0].Write || results[1].Write ||
		results[0].API != "HDF5" || results[0].Tasks != 2 || !tools.IORFinished(output) {
		t.Fatalf("%+v, %v", results, err)
	}
	expectRate(t, &results[0].Transfer, 8*mib, 709.1561)
	expectRate(t, &results[3].Transfer, 8*mib, 2615.3104)
	if _, err := tools.ParseIOR([]byte(strings.Replace(string(output), "709.1561", "0.0000", 1))); err == nil {
		t.Error("a rate of zero was taken as a measurement")
	}
}

func TestIORThatDiedUnderHDF5OneTwelveZero(t *testing.T) {
	output := fixture(t, "ior-1.12.0.txt")
	if results, err := tools.ParseIOR(output); err != nil || len(results) != 2 || tools.IORFinished(output) {
		t.Errorf("%+v, %v", results, err)
	}
	testbed.Contains(t, tools.IORDeath(output), "1.12.0 does not implement H5Fdelete")
}

func TestH5perf(t *testing.T) {
	m, _ := tools.ParseH5perf(fixture(t, "h5perf.txt"), 8*mib, 2)
	expectRate(t, m.Write, 8*mib, 581.22)
	expectRate(t, m.Read, 8*mib, 1626.36)
	m, _ = tools.ParseH5perf(fixture(t, "h5perf_serial.txt"), 6.4e6, 1)
	expectRate(t, m.Write, 6.4e6, 910.32)
	for name, ranks := range map[string]int64{"h5perf_serial-bad-size.txt": 1, "h5perf.txt": 4} {
		if m, err := tools.ParseH5perf(fixture(t, name), 1, ranks); err == nil {
			t.Errorf("%s on %d ranks was accepted as %+v", name, ranks, m)
		}
	}
}

func TestRecorder(t *testing.T) {
	writes := 0
	err := tools.ReadRecorder(strings.NewReader(string(fixture(t, "recorder/0.txt"))), func(call tools.RecorderCall) {
		if call.Layer == tools.RecorderPOSIX && call.Transfers && call.Writes && call.Bytes > 0 && call.Offset >= 0 {
			writes++
		}
	})
	if err != nil || writes != 8 {
		t.Errorf("%d writes, %v", writes, err)
	}
	if err := tools.ReadRecorder(strings.NewReader("0.1 0.2 pwrite 0 0 ( f"), func(tools.RecorderCall) {}); err == nil {
		t.Error("a cut line was accepted")
	}
}

func parseCSV(file, text string) (rows []tools.IotestRow, err error) {
	err = tools.ReadIotestCSV(file, text, func(row *tools.IotestRow) { rows = append(rows, *row) })
	return rows, err
}

func TestACSVAsASpreadsheetSavesIt(t *testing.T) {
	clean := string(fixture(t, "iotest.csv"))
	want, err := parseCSV("clean", clean)
	if err != nil || len(want) != 8 || want[0].WallS <= 0 {
		t.Fatalf("%+v, %v", want, err)
	}
	for name, saved := range map[string]string{
		"Windows":       "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"German":        strings.NewReplacer(",", ";", ".", ",").Replace(clean),
		"tabs":          strings.ReplaceAll(clean, ",", "\t"),
		"capitals":      strings.ToUpper(clean),
		"title":         "My runs,,\n,,\n" + strings.ReplaceAll(clean, "\n", "\n,,,\n"),
		"quoted":        regexp.MustCompile(`[^,\n]+`).ReplaceAllString(strings.ReplaceAll(clean, `"`, ""), `"$0"`),
		"an old header": strings.Replace(clean, ",io,", ",mpi-io,", 1),
	} {
		if got, err := parseCSV(name, usertext.Text([]byte(saved))); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
	_, err = parseCSV("cut.csv", clean[:len(clean)-120])
	if err == nil || !strings.HasPrefix(err.Error(), "cut.csv:9: ") {
		t.Errorf("a cut row gave %v", err)
	}
	_, err = parseCSV("typo.csv", strings.Replace(clean, ",step,", ",stpe,", 1))
	testbed.Contains(t, fmt.Sprint(err), "typo.csv:2: ", "did you mean `step`?")
}
