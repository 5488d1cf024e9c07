package profile

import "hdf5lab/internal/language"

// costliestPlaced returns the costliest site that has a place, or an empty one. HDF5's own close at exit has none, and
// says nothing of the program's language.
func (o *Observation) costliestPlaced() Site {
	for _, site := range o.Sites {
		if site.Place != Nowhere && site.Place != "" {
			return site
		}
	}
	return Site{}
}

func (o *Observation) signs(argv []string) language.Signs {
	signs := language.Signs{Caller: o.Caller, Wrapper: o.Wrapper, Place: o.costliestPlaced().Place}
	if len(argv) > 0 {
		signs.Command = argv[0]
	}
	return signs
}

// Interface returns the language and library through which the program calls HDF5. argv is the program's command.
func (o *Observation) Interface(argv []string) language.Interface { return o.signs(argv).Interface() }

// UsesNetCDF reports that netCDF's library has opened the files.
func (o *Observation) UsesNetCDF() bool { return o.signs(nil).UsesNetCDF() }
