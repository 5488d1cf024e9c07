package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
)

const (
	baselineSection = "baseline"
	varsSection     = "vars"
	searchSection   = "search"
)

// Lab is a parsed lab.ini.
type Lab struct {
	// Baseline is [baseline], or [DEFAULT] without one. It is a single case.
	Baseline Section
	// Experiments are the other sections, in file order. Their names are in lower case.
	Experiments []Section
	// Search lists, for some knobs, the only values that the tuner may give them.
	Search Section
	Vars   map[string]string
}

// Section finds an experiment or the baseline by name, in any letter case.
func (l Lab) Section(name string) (Section, bool) {
	for _, s := range append([]Section{l.Baseline}, l.Experiments...) {
		if strings.EqualFold(s.Name, name) {
			return s, true
		}
	}
	return Section{}, false
}

// Try returns the baseline with the changes of a command line, each KEY=VALUE. The error lists every fault.
func (l Lab) Try(changes []string) (Case, error) {
	c := l.Baseline.First()
	given := map[string]bool{}
	var errs []error
	for _, change := range changes {
		key, text, ok := strings.Cut(change, "=")
		s, key, err := lookup(strings.TrimSpace(key))
		switch {
		case !ok:
			err = fmt.Errorf("cannot read %s; write KEY=VALUE, with no space around the =", usertext.Quote(change))
		case err != nil:
		case given[key]:
			err = fmt.Errorf("%s is given twice; keep one", key)
		case strings.Contains(text, ",") && !s.value.single && s.value.member == nil:
			err = fmt.Errorf("%s is a list, and try tests one case; put the list in a section of lab.ini",
				usertext.Quote(change))
		default:
			c, err = c.With(key, text)
			if err == nil {
				if reason := whyLabRejects(axis{key: key, values: []string{c.Text(key)}}); reason != "" {
					err = fmt.Errorf("%s: %s", change, reason)
				}
			}
		}
		given[key] = true
		errs = append(errs, err)
	}
	return c, usertext.Join(errs...)
}

// ParseLab reads the text of a lab.ini; file names it in messages.
// With an error, which lists every fault, it still returns what could be read.
func ParseLab(file, text string) (Lab, error) {
	var problems usertext.Problems
	heads, entries := groupBySection(file, scan(file, text, &problems), &problems)
	lab := Lab{Vars: parseVars(file, entries[varsSection], &problems)}
	shared := Section{Name: defaultSection, file: file}
	shared.extend(entries["default"], &problems)
	lab.Baseline = shared
	for _, head := range heads {
		section := Section{Name: head.section, file: file, line: head.line, axes: shared.axes}
		section.extend(entries[head.section], &problems)
		if section.Name == baselineSection {
			lab.Baseline = section
		} else {
			lab.Experiments = append(lab.Experiments, section)
		}
	}
	lab.parseSearch(file, entries[searchSection], &problems)
	for _, key := range lab.Baseline.SweptKeys() {
		a, _ := lab.Baseline.axis(key)
		problems.Add(file, a.line, "the baseline is one case, but %s has %d values; "+
			"give it one in [baseline], or move the list to another section", key, len(a.values))
	}
	return lab, problems.Err()
}

// parseSearch reads [search]. The settings that control the search go to the baseline, which may also set them.
func (l *Lab) parseSearch(file string, entries []entry, problems *usertext.Problems) {
	all := Section{file: file}
	all.extend(entries, problems)
	l.Search = Section{Name: searchSection, file: file}
	for _, a := range all.axes {
		switch role := rowOf(a.key).Role; {
		case role == Knob:
			l.Search.put(a)
			l.Search.own++
		case slices.Contains([]string{"goal", "goal-on", "effort", "budget"}, a.key):
			l.Baseline.put(a)
		default:
			problems.Add(file, a.line, "[search] lists values for knobs, and %s is a %s setting, "+
				"which the tuner never touches; move it to [DEFAULT]", a.key, role)
		}
	}
}

