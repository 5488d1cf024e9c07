package config

import (
	"fmt"
	pathpkg "path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/rewrites"
)

// CutPattern splits a key that names its datasets, such as chunk./fields/*. Any other key comes back whole.
func CutPattern(key string) (knob, pattern string) {
	if knob, pattern, _ = strings.Cut(key, "."); strings.HasPrefix(pattern, "/") {
		return knob, pattern
	}
	return key, ""
}

// Matches reports whether a pattern names a dataset, or a group that it is in.
func Matches(pattern, dataset string) bool {
	for ; len(dataset) > 1; dataset = pathpkg.Dir(dataset) {
		if matches, _ := pathpkg.Match(pattern, dataset); matches { // checked when it was set
			return true
		}
	}
	return false
}

var patternText = regexp.MustCompile(`^(/[^\x00-\x20=:;#"'\x60\\/\x{FFFD}]+)+$`)

func checkPattern(pattern string) (string, error) {
	if _, err := pathpkg.Match(pattern, ""); err != nil || !patternText.MatchString(pattern) {
		return "", fmt.Errorf("%s is no pattern of datasets; write a path from the root, such as /fields/*, with ? for "+
			"a space, a bracket or one of =:;#", usertext.Quote(pattern))
	}
	return pattern, nil
}

// byPattern returns a family of settings whose names are patterns of datasets, and whose values are parsed by each.
func byPattern(each value) value {
	return value{takes: each.takes, numeric: each.numeric, size: each.size, member: &family{
		name: checkPattern,
		canonical: func(_, text string) (string, error) {
			var scratch Case
			err := each.parse(&scratch, text)
			return each.format(&scratch), err
		},
	}}
}

// ofDatasets returns the row that gives some datasets their own value of a knob.
func ofDatasets(key string, effort Effort, each value, help string) Setting {
	return Setting{Key: key + ".NAME", Role: Knob, scope: programOnly, Effort: effort, value: byPattern(each), Help: help}
}

var extentsText = regexp.MustCompile(`^[1-9]\d{0,9}(x[1-9]\d{0,9}){0,7}$`)

func extents(field func(*Case) *string, words ...string) value {
	takes := strings.Join(append(words, "one to eight extents such as 1x100x200"), ", or ")
	return bind(takes, field, func(text string) (string, error) {
		text = canonicalShape(text)
		if !slices.Contains(words, text) && !extentsText.MatchString(text) {
			return "", expected(takes)
		}
		return text, nil
	}, same)
}

// Extents reads a shape such as 1x100x200. It is nil for a word.
func Extents(text string) (shape []int64) {
	for extent := range strings.SplitSeq(text, "x") {
		n, err := strconv.ParseInt(extent, 10, 64)
		if err != nil {
			return nil
		}
		shape = append(shape, n)
	}
	return shape
}

var inputLayouts = byPattern(extents(func(c *Case) *string { return &c.Chunk }, "contiguous"))

var compressorText = regexp.MustCompile(`^(none|(shuffle\+)?(gzip-[1-9]|lzf|lz4|zstd))$`)

func compressors(field func(*Case) *string) value {
	const takes = "none; or gzip-1 to gzip-9, lzf, lz4 or zstd, each also with shuffle+ in front"
	return bind(takes, field, func(text string) (string, error) {
		if text = strings.ReplaceAll(strings.ToLower(text), " ", ""); !compressorText.MatchString(text) {
			return "", expected(takes)
		}
		return text, nil
	}, same)
}

func rewriteNames() string {
	var names []string
	for _, r := range rewrites.All {
		names = append(names, r.Name)
	}
	return strings.Join(names, ", ")
}

var rewriteAmounts = value{
	takes: "true; the size of the buffer for join and read-block; a number of flushes for flush-less",
	size:  true,
	member: &family{
		name: func(name string) (string, error) { return choose(name, strings.Split(rewriteNames(), ", ")) },
		canonical: func(name, text string) (string, error) {
			r, _ := rewrites.Named(name) // the name has been checked
			if on, isWord := truthWords[strings.ToLower(text)]; isWord && !on {
				return "", nil
			} else if isWord {
				text = r.Usual
			}
			amount, isAmount := units.ParseSize(text)
			switch {
			case r.Amount == rewrites.Switch && text == r.Usual:
				return text, nil
			case r.Amount != rewrites.Switch && isAmount && amount > 1 && amount <= tib:
				return decimal(amount), nil
			}
			return "", expected("false, or a value such as " + r.Usual)
		},
	},
}

// Advised returns the keys of the changes that only the user can make.
func (c Case) Advised() []string {
	keys := slices.DeleteFunc(c.openKeys(), func(key string) bool { return rowOf(key).Role != Advice })
	if c.HDF5Library != "" {
		keys = append(keys, HDF5Key)
	}
	return keys
}

// HDF5Key is the setting that names another HDF5.
const HDF5Key = "hdf5-library"

// WithKnobOfDatasets returns the case in which a value that was given for some datasets, as in chunk./frames, applies
// to all datasets. The value must be canonical. A chunk shape may have more or fewer extents than the chunk setting
// accepts.
func (c Case) WithKnobOfDatasets(knob, value string) Case {
	if knob != "chunk" {
		c, _ = c.With(knob, value) // canonical text always parses
		return c
	}
	c, _ = c.With(knob, "tile")
	c.Chunk, c.named[knob] = value, value
	return c
}
