package config

import (
	"cmp"
	"errors"
	"fmt"
	pathpkg "path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
)

// unset is the word for "leave it to the library".
const unset = "default"

// asIs is the word for "leave it to the program".
const asIs = "as-is"

var errNotText = errors.New("it holds a character that is not text; save the file as UTF-8")

// A value ties the text of a setting to its field in Case.
type value struct {
	takes  string
	parse  func(c *Case, text string) error
	format func(c *Case) string
	// equal is much quicker than comparing what format returns, and planning compares cases all the time.
	equal func(a, b *Case) bool
	// member is set, in place of parse and format, for an open-ended family.
	member *family
	// single means that a comma is part of the value, not a sweep. words means that quotes are part of it too.
	single, words bool
	// shell means that the line goes to a shell whole, so no INI comment is cut from it.
	shell bool
	// numeric values are checked for commas that belong to a number; size ones are shown with units.
	numeric, size bool
}

func bind[T comparable](
	takes string, field func(*Case) *T, parse func(string) (T, error), format func(T) string,
) value {
	return value{
		takes: takes,
		parse: func(c *Case, text string) error {
			parsed, err := parse(text)
			if err == nil {
				*field(c) = parsed
			}
			return err
		},
		format: func(c *Case) string { return format(*field(c)) },
		equal:  func(a, b *Case) bool { return *field(a) == *field(b) },
	}
}

func expected(takes string) error { return errors.New("give " + takes) }

func decimal(n int64) string { return strconv.FormatInt(n, 10) }

func same(text string) string { return text }

func whole(low, high int64, field func(*Case) *int64) value {
	takes := fmt.Sprintf("a whole number from %d to %d", low, high)
	if low == high {
		takes = decimal(low)
	}
	v := bind(takes, field, func(text string) (int64, error) {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < low || n > high {
			return 0, expected(takes)
		}
		return n, nil
	}, decimal)
	v.numeric = true
	return v
}

// orWord lets one word stand for a number outside the range of a numeric value.
func orWord(word string, meaning int64, field func(*Case) *int64, v value) value {
	parse, format := v.parse, v.format
	v.takes += ", or " + word
	v.parse = func(c *Case, text string) error {
		if strings.EqualFold(text, word) {
			*field(c) = meaning
		} else if parse(c, text) != nil {
			return expected(v.takes)
		}
		return nil
	}
	v.format = func(c *Case) string {
		if *field(c) == meaning {
			return word
		}
		return format(c)
	}
	return v
}

func wholeOr(word string, meaning, low, high int64, field func(*Case) *int64) value {
	return orWord(word, meaning, field, whole(low, high, field))
}

func size(low, high int64, field func(*Case) *int64) value {
	takes := fmt.Sprintf("a size from %s to %s", readableSize(decimal(low)), readableSize(decimal(high)))
	v := bind(takes, field, func(text string) (int64, error) {
		n, ok := units.ParseSize(text)
		if !ok || n < low || n > high {
			return 0, expected(takes + ", in bytes or with a unit such as KiB or MiB")
		}
		return n, nil
	}, decimal)
	v.numeric, v.size = true, true
	return v
}

func optionalSize(low, high int64, field func(*Case) *int64) value {
	return orWord(unset, LibraryDefault, field, size(low, high, field))
}

func readableSize(text string) string {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 4096 {
		return text
	}
	unit := ""
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if n%1024 != 0 {
			break
		}
		n /= 1024
		unit = larger
	}
	return decimal(n) + unit
}

func duration(low time.Duration, field func(*Case) *time.Duration) value {
	takes := "a time such as 500ms, 2s or 10m"
	v := bind(takes, field, func(text string) (time.Duration, error) {
		d, ok := units.ParseDuration(text)
		if !ok || d < low {
			return 0, expected(takes)
		}
		return d, nil
	}, time.Duration.String)
	v.numeric = true
	return v
}

var truthWords = map[string]bool{
	"true": true, "yes": true, "on": true, "1": true,
	"false": false, "no": false, "off": false, "0": false,
}

func truth(field func(*Case) *bool) value {
	const takes = "true or false"
	return bind(takes, field, func(text string) (bool, error) {
		b, ok := truthWords[strings.ToLower(text)]
		if !ok {
			return false, expected(takes)
		}
		return b, nil
	}, strconv.FormatBool)
}

func choose(text string, choices []string) (string, error) {
	word := strings.ToLower(text)
	if b, ok := truthWords[word]; ok && slices.Contains(choices, "true") {
		word = strconv.FormatBool(b)
	}
	if slices.Contains(choices, word) {
		return word, nil
	}
	if strings.Contains(word, ",") {
		return "", errors.New("in quotes, a list is one value; leave them out to sweep")
	}
	return "", errors.New(usertext.Suggest(word, choices, "give one of "+strings.Join(choices, ", ")))
}

