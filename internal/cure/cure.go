// Package cure has the changes that findings propose. It knows neither whether a cure applies to a subject, nor how the
// subject makes the change. It turns a cure into settings for the subject, and into words for the user.
package cure

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/rewrites"
)

// A Kind says what a step changes.
type Kind int

// The kinds. hdf5lab can set a Knob in a running program; the other two are for the user to do.
const (
	Knob Kind = iota
	// Rewrite changes the program's source, and Repack the layout of an input.
	Rewrite
	Repack
)

// A Step is one part of a cure.
type Step struct {
	Kind Kind
	// Name is the name of the knob or of the rewrite. A repacking has none.
	Name string
	// Datasets is a pattern of their paths, or "" for all.
	Datasets string
	// Value is the knob's value, the rewrite's amount or the new layout, as lab.ini would have it.
	Value string
}

// A Cure is steps that are tried together. The nil cure stands for one that does not apply.
type Cure []Step

// Set gives a knob a value.
func Set(knob string, value any) Cure { return SetFor("", knob, value) }

// SetFor gives a knob a value for some datasets.
func SetFor(datasets, knob string, value any) Cure {
	return Cure{{Kind: Knob, Name: knob, Datasets: datasets, Value: fmt.Sprint(value)}}
}

// Rewriting makes a rewrite with its usual amount.
func Rewriting(name string) Cure {
	r, _ := rewrites.Named(name) // an unknown one gives a setting that no case accepts
	return Cure{{Kind: Rewrite, Name: name, Value: r.Usual}}
}

// Repacking gives some datasets of the inputs another layout.
func Repacking(datasets, layout string) Cure {
	return Cure{{Kind: Repack, Datasets: datasets, Value: layout}}
}

// If returns the cure where it applies, and otherwise nil.
func (c Cure) If(applies bool) Cure {
	if !applies {
		return nil
	}
	return c
}

// And adds the steps of another cure, but for those whose key has a value already.
func (c Cure) And(other Cure) Cure {
	both := slices.Clone(c)
	for _, step := range other {
		if !slices.ContainsFunc(both, func(known Step) bool { return known.Key() == step.Key() }) {
			both = append(both, step)
		}
	}
	return both
}

// Has reports a step of some kind.
func (c Cure) Has(kind Kind) bool {
	return slices.ContainsFunc(c, func(s Step) bool { return s.Kind == kind })
}

// Restructures reports a cure after which the files hold the same values in other objects.
func (c Cure) Restructures() bool {
	return slices.ContainsFunc(c, func(s Step) bool {
		r, _ := rewrites.Named(s.Name) // a knob is not found, and restructures nothing
		return r.Restructures
	})
}

// Distinct leaves out the cures that do not apply, and those that repeat an earlier one. The result is never nil.
func Distinct(all []Cure) []Cure {
	kept := []Cure{}
	for _, c := range all {
		if len(c) > 0 && !slices.ContainsFunc(kept, func(known Cure) bool { return slices.Equal(known, c) }) {
			kept = append(kept, c)
		}
	}
	return kept
}

// The keys of the settings that are no knobs begin with these.
const rewritePrefix, repackPrefix = "rewrite.", "input."

// Key returns the key of the step's setting.
func (s Step) Key() string {
	switch {
	case s.Kind == Rewrite:
		return rewritePrefix + s.Name
	case s.Kind == Repack:
		return repackPrefix + s.Datasets
	case s.Datasets != "":
		return s.Name + "." + s.Datasets
	}
	return s.Name
}

// Settings returns the settings of a case that tries the cure.
func (c Cure) Settings() map[string]string {
	settings := map[string]string{}
	for _, s := range c {
		settings[s.Key()] = s.Value
	}
	return settings
}

// String gives the arguments of hdf5lab try or hdf5lab replay.
func (c Cure) String() string {
	var words []string
	for _, s := range c {
		words = append(words, s.Key()+"="+s.Value)
	}
	return strings.Join(words, " ")
}

// Words lists some cures as alternatives.
func Words(all []Cure, separator string) string {
	var each []string
	for _, c := range all {
		each = append(each, c.String())
	}
	return strings.Join(each, separator)
}

// MarshalText makes a cure one string of JSON.
func (c Cure) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads what MarshalText has written.
func (c *Cure) UnmarshalText(text []byte) error {
	*c = nil
	for word := range strings.FieldsSeq(string(text)) {
		key, value, isPair := strings.Cut(word, "=")
		if !isPair {
			return fmt.Errorf("%q in a cure is not KEY=VALUE", word)
		}
		step := Step{Name: key, Value: value}
		if name, is := strings.CutPrefix(key, rewritePrefix); is {
			step.Kind, step.Name = Rewrite, name
		} else if datasets, is := strings.CutPrefix(key, repackPrefix); is {
			step.Kind, step.Name, step.Datasets = Repack, "", datasets
		} else if knob, path, is := strings.Cut(key, "./"); is {
			step.Name, step.Datasets = knob, "/"+path
		}
		*c = append(*c, step)
	}
	return nil
}
