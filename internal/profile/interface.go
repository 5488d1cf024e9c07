package profile

import "hdf5lab/internal/language"

func (o *Observation) signs(argv []string) language.Signs {
	signs := language.Signs{Caller: o.Caller, Wrapper: o.Wrapper}
	if len(argv) > 0 {
		signs.Command = argv[0]
	}
	if len(o.Sites) > 0 {
		signs.Place = o.Sites[0].Place
	}
	return signs
}

// Interface returns the language and library through which the program calls HDF5. argv is the program's command.
func (o *Observation) Interface(argv []string) language.Interface { return o.signs(argv).Interface() }

// UsesNetCDF reports that netCDF's library has opened the files.
func (o *Observation) UsesNetCDF() bool { return o.signs(nil).UsesNetCDF() }
