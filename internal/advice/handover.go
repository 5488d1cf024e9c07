// Package advice describes a change of knobs for the person who adopts it: lines to paste, and side effects.
// It does not judge the change.
package advice

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/language"
	"hdf5lab/internal/tools"
)

// Code is a text to copy. Note says where it goes and what it replaces. In a diff, the copy leaves out the old lines.
type Code struct {
	Title, Note, Text string
	IsDiff            bool
}

// A Change leads from the baseline to the fix.
type Change struct {
	From, To  config.Case
	Library   config.Library
	Interface language.Interface
	// Layout is Lustre's default where the change was measured, if that is known.
	Layout tools.Layout
	// CrayHints are those that the environment had.
	CrayHints string
}

// Untried leads from the defaults of a traced program to some settings, where no lab has a baseline.
func Untried(settings map[string]string) (change Change, err error) {
	change.From, _ = config.Default().With("trace", "any") // any path will do
	change.To, err = change.From.WithAll(settings)
	return change, err
}

// A Snippet is the change in one language. Note says what it replaces in the user's code. Edit is a diff of the
// user's own calls, if the text does nothing without one.
type Snippet struct{ Title, Text, Note, Edit string }

// These find the keywords in a line of Python that fills a dictionary of options.
var pythonOptions = regexp.MustCompile(`(?m)^ *(?:\w+_options|encoding)(?:\.update\(| = \{)(.*)`)
var pythonKeyword = regexp.MustCompile(`(\w+)(?:=|":)`)

// aboutKeywords lists the keywords that some Python code sets, after an introduction. It returns "" if there are none.
func aboutKeywords(introduction string, code []string) string {
	var keywords []string
	for _, line := range pythonOptions.FindAllStringSubmatch(strings.Join(code, "\n"), -1) {
		for _, name := range pythonKeyword.FindAllStringSubmatch(line[1], -1) {
			keywords = usertext.AppendNew(keywords, name[1]+"=")
		}
	}
	return onlyIf(keywords != nil, introduction+strings.Join(keywords, " "))
}

// The titles of the snippets whose settings no code can make.
const environment, lustre = "Environment", "Lustre"

// Codes returns the snippets, each with what it replaces and what it needs beside it.
func (c Change) Codes() (codes []Code) {
	var needed []string
	for _, s := range c.Snippets() {
		codes = append(codes, Code{Title: s.Title, Note: s.Note, Text: s.Text})
		if s.Title == environment || s.Title == lustre {
			needed = append(needed, s.Title)
		}
		if s.Edit != "" {
			codes = append(codes, Code{Title: s.Title + ", in your own calls", Text: s.Edit, IsDiff: true,
				Note: "The lines above do nothing without this edit. Make it for each large dataset."})
		}
	}
	for i, code := range codes {
		if needed != nil && !slices.Contains([]string{environment, lustre, "lab.ini"}, code.Title) {
			codes[i].Note = strings.TrimSpace(code.Note + " The gain also needs what stands under " +
				strings.Join(needed, " and ") + ".")
		}
	}
	return codes
}

// Snippets returns the change in the program's own interface, or else in C, Fortran and h5py; and then for its
// surroundings. It leaves out those in which there is nothing to change.
func (c Change) Snippets() []Snippet {
	ini := Snippet{Title: "lab.ini", Text: c.ini()}
	all, interfaces := []Snippet{ini}, []language.Interface{language.C, language.Fortran, language.H5py}
	if c.Interface != language.Unknown {
		all, interfaces = nil, []language.Interface{c.Interface}
	}
	// If no step is a library call, one description in words replaces the snippets of code.
	if calls := c.calls(); len(calls) > 0 && !slices.ContainsFunc(calls, func(one call) bool { return one.list != "" }) {
		words := Snippet{Title: "In the program"}
		for _, one := range calls {
			words.Text += one.c + "\n"
		}
		all, interfaces = append(all, words), nil
	}
	for _, name := range interfaces {
		all = append(all, c.in(name))
	}
	all = append(all, Snippet{Title: "MPI-IO hints", Text: c.hints()},
		Snippet{Title: environment, Text: c.environment()}, Snippet{Title: lustre, Text: c.striping()})
	if c.Interface != language.Unknown {
		all = append(all, ini)
	}
	return slices.DeleteFunc(all, func(s Snippet) bool { return s.Text == "" })
}

func (c Change) keys() []string { return c.To.Differences(c.From) }

// sets reports whether the change gives a key a value other than the library's default.
func (c Change) sets(key string) bool {
	return slices.Contains(c.keys(), key) && c.To.Text(key) != "default"
}

// calls returns the library calls of the change, once each.
func (c Change) calls() (all []call) {
	for _, key := range c.keys() {
		if knob := knobs[key]; knob.calls != nil && c.sets(key) {
			for _, one := range knob.calls(c.To) {
				if !slices.Contains(all, one) {
					all = append(all, one)
				}
			}
		}
	}
	return all
}

