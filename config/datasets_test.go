package config

import (
	"strings"
	"testing"
)

func TestKeysThatNameDatasetsOrChanges(t *testing.T) {
	for line, want := range map[string]string{
		"Chunk./Fields/* = 1 X 512":      "chunk./Fields/*=1x512",
		"chunk-cache./a.b = 64 mib":      "chunk-cache./a.b=64MiB",
		"compression = Shuffle + GZIP-1": "compression=shuffle+gzip-1",
		"rewrite.JOIN = yes":             "rewrite.join=4MiB",
		"rewrite.keep-open = off":        "",
		"input./tas = Contiguous":        "input./tas=contiguous",
		"chunk.fields = 4":               "write a path from the root",
		"chunk./[ = 4":                   "is no pattern",
		"chunk./a = 0x4":                 "one to eight extents",
		"compression = zfp":              "give none; or gzip-1",
		"rewrite.jion = true":            "join",
		"rewrite.keep-open = 4MiB":       "false, or a value such as true",
	} {
		plain, _ := ParseLab("lab.ini", "trace = t")
		lab, err := ParseLab("lab.ini", "trace = t\n"+line)
		if got := lab.Baseline.First().Change(plain.Baseline.First()); err == nil && got != want ||
			err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %q and %v, want %q", line, got, err, want)
		}
	}
}

func TestAPatternAlsoNamesWhatIsInAGroup(t *testing.T) {
	for pattern, want := range map[string]bool{"/step*/u": true, "/step1": true, "/*": true, "/u": false, "/step": false} {
		if Matches(pattern, "/step1/u") != want {
			t.Errorf("%s: want %v", pattern, want)
		}
	}
}
