// Command hdf5_iotest is the benchmark: a drop-in for the C program of that name, started by mpiexec.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"

	"hdf5lab/internal/base/version"
	"hdf5lab/iotest"
)

func main() {
	var options iotest.Options
	flag.BoolVar(&options.Exact, "exact", false, "run the one case that the file describes, with no sweep")
	flag.BoolVar(&options.Profiled, "profiled", false,
		"do not open the file again to read the settings back, which a profiler would count")
	flag.StringVar(&options.DetailsFile, "details", "",
		"write each case's details to this `file` instead of beside the CSV")
	flag.StringVar(&options.Gperftools, "gperftools", "",
		"sample each rank with this libprofiler `library`, into rank-N.pb.gz")
	describe := flag.Bool("describe", false, "print the linked HDF5 and MPI as JSON")
	showVersion := flag.Bool("version", false, "print the version")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: mpiexec -n RANKS hdf5_iotest [flags] [FILE.ini]\n\n"+
			"FILE.ini is hdf5_iotest.ini unless given. `hdf5lab help settings` lists its keys.")
		flag.PrintDefaults()
	}
	flag.Parse()
	switch {
	case flag.NArg() > 1:
		flag.Usage()
		os.Exit(2)
	case *showVersion:
		fmt.Println("hdf5_iotest", version.Version)
	case *describe:
		if err := iotest.Describe(os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	default:
		options.INIFile = cmp.Or(flag.Arg(0), "hdf5_iotest.ini")
		iotest.Main(options)
	}
}
