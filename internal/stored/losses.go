package stored

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// What h5repack and nccopy lose, mostly without a word and with status 0. It is the same from HDF5 1.10 to 2.2.

// h5repackLosses returns the datasets that h5copy has to add to the copy, or a loss that nothing mends.
func (f File) h5repackLosses(r Request) (recopied []string, err error) {
	const mostRecopied = 8
	for _, o := range f.Objects {
		if err := o.lossIn(r, filepath.Dir(f.Name) != filepath.Dir(r.Copy)); err != nil {
			return nil, err
		}
		if !o.lacksFilter() || !r.rewritesAll() && !o.NamedType && o.References == NoReferences {
			continue
		}
		if recopied = append(recopied, o.Name); len(recopied) > mostRecopied || !f.canRecopy(o) {
			return nil, fmt.Errorf("h5repack here cannot decode %s, which is stored with %s, and would leave it out; "+
				"HDF5_PLUGIN_PATH can name the directory of a plugin", o.Name, o.FilterText())
		}
	}
	return recopied, nil
}

// lossIn says what h5repack would do to the object. moves: the copy lies in another directory than the input.
func (o Object) lossIn(r Request, moves bool) error {
	mayBeLossy := !o.lacksFilter() && slices.ContainsFunc(o.Filters, func(f Filter) bool { return !f.keepsValues() })
	lost := slices.IndexFunc(o.Attributes, func(a Attribute) bool { return a.References == OtherReferences })
	var loss string
	switch isRewritten := r.rewritesAll() || o.NamedType; {
	case o.Unreadable:
		loss = "the HDF5 here cannot read all of %s"
	case o.References > ToRegions:
		loss = "h5repack would break the references in %s"
	case lost >= 0:
		return fmt.Errorf("h5repack would break the references in the attribute %s of %s", o.Attributes[lost].Name, o.Name)
	case o.Virtual && isRewritten:
		loss = "h5repack crashes on the virtual dataset %s, or stores a copy of its sources"
	case o.External && o.isDataset() && isRewritten:
		loss = "h5repack would cut %s off from the external file that holds its values"
	case (o.Virtual || o.External) && moves:
		loss = "%s leads to another file, which a copy in another directory may not find"
	case mayBeLossy && isRewritten:
		return fmt.Errorf("h5repack would encode %s again with %s, which can change its values", o.Name, o.FilterText())
	case o.hasFillInHeap() && !isRewritten:
		loss = "h5repack can damage the fill value of %s, which is a string"
	case o.HasComment:
		loss = "h5repack would drop the comment on %s"
	case !o.isDataset() && !slices.IsSorted(o.orderedAttributes()):
		loss = "h5repack would lose the order of the attributes of %s"
	default:
		return nil
	}
	return fmt.Errorf(loss, o.Name)
}

func (o Object) hasFillInHeap() bool { return o.InHeap && o.Fill != "" }

// canRecopy is true for a dataset that is the same when it is added to the copy afterwards.
func (f File) canRecopy(d Object) bool {
	if d.Order != nil || d.NamedType || d.hasFillInHeap() || !canBeNamed(d.Name) {
		return false
	}
	return !slices.ContainsFunc(f.Objects, func(o Object) bool {
		return o.Address == d.Address && o.Name != d.Name || o.References != NoReferences ||
			slices.ContainsFunc(o.Attributes, func(a Attribute) bool { return a.References != NoReferences })
	})
}

// netCDFBookkeeping has the attributes that netCDF hides, and that nccopy writes again.
var netCDFBookkeeping = []string{"_NCProperties", "_Netcdf4Dimid", "_Netcdf4Coordinates", "REFERENCE_LIST"}

func isHidden(a Attribute) bool {
	return slices.Contains(netCDFBookkeeping, a.Name) ||
		slices.Contains([]string{"_nc3_strict", "DIMENSION_LIST", "CLASS", "NAME"}, a.Name)
}

// orderedAttributes names the attributes whose order a reader can see. It leaves out attributes with references, which
// h5repack writes last.
func (o Object) orderedAttributes() (names []string) {
	for _, a := range o.Attributes {
		if o.OrdersAttributes && !isHidden(a) && a.References == NoReferences {
			names = append(names, a.Name)
		}
	}
	return names
}

// suitsNccopy is true for a file that holds only what netCDF writes itself, since nccopy drops the rest, and for
// changes that nccopy can make. nccopy can be given only variables of the root group, and cannot be relied on to make
// one contiguous.
func (f File) suitsNccopy(r Request) bool {
	hasStrings := slices.ContainsFunc(f.Objects, func(o Object) bool { return o.InHeap })
	for _, d := range f.named(r) {
		change := r.Changes[d.Name]
		// It removes a checksum with the compression, and refuses to compress strings.
		if change.Contiguous || strings.LastIndexByte(d.Name, '/') != 0 ||
			change.Compression == Uncompressed && d.hasChecksum() || change.Compression == LightGzip && hasStrings {
			return false
		}
	}
	isNetCDF := slices.ContainsFunc(f.Objects, func(o Object) bool {
		return o.hasAttribute("_NCProperties") || o.hasAttribute("_Netcdf4Dimid")
	})
	return isNetCDF && !r.LatestFormat && f.UserBlock == "" && len(f.distinct()) == len(f.Objects) &&
		!f.hasUnequalRecords() && !slices.ContainsFunc(f.Objects, Object.isBeyondNetCDF)
}

// hasUnequalRecords reports a variable that may be shorter than its unlimited dimension, which nccopy would fill up.
func (f File) hasUnequalRecords() bool {
	const unlimited = 1 << 63
	sizes := map[float64]bool{}
	for _, o := range f.Objects {
		for i, limit := range o.Limits {
			if limit >= unlimited && !o.isBareDimension() {
				sizes[o.Dims[i]] = true
			}
		}
	}
	return len(sizes) > 1
}

// isBareDimension reports a dimension without a variable, which netCDF stores as an empty dataset.
func (o Object) isBareDimension() bool {
	return o.StoredBytes == 0 && o.hasAttribute("_Netcdf4Dimid") && o.hasAttribute("CLASS")
}

func (o Object) isBeyondNetCDF() bool {
	lacksDimensions := len(o.Dims) > 0 && !o.hasAttribute("DIMENSION_LIST") && !o.hasAttribute("CLASS")
	hasOwnType := o.NamedType || !o.isDataset() && o.Type != "" // not all releases of nccopy copy all of those
	return hasOwnType || o.Unreadable || o.Virtual || o.External || o.HasComment ||
		o.References != NoReferences || lacksDimensions ||
		slices.ContainsFunc(o.Filters, func(f Filter) bool { return f.ID > fletcher32 }) ||
		slices.ContainsFunc(o.Attributes, func(a Attribute) bool { return a.References != NoReferences && !isHidden(a) })
}
