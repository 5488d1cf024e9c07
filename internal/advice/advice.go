package advice

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/language"
	"hdf5lab/internal/rewrites"
)

// eachRewrite visits the rewrites of the change, with a function that puts the amount into a text.
func (c Change) eachRewrite(visit func(r rewrites.Rewrite, fill func(string) string)) {
	for _, r := range rewrites.All {
		if key := "rewrite." + r.Name; slices.Contains(c.keys(), key) {
			amount := c.To.Text(key)
			if bytes, _ := strconv.ParseFloat(amount, 64); r.Amount == rewrites.BufferBytes { // checked when it was set
				amount = units.Bytes(bytes)
			}
			visit(r, func(text string) string { return strings.ReplaceAll(text, "%s", amount) })
		}
	}
}

// knobsAlone is the change without what only the user can do.
func (c Change) knobsAlone() Change {
	c.To = c.To.Like(c.From, c.To.Advised()...)
	return c
}

// Instruction says in one clause what the user has to change.
func (c Change) Instruction() string {
	var clauses []string
	c.eachRewrite(func(r rewrites.Rewrite, fill func(string) string) { clauses = append(clauses, fill(r.Change)) })
	for _, input := range c.family("input.") {
		layout := "in chunks of " + input[1]
		if config.Extents(input[1]) == nil {
			layout = "contiguously"
		}
		clauses = append(clauses, fmt.Sprintf("repack the input, with %s stored %s", input[0], layout))
	}
	if knobs := c.knobsAlone(); len(knobs.keys()) > 0 {
		clauses = append(clauses, "set "+knobs.To.Change(c.From))
	}
	return strings.Join(clauses, "; and ")
}

// Price says what the change costs besides the work of making it.
func (c Change) Price() string {
	var sentences []string
	c.eachRewrite(func(r rewrites.Rewrite, fill func(string) string) { sentences = append(sentences, fill(r.Price)) })
	if len(c.family("input.")) > 0 {
		sentences = append(sentences, "The program must read the copy. Reads of another shape may get slower.")
	}
	return strings.Join(append(sentences, c.knobEffects()...), " ")
}

// How is the change in the program's own language and library. commands are those that have repacked its inputs.
func (c Change) How(commands []string) string {
	var parts []string
	if len(commands) > 0 {
		parts = []string{strings.Join(commands, "\n")}
	}
	c.eachRewrite(func(r rewrites.Rewrite, fill func(string) string) {
		parts = append(parts, cmp.Or(Example(r.Name, c.Interface),
			fmt.Sprintf("There is no example for %s; %s.", c.Interface, fill(r.Change))))
	})
	if knobs := c.knobsAlone(); len(knobs.keys()) > 0 {
		parts = append(parts, knobs.inOwnInterface())
	}
	for i := range parts {
		parts[i] = strings.TrimRight(parts[i], "\n")
	}
	return strings.Join(parts, "\n\n") + "\n"
}

// Example shows a rewrite as a small diff, or returns "". An interface without its own gets that of the library which
// it is built on.
func Example(name string, in language.Interface) string {
	if in == language.Pandas && (name == "flush-less" || name == "final-size") {
		name = "join" // pandas makes the calls below an append itself, so fewer appends are the cure
	}
	own, below := OwnExample(name, in), OwnExample(name, builtOn[in])
	if in == language.Fortran && below != "" {
		below = " /* This is C. Fortran lists the dimensions in the opposite order. */\n" + below
	}
	return cmp.Or(own, below)
}

// OwnExample is Example, with none from another interface.
func OwnExample(name string, in language.Interface) string {
	text, _ := examples.ReadFile("examples/" + strings.ReplaceAll(string(in), " ", "-") + ".diff") // not all have any
	_, rest, _ := strings.Cut("\n"+string(text), "\n== "+name+"\n")
	if end := strings.Index(rest, "\n== "); end >= 0 {
		return rest[:end+1]
	}
	return rest
}

var builtOn = map[language.Interface]language.Interface{
	language.Unknown: language.C, language.CPlusPlus: language.C, language.Fortran: language.C,
	language.Xarray: language.NetCDFPython,
}

//go:embed examples
var examples embed.FS
