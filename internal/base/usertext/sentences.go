package usertext

import (
	"slices"
	"strings"
)

// AppendNew appends the texts that are not empty and not yet in the list.
func AppendNew(list []string, texts ...string) []string {
	for _, text := range texts {
		if text != "" && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

// Sentence gives a clause a capital letter and a full stop. An empty clause stays empty.
func Sentence(clause string) string {
	if clause == "" {
		return ""
	}
	return strings.ToUpper(clause[:1]) + clause[1:] + "."
}

// Sentences joins the sentences that are not empty, with spaces.
func Sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}
