package patch

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
)

// An edit of Fortran puts the call into a block, which has its own variables.

// optionalArguments has the optional arguments of each routine in their order. They follow its status argument.
var optionalArguments = map[string][]string{
	"H5Dread": {"mem_space_id", "file_space_id", "xfer_prp"}, "H5Dwrite": {"mem_space_id", "file_space_id", "xfer_prp"},
	"H5Dopen2": {"dapl_id"}, "H5Dcreate2": {"dcpl_id", "lcpl_id", "dapl_id"},
}

var (
	listKeywords    = map[string]string{"XFER": "xfer_prp", "ACCESS": "dapl_id", "CREATE": "dcpl_id"}
	keywordArgument = regexp.MustCompile(`^(\w+)\s*=\s*`)
	callAlone       = regexp.MustCompile(`(?i)^([ \t]*)call\s+$`)
	statusArgument  = regexp.MustCompile(`(?i)\bh5(?:open|\wclose)_f\s*\((?:[^,()]*,)?\s*(\w+)\s*\)`)
	ownVariable     = regexp.MustCompile(`\b(own|status|dims|most|axes|filters|chunk|first|last|room|selected|flushes)\b`)
)

// fortranArgument finds an optional argument by its keyword or its position. isKnown is false if the call does not
// show which argument is the status.
func (s *compiledSource) fortranArgument(c *call, function, keyword string) (at *span, isKnown bool) {
	statuses, statusPlace := statusArgument.FindAllStringSubmatch(s.code, -1), -1
	for i, argument := range c.arguments {
		if named := keywordArgument.FindStringSubmatch(s.code[argument.from:argument.to]); named != nil {
			if strings.EqualFold(named[1], keyword) {
				return &span{argument.from + len(named[0]), argument.to}, true
			}
			isKnown = isKnown || strings.EqualFold(named[1], "hdferr")
		} else if statusPlace >= 0 && i-statusPlace-1 == slices.Index(optionalArguments[function], keyword) {
			return &argument, true
		} else if slices.ContainsFunc(statuses, func(m []string) bool { return strings.EqualFold(m[1], s.of(argument)) }) {
			statusPlace, isKnown = i, true
		}
	}
	return nil, isKnown
}

// lineThatNames returns the line of the one call that has a dataset's name as a string, or 0. The debug information
// of gfortran gives consecutive calls the same line.
func (s *compiledSource) lineThatNames(function, dataset string) int {
	pattern := s.namesOf(function) + `\s*\([^,()]*,[\s&]*['"](?:[^'"]*/)?` + regexp.QuoteMeta(path.Base(dataset)) + `['"]`
	if calls := regexp.MustCompile(pattern).FindAllStringIndex(s.text, 2); len(calls) == 1 {
		return s.lineOf(calls[0][0])
	}
	return 0
}

const shapeInFortran = `call h5scopy_f(MEMORY, own, status)
call h5sget_select_type_f(MEMORY, selected, status)
call h5sget_simple_extent_npoints_f(MEMORY, room, status)
if (selected == H5S_SEL_ALL_F .and. room > 1) then
	call h5sget_simple_extent_ndims_f(SELECTION, axes, status)
	call h5sget_select_bounds_f(SELECTION, first, last, status)
	last(:axes) = last(:axes) - first(:axes) + 1
	if (product(last(:axes)) == room) call h5sset_extent_simple_f(own, axes, last, last, status)
end if`

func (s *compiledSource) editFortran(c *call, edit localEdit) error {
	lineEnd := c.to + strings.IndexAny(s.text[c.to:]+"\n", "\r\n")
	margin := callAlone.FindStringSubmatch(s.code[s.lineStart(c.from):c.from])
	isEdited := slices.ContainsFunc(s.changes, func(other change) bool { return other.from == lineEnd })
	if margin == nil || strings.TrimSpace(s.code[c.to:lineEnd]) != "" || isEdited {
		return errors.New("its call is no statement on lines of its own")
	}
	own := func(lines string) string { return ownVariable.ReplaceAllStringFunc(lines, s.freeName) }
	before, after, err := s.fortranBlock(c, edit, own)
	if err != nil {
		return err
	}
	s.insert(s.lineStart(c.from)+len(margin[1]), s.inOwnStyle("block\n"+indent("use hdf5\n"+before), margin[1]))
	s.insert(lineEnd, s.inOwnStyle(after+"\nend block", margin[1]))
	return nil
}

// fortranBlock changes the call's arguments, and returns the text around it. own renames the block's
// variables in some lines, so that they hide none of the user's.
func (s *compiledSource) fortranBlock(
	c *call, edit localEdit, own func(string) string,
) (before, after string, err error) {
	if edit.function == "H5Fflush" {
		if len(c.arguments) != 3 || !variable.MatchString(s.of(c.arguments[2])) {
			return "", "", errOddCall
		}
		count := own("integer, save :: flushes = 0\nflushes = mod(flushes + 1, 100)\n")
		return count + s.of(c.arguments[2]) + " = 0\n" + own("if (flushes == 0) "), "", nil
	}
	const declared = "integer(hid_t) :: own\ninteger :: status\n"
	if edit.list == nil {
		memory, _ := s.fortranArgument(c, edit.function, "mem_space_id")
		selection, _ := s.fortranArgument(c, edit.function, "file_space_id")
		if memory == nil || selection == nil || strings.Contains(strings.ToUpper(s.of(*memory)+s.of(*selection)), "H5S_ALL") {
			return "", "", errOddCall
		}
		const shapeDeclared = "integer(hsize_t) :: first(32), last(32), room\ninteger :: axes, selected\n"
		before = own(declared + shapeDeclared + shapeInFortran + "\n")
		s.replace(*memory, own("own"))
		return strings.NewReplacer("MEMORY", s.of(*memory), "SELECTION", s.of(*selection)).Replace(before),
			own("\n\tcall h5sclose_f(own, status)"), nil
	}
	l, keyword := edit.list, listKeywords[edit.list.class]
	given, isKnown := s.fortranArgument(c, edit.function, keyword)
	hasPlainSpace := len(c.arguments) > newSpacePlace && variable.MatchString(s.of(c.arguments[newSpacePlace]))
	if !isKnown || l.class == "CREATE" && !hasPlainSpace {
		return "", "", errOddCall
	}
	making, lines := own("call h5pcreate_f(H5P_DATASET_"+l.class+"_F, own, status)\n"), own(l.fortran)+"\n"
	if given == nil {
		s.insert(c.to-1, s.inOwnStyle(", &\n\t\t", marginOf(s.text[s.lineStart(c.from):]))+keyword+"="+own("own"))
	} else if s.replace(*given, own("own")); !strings.EqualFold(s.of(*given), "H5P_DEFAULT_F") {
		making = "call h5pcopy_f(" + s.of(*given) + own(", own, status)\n")
	}
	if l.class == "CREATE" {
		lines = strings.Replace(lines, "(space,", "("+s.of(c.arguments[newSpacePlace])+",", 1)
	}
	declarations := own(declared + strings.TrimPrefix(l.fortranDeclarations+"\n", "\n"))
	return declarations + making + lines, own("\n\tcall h5pclose_f(own, status)"), nil
}

func marginOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
