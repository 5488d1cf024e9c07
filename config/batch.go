package config

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"hdf5lab/internal/base/units"
)

var slurmName = regexp.MustCompile(`^[\w.,+@:/-]*$`)

func slurmNames(field func(*Case) *string) value {
	v := bind("a name", field, func(text string) (string, error) {
		if !slurmName.MatchString(text) {
			return "", expected("the name as Slurm prints it, with no space or quote")
		}
		return text, nil
	}, same)
	v.single = true
	return v
}

func timeLimit(field func(*Case) *time.Duration) value {
	const takes = "a minute or more, such as 30m, 2h or 1-12:00:00"
	v := bind(takes, field, func(text string) (time.Duration, error) {
		d, ok := units.ParseSlurmTime(text)
		if !ok {
			d, ok = units.ParseDuration(text)
		}
		if !ok || d < time.Minute {
			return 0, expected(takes)
		}
		return d, nil
	}, time.Duration.String)
	v.numeric = true
	return v
}

func longOptions(field func(*Case) *string) value {
	v := bind("options that start with --", field, func(text string) (string, error) {
		words, err := splitCommand(text)
		notLongOption := func(word string) bool {
			return !strings.HasPrefix(word, "--") || strings.ContainsAny(word, "\r\n")
		}
		if slices.ContainsFunc(words, notLongOption) {
			err = errors.New("write each as one word on one line, in its long form, such as --qos=debug")
		}
		return text, err
	}, same)
	v.single, v.words = true, true
	return v
}