// family returns the changed settings under a prefix, as sorted pairs of name and value.
func (c Change) family(prefix string) (pairs [][2]string) {
	for _, key := range c.keys() {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			pairs = append(pairs, [2]string{name, c.To.Text(key)})
		}
	}
	return pairs
}

func (c Change) setHints() [][2]string {
	return slices.DeleteFunc(c.family("hint."), func(hint [2]string) bool { return hint[1] == "" })
}

func (c Change) ini() string {
	text := "# Under [baseline], in place of any lines with these keys:\n"
	for _, key := range c.keys() {
		text += c.To.Assignment(key) + "\n"
	}
	return text
}

func (c Change) hints() string {
	if len(c.setHints()) == 0 {
		return ""
	}
	if tools.IsCrayMPI(c.Library.MPI) {
		return "# In your job script. These hints beat those that the program sets.\nexport " + tools.CrayHintsVariable +
			"=" + usertext.ShellLine(tools.CrayHints(c.CrayHints, c.To.Family("hint."))) + "\n"
	}
	lines := strings.Split(strings.TrimSuffix(HintsFile(c.To), "\n"), "\n")
	return "# In your job script. It keeps your site's hints; those that the program sets itself beat both.\n" +
		"# Open MPI reads the file only with its ROMIO component.\n" +
		"hints=$(mktemp \"$PWD/romio-hints.XXXXXX\")\n" +
		"printf '%s\\n' " + usertext.ShellLine(lines...) + " > \"$hints\"\n" +
		InheritHints(`"$hints"`) + "\nexport ROMIO_HINTS=\"$hints\"\n"
}

// InheritHints returns a line of shell that appends to a file the hints that ROMIO would have read, since it reads one
// file only. The first line of a hint wins.
func InheritHints(file string) string {
	return `{ cat "${ROMIO_HINTS:-}" || cat /etc/romio-hints || true; } >> ` + file + " 2>/dev/null"
}

// HintsFile is a case's hints in the one form that ROMIO reads.
func HintsFile(c config.Case) (text string) {
	hints := c.Family("hint.")
	for _, name := range slices.Sorted(maps.Keys(hints)) {
		text += name + " " + hints[name] + "\n"
	}
	return text
}

func (c Change) environment() (text string) {
	for _, family := range [][2]string{{"mca.", "OMPI_MCA_"}, {"env.", ""}} {
		for _, pair := range c.family(family[0]) {
			if pair[1] == "" {
				text += "unset " + family[1] + pair[0] + "\n"
			} else {
				text += "export " + family[1] + pair[0] + "=" + usertext.ShellLine(pair[1]) + "\n"
			}
		}
	}
	return text
}

func (c Change) striping() string {
	args := tools.SetStripeArgs(c.To, c.Layout, "OUTPUT_DIRECTORY")
	if args == nil || slices.Equal(args, tools.SetStripeArgs(c.From, c.Layout, "OUTPUT_DIRECTORY")) {
		return ""
	}
	return "# It applies to files created afterwards.\nlfs " + strings.Join(args, " ") + "\n"
}

// SideEffects says what the change means for the program and for those who read its files.
func (c Change) SideEffects() []string { return append(c.knobEffects(), c.readers()) }

func (c Change) knobEffects() (effects []string) {
	for _, key := range c.keys() {
		to := c.To
		knob, pattern := config.CutPattern(key)
		if pattern != "" && knobs[knob].effect != nil {
			to = Change{}.withKnob(c, knob, to.Text(key)).To
		}
		if effect := knobs[knob].effect; effect != nil {
			effects = usertext.AppendNew(effects, effect(to))
		}
	}
	return effects
}

func (c Change) readers() string {
	oldest := map[string]string{
		"v18": "1.8", "v110": "1.10", "v112": "1.12", "v114": "1.14", "v200": "2.0", "latest": c.Library.HDF5,
	}[c.To.LibverLow]
	for _, key := range c.keys() {
		if plugin := PluginOf(c.To.Text(key)); plugin != "" && strings.HasPrefix(key, "compression") {
			return "Readers need " + plugin + "."
		}
	}
	switch {
	case slices.Contains(c.keys(), "libver-bound-low") && oldest != "":
		return fmt.Sprintf("Readers older than HDF5 %s may be unable to open the files.", oldest)
	case slices.Contains(c.keys(), "file-space"):
		return "Readers need HDF5 1.10.1 or later."
	case slices.Contains(c.keys(), "split") || slices.Contains(c.keys(), "subfiling"):
		return "Readers must open the files with the same driver."
	}
	return "Every HDF5 library that opens the baseline's files opens these."
}
