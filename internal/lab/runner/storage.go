package runner

import (
	"context"
	"path/filepath"

	"hdf5lab/config"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/tools"
)

// SurveyStorage adds what a search needs to know of the layers below HDF5.
func SurveyStorage(ctx context.Context, site *store.Site, c config.Case, labDir string) {
	if lfs := site.Tools["lfs"]; lfs != "" {
		text, _ := Output(ctx, lfs, "getstripe", "-d", InLab(labDir, c.Scratch)) // it fails outside Lustre
		if layout := tools.ParseLayout(text); layout != nil {
			site.Layouts = map[string]tools.Layout{c.Scratch: layout}
		}
	}
	if !site.Library.IsOpenMPI() || c.Ranks() < 2 {
		return
	}
	if info := FirstProgram(filepath.Join(filepath.Dir(site.Tools["mpiexec"]), "ompi_info")); info != "" {
		text, _ := Output(ctx, info, "--parsable") // if this fails, the components stay unknown
		site.IOComponents = tools.ParseIOComponents(text)
	}
}
