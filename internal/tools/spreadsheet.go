package tools

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// These undo the ways in which a spreadsheet formats numbers.
var (
	grouped      = regexp.MustCompile(`^[1-9]\d{0,2}([,.' ]\d{3})+$`)
	trailingZero = regexp.MustCompile(`^(\d+)[.,]0{1,2}$`)
	separators   = strings.NewReplacer(",", "", ".", "", "'", "", " ", "")
)

func hasSeparator(cell string) bool { return strings.ContainsAny(cell, ",.' ") }

// plainWhole returns a whole number without its formatting, and leaves any other text alone.
func plainWhole(cell string) string {
	switch {
	case !hasSeparator(cell):
		return cell
	case grouped.MatchString(cell):
		return separators.Replace(cell)
	}
	return trailingZero.ReplaceAllString(cell, "$1")
}

// decimalMark is the mark of the first time in a CSV that can be read only one way, or "" if there is none.
func decimalMark(text string) string {
	for line, err := range csvLines(text) {
		if err != nil {
			continue
		}
		for _, column := range line.figures[:3] {
			if cell := tidy(line.cell(column)); strings.ContainsAny(cell, ".,") && !grouped.MatchString(cell) {
				return cell[strings.LastIndexAny(cell, ".,"):][:1]
			}
		}
	}
	return ""
}

func parseFigure(cell, decimal string) (float64, error) {
	if decimal == "" && strings.Contains(cell, ",") {
		return 0, errors.New("its comma could mark decimals or thousands; " +
			"save the file with a decimal point and no grouping")
	}
	if decimal == "" {
		decimal = "."
	}
	whole, fraction, _ := strings.Cut(cell, decimal)
	if hasSeparator(whole) && grouped.MatchString(whole) {
		whole = separators.Replace(whole)
	}
	v, err := strconv.ParseFloat(strings.TrimSuffix(whole+"."+fraction, "."), 64)
	if err != nil || !(v >= 0 && v < 1e20) {
		return 0, errors.New("give a number with no unit")
	}
	return v, nil
}
