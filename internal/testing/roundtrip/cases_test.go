package roundtrip

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hdf5lab/internal/testing/testbed"
)

// A testCase is one small program. The package's comment explains the traits.
type testCase struct {
	source, name string
	traits       map[string]string
}

var knownTraits = strings.Fields("quick hdf5 ranks after oracle wheel deepbind")

var declarations = map[string]*regexp.Regexp{
	".c":   regexp.MustCompile(`(?m)^CASE\((?P<name>\w+), "(?P<traits>[^"]*)"\)`),
	".py":  regexp.MustCompile(`(?m)^@case\("?(?P<traits>[^"\n]*)"?\)\ndef (?P<name>\w+)`),
	".f90": regexp.MustCompile(`(?m)^ *case \('(?P<name>\w+)'\)(?: ! (?P<traits>.*))?$`),
}

func (c testCase) has(trait string) bool {
	_, found := c.traits[trait]
	return found
}

func testdata(name string) string {
	return filepath.Join(testbed.Root(), "internal", "testing", "roundtrip", "testdata", name)
}

func sources(t *testing.T) []string {
	paths, err := filepath.Glob(testdata("*.*"))
	testbed.Check(t, err)
	return paths
}

// casesOf returns nothing for a file that only supports the others.
func casesOf(t *testing.T, source string) (cases []testCase) {
	pattern := declarations[filepath.Ext(source)]
	if pattern == nil {
		return nil
	}
	for _, match := range pattern.FindAllStringSubmatch(testbed.Read(t, source), -1) {
		c := testCase{source, match[pattern.SubexpIndex("name")], map[string]string{}}
		for _, word := range strings.Fields(match[pattern.SubexpIndex("traits")]) {
			trait, value, _ := strings.Cut(word, "=")
			if !slices.Contains(knownTraits, trait) {
				t.Fatalf("%s: %s has the unknown trait %q", source, c.name, word)
			}
			c.traits[trait] = value
		}
		cases = append(cases, c)
	}
	return cases
}

// isOlder compares two releases, such as 1.10.8 and 1.14.
func isOlder(a, b string) bool {
	numbers := func(release string) (all []int) {
		for _, digits := range regexp.MustCompile(`\d+`).FindAllString(release, 3) {
			number, _ := strconv.Atoi(digits) // it has only digits
			all = append(all, number)
		}
		return all
	}
	return slices.Compare(numbers(a), numbers(b)) < 0
}

// A declaration that the patterns miss would leave the suite without a word.
func TestEveryDeclaredCaseIsFound(t *testing.T) {
	marks, total := regexp.MustCompile(`(?m)^(CASE\(|@case| *case \()`), 0
	for _, source := range sources(t) {
		found, declared := len(casesOf(t, source)), len(marks.FindAllString(testbed.Read(t, source), -1))
		if total += found; found != declared {
			t.Errorf("%s declares %d cases, of which %d are found", source, declared, found)
		}
	}
	if total < 120 {
		t.Errorf("only %d cases are found", total)
	}
}
