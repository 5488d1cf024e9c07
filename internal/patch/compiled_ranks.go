package patch

import (
	"regexp"
	"strings"
)

var (
	word          = regexp.MustCompile(`[A-Za-z_]\w*`)
	rankQuery     = regexp.MustCompile(`mpi_comm_rank\s*\([^,]*,\s*&?\s*([\w.%>-]+)`)
	usualRankName = regexp.MustCompile(`^(\w*rank|my_?id|me)$`)
	assignment    = regexp.MustCompile(`(\w+)\s*(?:\[[^\]]*\]|\([^)]*\))?\s*[-+*/]?=([^=][^;\n]*)`)
	condition     = regexp.MustCompile(`\b(if|for|while|do|switch|select|else)\b|[?]|&&|\|\|`)
	jump          = regexp.MustCompile(`\b(continue|break|return|cycle|exit|goto)\b`)
	fortranOpens  = regexp.MustCompile(`^\s*(\w+\s*:\s*)?(if\b.*\bthen\s*$|do\b|select\b)`)
	fortranCloses = regexp.MustCompile(`^\s*end\s*(if|do|select)\b`)
)

// rankVariables returns the variables whose values depend on the rank. The code is in lower case.
func rankVariables(code string) map[string]bool {
	variables := map[string]bool{}
	for _, query := range rankQuery.FindAllStringSubmatch(code, -1) {
		names := word.FindAllString(query[1], -1)
		variables[names[len(names)-1]] = true
	}
	for _, name := range word.FindAllString(code, -1) {
		variables[name] = variables[name] || usualRankName.MatchString(name)
	}
	assignments := assignment.FindAllStringSubmatch(code, -1)
	for isGrowing := true; isGrowing; {
		isGrowing = false
		for _, a := range assignments {
			if !variables[a[1]] && mentions(a[2], variables) {
				variables[a[1]], isGrowing = true, true
			}
		}
	}
	return variables
}

func mentions(code string, variables map[string]bool) bool {
	for _, name := range word.FindAllString(code, -1) {
		if variables[name] {
			return true
		}
	}
	return false
}

// dependsOnRank reports code that some ranks may reach more often than others, on another input or number of ranks:
// it lies under a condition or in a loop that mentions the rank, or after a jump that does. ahead is what stands before
// it on its own line.
func (s *compiledSource) dependsOnRank(line int, ahead string) bool {
	code := strings.ToLower(s.code)
	variables, lines := rankVariables(code), strings.Split(code, "\n")
	decides := func(text string) bool { return condition.MatchString(text) && mentions(text, variables) }
	if line > len(lines) || decides(strings.ToLower(ahead)) {
		return true
	}
	closed := 0
	for i := line - 2; i >= 0; i-- {
		text, next := strings.TrimSpace(lines[i]), lines[i+1]
		opens, closes := strings.Count(text, "{"), strings.Count(text, "}")
		if s.isFortran {
			opens, closes = len(fortranOpens.FindAllString(text, 1)), len(fortranCloses.FindAllString(text, 1))
		}
		isBraceless := !s.isFortran && closed == 0 && strings.HasSuffix(text, ")") &&
			(i == line-2 || strings.TrimSpace(next) == "{")
		encloses := opens > closed+closes || isBraceless || closed == 0 && strings.Contains(text, "else")
		if (encloses || jump.MatchString(text+next)) && decides(text) {
			return true
		}
		closed = max(0, closed+closes-opens)
	}
	return false
}
