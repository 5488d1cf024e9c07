package iotest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/tools/result"
)

const twoRanks = "process-rows=2 rows=100 columns=200 fill-values=false "

func TestWholeContiguousDatasetIsReadOnce(t *testing.T) {
	for settings, want := range map[string]int64{
		"mpi-io=collective":                           1,
		"mpi-io=collective read-padding=3":            1,
		"mpi-io=independent":                          2,
		"mpi-io=collective layout=chunked chunk=tile": 2,
	} {
		// Collective buffering would hide the second read of the chunks inside MPI-IO.
		if testbed.Site.Library.IsOpenMPI() {
			settings += " mca.fcoll=individual"
		} else {
			settings += " hint.romio_cb_read=disable"
		}
		r, c := one(t, twoRanks+"read-pattern=whole "+settings)
		if r.Read.PayloadBytes != 2*c.Benchmark().PayloadBytes() {
			t.Errorf("%s: the ranks got %d bytes, want %d", settings, r.Read.PayloadBytes, 2*c.Benchmark().PayloadBytes())
		}
		times := float64(r.Read.System.ReadBytes) / float64(c.Benchmark().PayloadBytes())
		if times < float64(want) || times > float64(want)+0.1 {
			t.Errorf("%s: the file was read %.2f times, want %d", settings, times, want)
		}
	}
}

func TestCollectiveMetadataCutsOperations(t *testing.T) {
	const many = "process-rows=2 arrays=100 dataset-rank=2 fill-values=false "
	metadataReads := func(mode string) (int64, result.Effect) {
		r, c := one(t, many+"collective-metadata-read="+mode)
		second := r.Ranks[1].Read
		return second.System.Reads - second.Calls, r.Effect(c, "collective-metadata-read")
	}
	each, _ := metadataReads("false")
	if shared, _ := metadataReads("per-dataset"); each < 200 || shared > each/4 {
		t.Errorf("rank 1 read metadata %d times alone and %d times collectively", each, shared)
	}
	onFile, effect := metadataReads("true")
	worked := onFile < each/4
	if worked != (effect.State == result.InEffect) || !worked && !strings.Contains(effect.Detail, "known fault") {
		t.Errorf("HDF5 %s: %d reads against %d, reported as %v", testbed.Site.Library.HDF5, onFile, each, effect)
	}

	// With the data elsewhere, the metadata is adjacent, so that one collective write can join it.
	metadataWrites := func(on bool) int64 {
		r, _ := one(t, many+fmt.Sprintf("meta-block-size=1M libver-bound-low=latest collective-metadata-write=%t", on))
		return r.Write.System.Writes - r.Write.Calls
	}
	if alone, together := metadataWrites(false), metadataWrites(true); together > alone/2 {
		t.Errorf("%d metadata writes alone and %d collectively", alone, together)
	}
}

func TestConversionIsNamedAsTheCause(t *testing.T) {
	const converting = "process-columns=2 steps=1 rows=600 columns=600 mpi-io=collective file-type=float32 "
	r, c := one(t, converting)
	const want = "asked for collective, ran independently: type conversion"
	effect := r.Effect(c, "mpi-io")
	if !effect.LacksFullEffect() || !strings.Contains(effect.Detail, want) || r.Ranks[1].Write.Mode() != want {
		t.Errorf("got %v", effect)
	}
	if r, _ := one(t, converting+"file-type=float64"); r.Write.Mode() != "collective" {
		t.Errorf("without conversion: %s", r.Write.Mode())
	}
	r, _ = one(t, converting+"conversion-buffer=16M")
	if cured := r.Write.Mode() == "collective"; cured != testbed.Site.Library.AtLeast(1, 14, 2) {
		t.Errorf("with a buffer that fits, on HDF5 %s: %s", testbed.Site.Library.HDF5, r.Write.Mode())
	}
}

func TestIdleRanksJoinCollectiveCalls(t *testing.T) {
	for _, settings := range []string{"", "layout=chunked read-pattern=whole", "process-columns=2 read-pattern=shifted"} {
		t.Run(settings, func(t *testing.T) {
			r, c := one(t, twoRanks+"idle-ranks=1 mpi-io=collective "+settings)
			last := r.Ranks[len(r.Ranks)-1]
			if !last.Idle || last.Write.Calls != 6 || last.Write.PayloadBytes != 0 ||
				r.Write.Mode() != "collective" || r.Write.PayloadBytes != c.Benchmark().PayloadBytes() {
				t.Errorf("the last rank: %+v; mode %s", last, r.Write.Mode())
			}
		})
	}
}

func TestFillValuesAndChunkCacheShowInTheBytes(t *testing.T) {
	written := func(settings string) float64 {
		r, c := one(t, twoRanks+"arrays=30 layout=chunked "+settings)
		return float64(r.Write.System.WrittenBytes) / float64(c.Benchmark().PayloadBytes())
	}
	if with, without := written("fill-values=true"), written(""); with < 2 || without > 1.1 {
		t.Errorf("wrote %.2f times the payload with fill values and %.2f without", with, without)
	}
	read := func(settings string) int64 {
		r, _ := one(t, "rows=100 columns=200 arrays=8 layout=chunked gzip=0 "+settings)
		return r.Read.System.ReadBytes
	}
	if none, ample := read("chunk-cache=0"), read("chunk-cache=16M"); none < 7*ample {
		t.Errorf("read %d bytes with no chunk cache and %d with one", none, ample)
	}
}

