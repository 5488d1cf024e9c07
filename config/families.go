package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
)

// A family is an open-ended set of settings, such as hint.NAME.
type family struct {
	name      func(name string) (string, error)
	canonical func(name, text string) (string, error)
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,127}$`)

func checkName(name string) (string, error) {
	if !identifier.MatchString(name) {
		return "", fmt.Errorf("%s is not a usable name; use letters, digits and underscores", usertext.Quote(name))
	}
	return name, nil
}

// A hintForm says how ROMIO reads a hint. ROMIO parses numbers with atoi, so it reads 4M as 4, and it
// ignores a word that it does not know. Sizes are therefore converted here, and unknown words refused.
type hintForm struct {
	size, count bool
	choices     []string
}

var (
	romioSwitch = hintForm{choices: []string{"enable", "disable", "automatic"}}
	mpiBoolean  = hintForm{choices: []string{"true", "false"}}
	knownHints  = map[string]hintForm{
		"cb_buffer_size": {size: true}, "cb_block_size": {size: true}, "striping_unit": {size: true},
		"ind_rd_buffer_size": {size: true}, "ind_wr_buffer_size": {size: true},
		"cb_nodes": {count: true}, "striping_factor": {count: true}, "cb_config_list": {},
		"romio_cb_read": romioSwitch, "romio_cb_write": romioSwitch,
		"romio_ds_read": romioSwitch, "romio_ds_write": romioSwitch,
		"romio_no_indep_rw": mpiBoolean, "collective_buffering": mpiBoolean,
	}
)

func knownHintKeys() []string {
	var keys []string
	for _, name := range slices.Sorted(maps.Keys(knownHints)) {
		keys = append(keys, "hint."+name)
	}
	return keys
}

// longestHint and longestHintName fit Open MPI's MPI_MAX_INFO_VAL and MPI_MAX_INFO_KEY,
// which are the smallest limits among the MPI libraries.
const longestHint, longestHintName = 255, 35

var hints = value{takes: "any text; sizes of known hints take units", member: &family{
	name: func(name string) (string, error) {
		if _, known := knownHints[strings.ToLower(name)]; known {
			return strings.ToLower(name), nil
		}
		if len(name) > longestHintName {
			return "", fmt.Errorf("the name of hint %s is too long; MPI takes %d characters",
				usertext.Quote(name), longestHintName)
		}
		return checkName(name)
	},
	canonical: func(name, text string) (string, error) {
		switch form := knownHints[name]; {
		case form.size:
			if n, ok := units.ParseSize(text); ok && n > 0 && n < 2*gib {
				return decimal(n), nil
			}
			return "", expected("a size below 2GiB, such as 16MiB")
		case form.count:
			if n, err := strconv.ParseInt(text, 10, 32); err == nil && n >= -1 {
				return decimal(n), nil
			}
			return "", expected("a whole number")
		case form.choices != nil:
			return choose(text, form.choices)
		case len(text) > longestHint:
			return "", expected(fmt.Sprintf("at most %d characters", longestHint))
		}
		return text, nil
	},
}}

func verbatim(_, text string) (string, error) { return text, nil }

var mcaParameters = value{takes: "any text", member: &family{
	name:      func(name string) (string, error) { return checkName(strings.ToLower(name)) },
	canonical: verbatim,
}}

var variables = value{takes: "any text", member: &family{name: checkName, canonical: verbatim}}

var toolPaths = value{takes: "a path", single: true, member: mcaParameters.member}

// Environment returns the variables that the case sets in every rank: env.NAME, and mca.NAME as Open MPI reads it.
func (c Case) Environment() map[string]string {
	env := c.Family("env.")
	for name, text := range c.Family("mca.") {
		env["OMPI_MCA_"+name] = text
	}
	return env
}
