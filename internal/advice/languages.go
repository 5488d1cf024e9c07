package advice

import (
	"fmt"
	"slices"
	"strings"
)

// lists has the property lists in the order in which a program needs them, each with its class and its users. In
// Fortran a list is an optional argument, so its name is given too.
var lists = []struct {
	list                       list
	class, users, fortranUsers string
}{
	{fcpl, "FILE_CREATE", "H5Fcreate", "creation_prp to h5fcreate_f"},
	{fapl, "FILE_ACCESS", "H5Fcreate and H5Fopen", "access_prp to h5fcreate_f and h5fopen_f"},
	{dcpl, "DATASET_CREATE", "H5Dcreate", "dcpl_id to h5dcreate_f"},
	{dapl, "DATASET_ACCESS", "H5Dcreate and H5Dopen", "dapl_id to h5dcreate_f and h5dopen_f"},
	{dxpl, "DATASET_XFER", "H5Dwrite and H5Dread", "xfer_prp to h5dwrite_f and h5dread_f"},
}

// linesOf returns one language's lines for a list, once each.
func linesOf(calls []call, l list, language func(call) string) (lines []string) {
	for _, one := range calls {
		if line := language(one); one.list == l && line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// paragraphs joins the steps that are not library calls, as comments, and then the rest.
func paragraphs(calls []call, comment string, rest []string) string {
	var all []string
	for _, step := range linesOf(calls, "", func(one call) string { return one.c }) {
		all = append(all, fmt.Sprintf(comment, step))
	}
	all = append(all, rest...)
	if len(all) == 0 {
		return ""
	}
	return strings.Join(all, "\n\n") + "\n"
}

// withLists is a snippet of C or Fortran, whose parts each make a property list.
func withLists(text string, parts []string) Snippet {
	const note = "Each list replaces H5P_DEFAULT in the calls that its comment names."
	return Snippet{Text: text, Note: onlyIf(parts != nil, note)}
}

func (c Change) c() Snippet {
	var parts []string
	for _, l := range lists {
		lines := linesOf(c.calls(), l.list, func(one call) string { return one.c })
		if hints := c.setHints(); l.list == fapl && len(hints) > 0 {
			lines = append(lines, "MPI_Info info;", "MPI_Info_create(&info);")
			for _, hint := range hints {
				lines = append(lines, fmt.Sprintf("MPI_Info_set(info, %q, %q);", hint[0], hint[1]))
			}
			lines = append(lines, "H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, info);")
		}
		if lines != nil {
			head := fmt.Sprintf("/* Pass %[1]s to %[2]s, or make these calls on the list that you pass now. */\n"+
				"hid_t %[1]s = H5Pcreate(H5P_%[3]s);\n", l.list, l.users, l.class)
			parts = append(parts, head+strings.Join(lines, "\n"))
		}
	}
	return withLists(paragraphs(c.calls(), "/* %s */", parts), parts)
}

func (c Change) fortran() Snippet {
	var parts, variables []string
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	integers := "integer :: list_error" + onlyIf(c.sets("file-groups"), ", world_rank, group, group_comm")
	for _, l := range lists {
		lines := linesOf(c.calls(), l.list, func(one call) string { return one.fortran })
		if hints := c.setHints(); l.list == fapl && len(hints) > 0 {
			lines = append(lines, "call MPI_Info_create(info, list_error)")
			integers += ", info"
			for _, hint := range hints {
				lines = append(lines,
					fmt.Sprintf("call MPI_Info_set(info, %s, %s, list_error)", quote(hint[0]), quote(hint[1])))
			}
			lines = append(lines, "call h5pset_fapl_mpio_f(fapl, MPI_COMM_WORLD, info, list_error)")
		}
		if lines != nil {
			head := fmt.Sprintf("! Pass %[1]s as %[2]s, or make these calls on the list that you pass now.\n"+
				"call h5pcreate_f(H5P_%[3]s_F, %[1]s, list_error)\n", l.list, l.fortranUsers, l.class)
			parts = append(parts, head+strings.Join(lines, "\n"))
			variables = append(variables, string(l.list))
		}
	}
	if parts != nil {
		parts = slices.Insert(parts, 0, "integer(hid_t) :: "+strings.Join(variables, ", ")+"\n"+integers)
	}
	return withLists(paragraphs(c.calls(), "! %s", parts), parts)
}
