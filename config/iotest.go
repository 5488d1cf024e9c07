package config

import (
	"slices"

	"hdf5lab/internal/base/usertext"
)

// iotestAxes are the settings that hdf5-iotest sweeps, outermost first. Its CSV has a column for each.
var iotestAxes = []axis{
	{key: "dataset-rank", values: []string{"2", "3", "4"}},
	{key: "slowest-dimension", values: []string{"step", "array"}},
	{key: "layout", values: []string{"contiguous", "chunked"}},
	{key: "fill-values", values: []string{"true", "false"}},
	{key: "alignment-increment"},
	{key: "meta-block-size"},
	{key: "libver-bound-low", values: []string{"earliest", "latest"}},
	{key: "mpi-io", values: []string{"independent", "collective"}},
}

// ParseIotest reads a file in hdf5-iotest's dialect, where sections apply in order and the last value wins.
func ParseIotest(file, text string) (Section, error) {
	var problems usertext.Problems
	section := Section{Name: defaultSection, file: file}
	for _, e := range scan(file, text, &problems) {
		if e.key == "" {
			continue
		}
		a, errs := parseAxis(e)
		for _, err := range errs {
			problems.Add(file, e.line, "%v", err)
		}
		hasColumn := slices.ContainsFunc(iotestAxes, func(swept axis) bool {
			return swept.key == a.key && swept.values != nil
		})
		if len(a.values) > 1 && !hasColumn {
			problems.Add(file, e.line, "%s has several values; give it one, or sweep it in an hdf5lab section", a.key)
		} else if len(errs) == 0 {
			section.put(a)
		}
	}
	section.own = len(section.axes)
	if len(section.axes) == 0 && len(problems) == 0 {
		problems.Add(file, 0, "the file sets nothing; give at least steps, arrays, rows and columns")
	}
	return section, problems.Err()
}

// IotestCases returns the cases that hdf5-iotest runs for a file, in its order.
// An axis that the file sets keeps the file's values.
func (s Section) IotestCases() []Case {
	given := s.First()
	cases := []Case{given}
	for _, a := range iotestAxes {
		switch {
		case a.key == "alignment-increment":
			cases = besideDefault(cases, given, a.key, "alignment-threshold")
		case a.key == "meta-block-size":
			cases = besideDefault(cases, given, a.key)
		case a.key == "mpi-io" && given.Benchmark().FileRanks() == 1:
		case given.Names(a.key):
			cases = multiply(cases, a.key, s.Values(a.key))
		default:
			cases = multiply(cases, a.key, a.values)
		}
	}
	for i, c := range cases {
		// A filter applies only to the chunked cases of a sweep. On one rank, it also selects collective
		// transfers, the only mode that works with it.
		if c.Layout != "chunked" && len(s.Values("layout")) != 1 {
			c = c.Like(defaults, "gzip", "szip")
		}
		if c.Benchmark().Filtered() && c.Benchmark().FileRanks() == 1 && !given.Names("mpi-io") {
			c, _ = c.With("mpi-io", "collective")
		}
		cases[i] = c
	}
	return cases
}

// besideDefault returns each case twice: with the keys at their defaults, then as given.
// If the given values are the defaults, it returns the cases unchanged.
func besideDefault(cases []Case, given Case, keys ...string) []Case {
	if len(given.Like(defaults, keys...).Differences(given)) == 0 {
		return cases
	}
	var both []Case
	for _, c := range cases {
		both = append(both, c.Like(defaults, keys...), c)
	}
	return both
}
