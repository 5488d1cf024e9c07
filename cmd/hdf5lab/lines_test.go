package main

import (
	"testing"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

const compressingScript = `import sys, zlib, h5py, numpy
values = numpy.random.default_rng(1).integers(0, 99, (200, 4000))
if sys.argv[1] == "write":
    with h5py.File("out.h5", "w", rdcc_nbytes=1 << 26) as f:
        data = f.create_dataset("x", values.shape, "i8", chunks=(50, 4000), compression="gzip")
        for row in range(200):
            data[row] = values[row]
with h5py.File("out.h5") as f:
    print("equal" if (f["x"][...] == values).all() else "different")
`

func TestCompressingAtACloseIsChargedToTheWrite(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.write("job.py", compressingScript)
	l.record(testbed.H5py(t), "job.py", "write")
	first := decode[model.Diagnosis](t, l.ok("diagnose", traceDir, "--json")).Lines[0]
	if first.Where != "job.py:7" || first.Dataset != "/x" || first.Kinds["compressing"] < first.Seconds/2 ||
		first.Kinds["wrapper"] == 0 || first.NeededBytes != 200*4000*8 {
		t.Errorf("%+v", first)
	}
}

func TestAStockHDF5ReadsWhatLibdeflateHasWritten(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", testbed.H5py(t), "job.py", "write")
	l.write("job.py", compressingScript)
	const storedSize = "h5dump -pH out.h5 | grep SIZE"
	l.run(testbed.H5py(t), "job.py", "write")
	byZlib := l.shell(storedSize)
	l.edit("lab.ini", "[baseline]", "[baseline]\ngzip-library = libdeflate")
	l.hdf5lab("exec", "--", testbed.H5py(t), "job.py", "read").Expect(t, 0, "equal")
	l.hdf5lab("exec", "--", testbed.H5py(t), "job.py", "write").Expect(t, 0, "equal")
	testbed.Contains(t, l.run(testbed.H5py(t), "job.py", "read"), "equal")
	if l.shell(storedSize) == byZlib {
		t.Error("zlib has compressed it")
	}
}
