package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
)

// A Role says who may change a setting.
type Role string

// The roles. The tuner changes only knobs.
const (
	Workload  Role = "workload"
	Knob      Role = "knob"
	Procedure Role = "procedure"
	// Advice is a change that only the user can make, and only a replay can measure.
	Advice Role = "advice"
)

// An Effort is what it takes to adopt a knob in a real program. They are ordered, least first.
type Effort int

// The efforts.
const (
	EnvironmentOnly Effort = iota
	PropertyCall
	NewLayout
)

func (e Effort) String() string {
	return [...]string{"environment only", "one property call", "a new file layout"}[e]
}

// A Setting is one row of the settings table.
type Setting struct {
	// Key ends in ".NAME" for an open-ended family of settings.
	Key, Default, Help string
	Role               Role
	Effort             Effort
	// Candidates are the values that the tuner tries when no finding suggests one, the most promising first.
	// An empty entry delays the values after it, so that other knobs are tried before them.
	Candidates []string

	value value
	scope scope
	// idle says why the setting has no effect on a case, or returns "".
	idle func(Case) string
	// bookkeeping marks a setting that does not change what a run measures.
	bookkeeping bool
}

// A scope says which workloads a setting applies to.
type scope int

const (
	anyWorkload scope = iota
	benchmarkOnly
	programOnly
)

// Settings returns the table.
func Settings() []Setting { return slices.Clone(table) }

// Lookup finds the row of a key in any letter case, or suggests the nearest key.
func Lookup(key string) (Setting, error) {
	s, _, err := lookup(key)
	if err != nil {
		return Setting{}, err
	}
	return *s, nil
}

// Takes describes the values that the setting accepts.
func (s Setting) Takes() string { return s.value.takes }

// AppliesTo names the workloads that the setting affects.
func (s Setting) AppliesTo() string {
	return map[scope]string{anyWorkload: "both", benchmarkOnly: "benchmark", programOnly: "program"}[s.scope]
}

// oldKeys are names that earlier versions of hdf5-iotest used.
var oldKeys = map[string]string{"fill-chunks": "fill-values"}

var byKey = func() map[string]*Setting {
	rows := map[string]*Setting{}
	for i := range table {
		rows[table[i].Key] = &table[i]
	}
	return rows
}()

// rowOf returns the table row of a key, which must be in its canonical spelling.
func rowOf(key string) *Setting {
	if family, _, open := strings.Cut(key, "."); open {
		return byKey[family+".NAME"]
	}
	return byKey[key]
}

// lookup is like Lookup, and also returns the canonical spelling of the key.
func lookup(key string) (*Setting, string, error) {
	lower := strings.ToLower(key)
	if current, ok := oldKeys[lower]; ok {
		lower = current
	}
	if s := byKey[lower]; s != nil {
		return s, lower, nil
	}
	if family, name, ok := strings.Cut(key, "."); ok {
		if s := byKey[strings.ToLower(family)+".NAME"]; s != nil {
			name, err := s.value.member.name(name)
			return s, s.prefix() + name, err
		}
	}
	known := slices.Concat(slices.Sorted(maps.Keys(byKey)), knownHintKeys())
	remedy := usertext.Suggest(lower, known, "`hdf5lab help settings` lists the keys")
	if _, isHint := knownHints[lower]; isHint {
		remedy = "did you mean `hint." + lower + "`?"
	}
	return nil, "", fmt.Errorf("unknown key %s; %s", usertext.Quote(key), remedy)
}

func (s *Setting) prefix() string {
	if s.value.member == nil {
		return ""
	}
	return strings.TrimSuffix(s.Key, "NAME")
}

// assign parses text into the case and returns its canonical form.
func (s *Setting) assign(c *Case, key, text string) (canonical string, err error) {
	switch {
	case strings.ContainsAny(text, "\n\x00\uFFFD"):
		err = errNotText
	case s.value.member == nil && s.Role == Knob && strings.EqualFold(text, asIs):
		err = s.value.parse(c, s.Default)
		canonical = asIs
	case s.value.member == nil:
		err = s.value.parse(c, text)
		canonical = s.value.format(c)
	case text != "" && !strings.EqualFold(text, unset) && text != asIs:
		canonical, err = s.value.member.canonical(strings.TrimPrefix(key, s.prefix()), text)
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be %s; %w", key, usertext.Quote(text), err)
	}
	return canonical, nil
}

// readable turns canonical text into what a person would type, quoted where a reader of INI needs it.
func (s *Setting) readable(key, text string) string {
	switch {
	case text == "" && s.value.member != nil:
		return unset
	case s.value.size || knownHints[strings.TrimPrefix(key, "hint.")].size:
		return readableSize(text)
	case s.value.words:
		return text
	case strings.ContainsAny(text, ";#'`\"") || !s.value.single && strings.Contains(text, ","):
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// Brief is the first sentence of the help, without its full stop.
func (s Setting) Brief() string {
	first, _, _ := strings.Cut(s.Help, ". ")
	return strings.TrimSuffix(first, ".")
}