func choice(field func(*Case) *string, choices ...string) value {
	parse := func(text string) (string, error) { return choose(text, choices) }
	return bind(strings.Join(choices, ", "), field, parse, same)
}

func path(field func(*Case) *string) value {
	v := bind("a path", field, func(text string) (string, error) { return text, nil }, same)
	v.single = true
	return v
}

// commandLine is split into words by shell rules; no shell ever runs it.
func commandLine(field func(*Case) *string) value {
	v := bind("a command line", field, func(text string) (string, error) {
		command, _ := cutStdin(text)
		_, err := splitCommand(command)
		return text, err
	}, same)
	v.single, v.words = true, true
	return v
}

// shellLine is given to sh whole, so a semicolon in it starts no comment.
func shellLine(field func(*Case) *string) value {
	v := path(field)
	v.takes = "a line of shell"
	v.words, v.shell = true, true
	return v
}

func patterns(field func(*Case) *string) value {
	const takes = "patterns such as /fields/* or !/run_id, with spaces between them"
	v := bind(takes, field, func(text string) (string, error) {
		words, err := shellquote.Split(text)
		for _, word := range words {
			if _, bad := pathpkg.Match(word, ""); bad != nil || strings.HasSuffix(word, ",") {
				err = pathpkg.ErrBadPattern
			}
		}
		if err != nil {
			return "", expected(takes)
		}
		return text, nil
	}, same)
	v.single, v.words = true, true
	return v
}

var ofCeiling = regexp.MustCompile(`\s+of (the )?ceiling$`)

func amount(field func(*Case) *string) value {
	const takes = "none, a time (2s), a rate (500MiB/s), a speed-up (1.5x) or a share of the ceiling (80%)"
	v := bind(takes, field, func(text string) (string, error) {
		text = strings.ReplaceAll(ofCeiling.ReplaceAllString(text, ""), " ", "")
		if _, ok := units.ParseAmount(text); ok {
			return text, nil
		} else if strings.EqualFold(text, "none") {
			return "none", nil
		}
		return "", expected(takes)
	}, same)
	v.single = true
	return v
}

// A budget has at most one of its fields set.
type budget struct {
	Runs int64
	Time time.Duration
}

var runCount = regexp.MustCompile(`(?i)^([1-9]\d{0,8})\s*(runs?)?$`)

func runsOrTime(field func(*Case) *budget) value {
	const takes = "auto, a number of runs, or a time such as 30m"
	return bind(takes, field, func(text string) (budget, error) {
		if m := runCount.FindStringSubmatch(text); m != nil {
			runs, err := strconv.ParseInt(m[1], 10, 64)
			return budget{Runs: runs}, err
		}
		if d, ok := units.ParseDuration(text); ok && d > 0 || strings.EqualFold(text, "auto") {
			return budget{Time: d}, nil
		}
		return budget{}, expected(takes)
	}, func(b budget) string {
		return cmp.Or(when(b.Runs > 0, decimal(b.Runs)), when(b.Time > 0, b.Time.String()), "auto")
	})
}

var shapeText = regexp.MustCompile(`^[1-9]\d{0,9}(x[1-9]\d{0,9}){1,3}$`)

// canonicalShape turns a shape such as "100 × 200" into "100x200".
func canonicalShape(text string) string {
	return strings.NewReplacer(" ", "", "×", "x").Replace(strings.ToLower(text))
}

func chunkShape(field func(*Case) *string) value {
	const takes = "auto, tile, or two to four extents such as 1x100x200"
	return bind(takes, field, func(text string) (string, error) {
		text = canonicalShape(text)
		if text != "auto" && text != "tile" && !shapeText.MatchString(text) {
			return "", expected(takes)
		}
		return text, nil
	}, same)
}

var szipText = regexp.MustCompile(`^(?:H5_SZIP_)?(NN|EC)(?:_OPTION_MASK)?[ ,]+(\d{1,2})$`)

func szipOptions(field func(*Case) *string) value {
	const takes = "off, or H5_SZIP_NN_OPTION_MASK or H5_SZIP_EC_OPTION_MASK, a comma, and an even block size up to 32"
	v := bind(takes, field, func(text string) (string, error) {
		if strings.EqualFold(text, "off") {
			return "off", nil
		}
		if m := szipText.FindStringSubmatch(strings.ToUpper(text)); m != nil {
			if pixels, _ := strconv.Atoi(m[2]); pixels > 0 && pixels <= 32 && pixels%2 == 0 {
				return fmt.Sprintf("H5_SZIP_%s_OPTION_MASK, %d", m[1], pixels), nil
			}
		}
		return "", expected(takes)
	}, same)
	v.single = true
	return v
}