// groupBySection returns the heads of the experiments, and the keys of every section by its name in lower case.
func groupBySection(file string, all []entry, problems *usertext.Problems) ([]entry, map[string][]entry) {
	var heads []entry
	entries, firstLine := map[string][]entry{}, map[string]int{}
	for _, e := range all {
		e.section = strings.ToLower(e.section)
		switch {
		case e.key != "":
			entries[e.section] = append(entries[e.section], e)
		case firstLine[e.section] > 0:
			problems.Add(file, e.line, "[%s] already stands on line %d; merge the two, or rename one",
				e.section, firstLine[e.section])
		case e.section == "":
			problems.Add(file, e.line, "this section has no name; give it one")
		default:
			firstLine[e.section] = e.line
			if e.section != "default" && e.section != varsSection && e.section != searchSection {
				heads = append(heads, e)
			}
		}
	}
	return heads, entries
}

// maxKeys bounds the settings of one case, which only the open-ended families can reach.
const maxKeys = 500

func (s *Section) extend(entries []entry, problems *usertext.Problems) {
	firstLine := map[string]int{}
	for _, e := range entries {
		if len(s.axes) == maxKeys {
			problems.Add(s.file, e.line, "with [DEFAULT], this section has more than the limit of %d keys; "+
				"set so many variables in a script", maxKeys)
			return
		}
		if problems.Enough(s.file) {
			return
		}
		a, errs := parseAxis(e)
		for _, err := range errs {
			problems.Add(s.file, e.line, "%v", err)
		}
		if len(errs) > 0 {
			continue
		}
		if line := firstLine[a.key]; line > 0 {
			problems.Add(s.file, e.line, "%s is already set on line %d; keep one, or write a comma list to sweep it",
				a.key, line)
		} else if reason := whyLabRejects(a); reason != "" {
			problems.Add(s.file, e.line, "%s = %s: %s", a.key, strings.Join(a.values, ", "), reason)
		} else {
			firstLine[a.key] = e.line
			s.put(a)
			s.own++
		}
	}
}

// whyLabRejects returns the reason to reject a value in a lab, or "". The settings table must still accept these
// values: some are valid when hdf5_iotest runs by itself, and stored runs may hold others.
func whyLabRejects(a axis) string {
	text := a.values[0]
	switch a.key {
	case "one-case":
		return when(text != "0", "a lab names its cases by their settings; remove this line")
	case "restart":
		return when(text != "false", "a lab always resumes; remove this line")
	case "hdf5-file":
		return when(text != filepath.Base(text) || strings.HasPrefix(text, "."),
			"give a plain file name here, and its directory as `scratch`")
	case "csv-file":
		return when(text != "" && (text != filepath.Base(text) || !strings.EqualFold(filepath.Ext(text), ".csv")),
			"each run keeps its own CSV; give a plain file name that ends in .csv")
	case "scratch", "directory":
		needsShell := func(dir string) bool { return dir == "" || strings.ContainsAny(dir[:1], "~$") }
		return when(slices.ContainsFunc(a.values, needsShell), "write the directory out; no shell expands it")
	case "goal":
		goal, _ := units.ParseAmount(text) // the word "none" gives no dimension
		return when(goal.Dimension == units.Ratio && goal.Value <= 1,
			"a speed-up of 1x or less is no gain; for half the time, write 2x")
	case "launcher":
		return when(text != "auto" && !strings.Contains(text, "{ranks}"),
			"put {ranks} where the number of ranks goes, as in `mpiexec -n {ranks}`")
	}
	return ""
}

func parseVars(file string, entries []entry, problems *usertext.Problems) map[string]string {
	vars, firstLine := map[string]string{}, map[string]int{}
	for _, e := range entries {
		if _, err := checkName(e.key); err != nil {
			problems.Add(file, e.line, "%v, since a shell block gets it as a variable", err)
		} else if line := firstLine[strings.ToLower(e.key)]; line > 0 {
			problems.Add(file, e.line, "%s is already set on line %d; keep one", e.key, line)
		} else {
			firstLine[strings.ToLower(e.key)] = e.line
			vars[e.key] = unquote(cutComment(e.text, iniQuoting, ";"))
		}
	}
	return vars
}