func TestFileGroupsAndUserblock(t *testing.T) {
	for _, grid := range []string{"process-columns=2", "process-rows=2 process-columns=2"} {
		t.Run(grid, func(t *testing.T) {
			dir := t.TempDir()
			ini := small + lines("verify=1 file-groups=2 userblock=512 "+grid)
			launch(t, dir, ini, "hdf5_iotest", "--exact").Expect(t, 0)
			var size int
			for _, name := range []string{"out.g0.h5", "out.g1.h5"} {
				file := testbed.Read(t, dir, name)
				size += len(file)
				if !strings.HasPrefix(file, "This is the user block") || !strings.HasPrefix(file[512:], "\x89HDF") {
					t.Errorf("%s starts with %q", name, file[:520])
				}
				shape := fmt.Sprintf("( 2, 3, 4, %d )", 6*parse(t, ini).Benchmark().FileRanks())
				testbed.Run(t, dir, "h5dump", "-H", filepath.Join(dir, name)).Expect(t, 0, shape)
			}
			if r := details(t, dir)[0]; r.FileBytes != int64(size) {
				t.Errorf("file_bytes is %d, and the files hold %d", r.FileBytes, size)
			}
		})
	}
}

// Each knob is set away from its default, and must come back from the open file.
func TestEveryKnobReachesTheLibrary(t *testing.T) {
	shown := map[string]bool{
		// The lab applies these, or the tests above and below show them.
		"stripe-count": true, "stripe-size": true, "hint.NAME": true, "mca.NAME": true, "env.NAME": true,
	}
	for _, settings := range []string{
		"dataset-rank=3 slowest-dimension=array layout=chunked chunk=2x3 chunk-cache=3M fill-values=false " +
			"allocation-time=early gzip=4 alignment-increment=512 " +
			"alignment-threshold=64 meta-block-size=8K metadata-cache=8M sieve-buffer=1M file-type=float32 " +
			"conversion-buffer=2M libver-bound-low=v18 libver-bound-high=v110",
		"file-space=page page-size=8K single-process=core", "file-space=page page-buffer=64K",
		"process-columns=2 mpi-io=collective collective-metadata-read=false collective-metadata-write=false",
		"process-columns=2 file-groups=2 split=1", "layout=chunked szip=NN,8", "layout=chunked szip=EC,4",
		"single-process=direct", "async=1", "process-rows=2 subfiling=1",
	} {
		c := parse(t, small+lines(settings))
		var r *result.Result
		if refusals := c.Refusals(testbed.Site.Library); len(refusals) > 0 {
			launch(t, t.TempDir(), small+lines(settings), "hdf5_iotest", "--exact").Expect(t, 2, refusals[0].Reason)
		} else {
			r, _ = one(t, settings)
		}
		for _, key := range c.Differences(config.Default()) {
			setting, _ := config.Lookup(key)
			if setting.Role == config.Knob && r != nil &&
				r.Effect(c, key).State != result.InEffect {
				t.Errorf("%s: %v", settings, r.Effect(c, key))
			}
			shown[key] = true
		}
	}
	for _, setting := range config.Settings() {
		if setting.Role == config.Knob && setting.AppliesTo() != "program" && !shown[setting.Key] {
			t.Errorf("no case above sets %s", setting.Key)
		}
	}
}

func TestHintsParametersAndVariablesTakeEffect(t *testing.T) {
	const interleaved = "process-columns=2 rows=100 columns=200 fill-values=false mpi-io=collective "
	if r, _ := one(t, interleaved+"env.HDF5_MPI_OPT_TYPES=0"); !strings.Contains(r.Write.Mode(), "HDF5_MPI_OPT_TYPES") {
		t.Errorf("the variable did not reach HDF5: %s", r.Write.Mode())
	}
	// Open MPI 5 does not show which layer it uses, and its ROMIO ignores the hints. They must not pass for applied.
	if strings.Contains(testbed.Site.Library.MPI, "Open MPI 5.") {
		r, c := one(t, interleaved+"mca.io=^ompio hint.cb_buffer_size=16K")
		if effect := r.Effect(c, "hint.cb_buffer_size"); effect.State != result.Unconfirmed {
			t.Error(effect)
		}
		return
	}
	romio, openMPI := "", testbed.Site.Library.IsOpenMPI()
	if openMPI {
		romio = "mca.io=^ompio "
		r, c := one(t, interleaved+"hint.romio_cb_write=enable")
		if effect := r.Effect(c, "hint.romio_cb_write"); r.Layer != "OMPIO" || effect.State != result.NotInEffect {
			t.Errorf("layer %q, %v", r.Layer, effect)
		}
	}
	large, _ := one(t, interleaved+romio+"hint.cb_buffer_size=4M")
	tiny, c := one(t, interleaved+romio+"hint.cb_buffer_size=16K hint.cb_nodes=2")
	if large.Layer != "ROMIO" || large.Write.System.Writes > 60 || tiny.Write.System.Writes < 100 {
		t.Errorf("%s made %d writes with a buffer of 4M and %d with 16K",
			large.Layer, large.Write.System.Writes, tiny.Write.System.Writes)
	}
	want := [2]result.EffectState{result.InEffect, result.NotInEffect}
	if openMPI {
		want = [2]result.EffectState{result.Unconfirmed, result.Unconfirmed}
	}
	got := [2]result.EffectState{tiny.Effect(c, "hint.cb_buffer_size").State, tiny.Effect(c, "hint.cb_nodes").State}
	if got != want {
		t.Errorf("a buffer size, and two aggregators on one host: %v, want %v", got, want)
	}
}
