package explain

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/stored"
)

// FileFormat is the format of an HDF5 or netCDF-4 file.
const FileFormat = "hdf5"

func explainFile(s Source, d *model.Diagnosis) error {
	const shown = 48
	f, err := s.describe()
	if err != nil {
		return err
	}
	datasets, data := f.Datasets(), 0.0
	table := &model.Table{Title: "The largest datasets", Columns: []string{"Dataset", "Shape", "Stored as", "Size",
		"Slow reads"}}
	for i, o := range datasets {
		data += o.StoredBytes
		d.Block.Datasets = append(d.Block.Datasets, o.Name)
		layout, slow := "contiguous", strings.Join(o.SlowReads(), "; ")
		if o.Chunk != nil {
			layout = "chunks of " + units.Shape(o.Chunk)
		}
		if i < shown {
			table.Add(nil, model.Text(o.Name), model.Text(units.Shape(o.Dims)),
				model.Cell{Text: layout, Note: o.FilterText()},
				model.Number(o.StoredBytes, units.Bytes), model.Text(cmp.Or(slow, "none found")))
		}
		if slow != "" && len(d.Notes) < 3 {
			d.Notes = append(d.Notes, fmt.Sprintf("Some reads of %s (%s, %s) will be slow: %s.", o.Name, units.Shape(o.Dims),
				layout, slow))
		}
	}
	d.Findings = f.Findings()
	d.Totals = map[string]float64{"FILE_BYTES": f.Bytes, "DATA_BYTES": data, "DATASETS": float64(len(datasets))}
	d.Block.AddFindings(d.Findings)
	d.Block.Add(model.Part{Table: table})
	d.Summary = fmt.Sprintf("%s, with %s of data, in a file of %s; %s.", units.Plural(len(datasets), "dataset"),
		units.Bytes(data),
		units.Bytes(f.Bytes), units.Plural(len(d.Findings), "finding"))
	return nil
}

func (s Source) describe() (f stored.File, err error) {
	if s.Describer == nil {
		return f, errors.New("an HDF5 file is no measurement, so a lab does not keep it; `hdf5lab diagnose` explains it")
	}
	return stored.Read(s.Files[0], s.Describer)
}
