package phases

import "slices"

// without returns a copy of a list, less some of its items.
func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}

// appendNew appends the texts that are not empty and not yet in the list.
func appendNew(list []string, texts ...string) []string {
	for _, text := range texts {
		if text != "" && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

// either picks one of two values.
func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// only returns a text if a condition holds, and otherwise "".
func only(condition bool, text string) string { return either(condition, text, "") }
