package stored

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
)

// NotCompared has the attributes in which a true copy may differ, as patterns for the digest program.
func (c Command) NotCompared() (patterns []string) {
	for _, name := range netCDFBookkeeping {
		if c.isNccopy() {
			patterns = append(patterns, "!*@"+name)
		}
	}
	return patterns
}

// Compare returns an error for the first thing of an input that the command's copy has lost. It does not look at the
// values, which a digest compares. Chunks and compression may differ.
func (c Command) Compare(input, copied File) error {
	if input.UserBlock != copied.UserBlock {
		return errors.New("the user block differs")
	}
	twins := map[string]Object{}
	for _, o := range copied.Objects {
		twins[o.Name] = o
	}
	for _, o := range input.Objects {
		twin, exists := twins[o.Name]
		if !exists {
			return fmt.Errorf("%s is missing", o.Name)
		}
		if part := c.differingPart(o, twin); part != "" {
			return fmt.Errorf("%s differs in %s", o.Name, part)
		}
	}
	switch {
	case len(copied.Objects) != len(input.Objects) || len(copied.distinct()) != len(input.distinct()):
		return errors.New("it has more objects")
	case !slices.Equal(input.inOrderOfCreation(), copied.inOrderOfCreation()):
		return errors.New("the objects are in another order")
	}
	return nil
}

func (c Command) differingPart(o, twin Object) string {
	switch {
	case o.Unreadable || twin.Unreadable:
		return "being readable"
	case o.Target != twin.Target || o.Virtual != twin.Virtual || o.External != twin.External:
		return "where it leads"
	case o.Type != twin.Type || o.NamedType != twin.NamedType:
		return "its type"
	case !slices.Equal(o.Dims, twin.Dims):
		return "its shape"
	case !slices.Equal(o.Limits, twin.Limits):
		return "how far it can grow"
	case o.hasChecksum() != twin.hasChecksum():
		return "its checksums"
	case twin.Chunk != nil && !maps.Equal(o.filterSet(), twin.filterSet()) && !c.changesFilters():
		return "its filters"
	// nccopy writes every element, so it turns filling off. netCDF takes the fill value from an attribute.
	case o.Fill != twin.Fill && !c.isNccopy():
		return "its fill value"
	case o.HasComment != twin.HasComment:
		return "its comment"
	case !maps.Equal(c.attributeTypes(o), c.attributeTypes(twin)):
		return "its attributes"
	case !slices.Equal(o.visibleAttributes(), twin.visibleAttributes()):
		return "the order of its attributes"
	}
	return ""
}

func (c Command) changesFilters() bool {
	return slices.ContainsFunc(c.Argv, func(word string) bool { return word == "-f" || word == "-F" || word == "-d" })
}

func (o Object) filterSet() map[int]bool {
	all := map[int]bool{}
	for _, f := range o.Filters {
		all[f.ID] = true
	}
	return all
}

func (c Command) attributeTypes(o Object) map[string]string {
	types := map[string]string{}
	for _, a := range o.Attributes {
		if !c.isNccopy() || !slices.Contains(netCDFBookkeeping, a.Name) {
			types[a.Name] = a.Type
		}
	}
	return types
}

// visibleAttributes are in the order in which a reader lists them, whether or not the object tracks one.
func (o Object) visibleAttributes() []string {
	o.OrdersAttributes = true
	return o.orderedAttributes()
}

// inOrderOfCreation names the objects group by group, as a reader lists them. netCDF numbers its variables so.
func (f File) inOrderOfCreation() (names []string) {
	objects := slices.DeleteFunc(slices.Clone(f.Objects), Object.isBareDimension)
	none := new(int64)
	slices.SortFunc(objects, func(a, b Object) int {
		return cmp.Or(cmp.Compare(path.Dir(a.Name), path.Dir(b.Name)), cmp.Compare(a.kind(), b.kind()),
			cmp.Compare(*cmp.Or(a.Order, none), *cmp.Or(b.Order, none)), cmp.Compare(a.Name, b.Name))
	})
	for _, o := range objects {
		names = append(names, o.Name)
	}
	return names
}

// kind keeps datasets apart from groups and types, which nccopy defines before them.
func (o Object) kind() int {
	if o.isDataset() {
		return 1
	}
	return 0
}
