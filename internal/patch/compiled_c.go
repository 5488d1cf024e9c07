package patch

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An edit of C wraps one argument in a small function, so it fits any statement or macro.

const listHelper = `/* Gives a copy of a list %[2]s. It lasts until the next call. */
static hid_t %[1]s(hid_t list%[3]s) {
	static hid_t own = -1;
	if (H5Iis_valid(own) > 0) H5Pclose(own);
	own = list == H5P_DEFAULT ? H5Pcreate(H5P_DATASET_%[4]s) : H5Pcopy(list);
%[5]s
	return own;
}
`

const shapeHelper = `/* Gives a memory space the shape of the selected block, so that HDF5 need not map each element. */
static hid_t %s(hid_t memory, hid_t dataset, hid_t selection) {
	static hid_t own = -1;
	if (memory == H5S_ALL || H5Sget_select_type(memory) != H5S_SEL_ALL || H5Sget_select_npoints(memory) < 2)
		return memory;
	hid_t space = selection == H5S_ALL ? H5Dget_space(dataset) : H5Scopy(selection);
	hsize_t first[H5S_MAX_RANK], shape[H5S_MAX_RANK], elements = 1;
	int rank = H5Sget_select_bounds(space, first, shape) < 0 ? 0 : H5Sget_simple_extent_ndims(space);
	H5Sclose(space);
	for (int i = 0; i < rank; i++) elements *= shape[i] += 1 - first[i];
	if (elements != (hsize_t)H5Sget_select_npoints(memory)) return memory;
	if (H5Iis_valid(own) > 0) H5Sclose(own);
	return own = H5Screate_simple(rank, shape, NULL);
}
`

const flushHelper = `/* It counts calls, so that all ranks make the same flushes. Closing the file makes the last. */
static herr_t %s(hid_t object, H5F_scope_t scope) {
	static unsigned calls;
	return ++calls %% 100 == 0 ? H5Fflush(object, scope) : 0;
}
`

// The places of the arguments, and their number in each function.
const (
	datasetPlace, memoryPlace, selectionPlace = 0, 2, 3
	newSpacePlace                             = 3
)

var (
	argumentCounts = map[string]int{"H5Dread": 6, "H5Dwrite": 6, "H5Dopen2": 3, "H5Dcreate2": 7, "H5Fflush": 2}
	// variable matches an expression that can be evaluated twice.
	variable = regexp.MustCompile(`^[\w.%>\[\]-]+$`)

	errOddCall = errors.New("the arguments of its call are not plain enough to change")
)

func (s *compiledSource) editC(c *call, edit localEdit) error {
	if len(c.arguments) != argumentCounts[edit.function] {
		return errOddCall
	}
	wrap := func(place int, name, helper string, repeated ...int) error {
		rest := ""
		for _, other := range repeated {
			text := s.of(c.arguments[other])
			if rest += ", " + text; !variable.MatchString(text) || strings.Contains(text, "--") {
				return errOddCall
			}
		}
		s.addHelper(helper)
		s.insert(c.arguments[place].from, name+"(")
		s.insert(c.arguments[place].to, rest+")")
		return nil
	}
	switch l := edit.list; {
	case l != nil:
		place, parameter, repeated := len(c.arguments)-2, "", []int{}
		switch l.class {
		case "ACCESS":
			place++
		case "CREATE":
			parameter, repeated = ", hid_t space", []int{newSpacePlace}
		}
		name := s.freeName(l.name)
		return wrap(place, name, fmt.Sprintf(listHelper, name, l.comment, parameter, l.class, indent(l.c)), repeated...)
	case edit.function != "H5Fflush":
		name := s.freeName("shaped_like_file")
		return wrap(memoryPlace, name, fmt.Sprintf(shapeHelper, name), datasetPlace, selectionPlace)
	}
	name := s.freeName("flush_now_and_then")
	s.addHelper(fmt.Sprintf(flushHelper, name))
	s.replace(c.name, name)
	return nil
}

func (s *compiledSource) addHelper(text string) {
	if !slices.Contains(s.helpers, text) {
		s.helpers = append(s.helpers, text)
	}
}
