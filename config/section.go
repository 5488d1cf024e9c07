package config

import (
	"slices"

	"hdf5lab/internal/base/usertext"
)

// MaxCases is the largest sweep that is expanded.
const MaxCases = 10_000

// A Section is an experiment: the keys of one INI section on top of [DEFAULT].
type Section struct {
	Name string
	file string
	line int
	// axes holds the inherited keys first; own counts the section's own, at the end.
	axes []axis
	own  int
}

// put adds a key, replacing an earlier one of that name.
func (s *Section) put(a axis) {
	s.axes = append(slices.DeleteFunc(slices.Clone(s.axes), func(old axis) bool { return old.key == a.key }), a)
}

func (s Section) axis(key string) (axis, bool) {
	for _, a := range s.axes {
		if a.key == key {
			return a, true
		}
	}
	return axis{}, false
}

// Values returns the canonical values that the section gives a key, or nil.
func (s Section) Values(key string) []string {
	a, _ := s.axis(key)
	return a.values
}

// OwnKeys returns the keys that the section sets itself, in file order.
func (s Section) OwnKeys() []string {
	var keys []string
	for _, a := range s.axes[len(s.axes)-s.own:] {
		keys = append(keys, a.key)
	}
	return keys
}

// SweptKeys returns the keys that have several values.
func (s Section) SweptKeys() []string {
	var keys []string
	for _, a := range s.axes {
		if len(a.values) > 1 {
			keys = append(keys, a.key)
		}
	}
	return keys
}

// First returns the case with the first value of every key.
func (s Section) First() Case {
	c := Default()
	for _, a := range s.axes {
		_ = c.set(a.key, a.values[0]) // canonical text always parses
	}
	return c
}

// Cases returns every combination of the section's values; the last key varies fastest.
func (s Section) Cases() ([]Case, error) {
	count := 1.0
	for _, a := range s.axes {
		count *= float64(len(a.values))
	}
	if count > MaxCases {
		var problems usertext.Problems
		problems.Add(s.file, s.line,
			"[%s] multiplies out to %.0f cases, past the limit of %d; shorten its lists, or split it",
			s.Name, count, MaxCases)
		return nil, problems
	}
	cases := []Case{s.First()}
	for _, key := range s.SweptKeys() {
		cases = multiply(cases, key, s.Values(key))
	}
	return cases, nil
}

func multiply(cases []Case, key string, values []string) []Case {
	product := make([]Case, 0, len(cases)*len(values))
	for _, c := range cases {
		for _, text := range values {
			next, _ := c.With(key, text) // canonical text always parses
			product = append(product, next)
		}
	}
	return product
}

// ProblemOf places a refusal on the line of the first of its keys that the file sets.
// The section's own keys come before inherited ones.
func (s Section) ProblemOf(r Refusal) usertext.Problem {
	problem := usertext.Problem{File: s.file, Line: s.line, Message: r.Reason}
	own := slices.DeleteFunc(slices.Clone(r.Keys), func(key string) bool { return !slices.Contains(s.OwnKeys(), key) })
	for _, key := range append(own, r.Keys...) {
		if a, ok := s.axis(key); ok {
			problem.Line = a.line
			break
		}
	}
	return problem
}
