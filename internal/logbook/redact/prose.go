package redact

import (
	"html"
	"regexp"
	"strings"

	"hdf5lab"
	"hdf5lab/internal/logbook/notebook"
)

var (
	starters  = hdf5lab.Notebook + hdf5lab.ProgramNotebook + hdf5lab.TraceNotebook
	tagOrLine = regexp.MustCompile(`<[^>]*>|[^<\n]+`)
	// Links and images are not among these.
	plainTag = regexp.MustCompile(`^(</?(?:p|h\d|[uo]l|li|em|strong|del|code|pre|span|blockquote|[hb]r|` +
		`t(?:able|head|body|[rhd])))\b`)
	ownAttributes = regexp.MustCompile(`^<\w+ (id="section-\d+"|tabindex="0"|` +
		`class="tick \w+" role="img" aria-label="[a-z, ]+" title="[a-z, ]+")>$`)
)

// prose keeps the lines of a notebook that are still as the starter has them. The user's own notes go whole.
func (r *Redactor) prose(original notebook.Prose) (result notebook.Prose) {
	for _, piece := range original.Pieces {
		result.Pieces = append(result.Pieces, tagOrLine.ReplaceAllStringFunc(piece, r.markup))
	}
	for _, heading := range original.Headings {
		result.Headings = append(result.Headings,
			notebook.Heading{Level: heading.Level, Title: r.line(heading.Title), ID: heading.ID, Piece: heading.Piece})
	}
	return result
}

func (r *Redactor) markup(piece string) string {
	switch tag := plainTag.FindString(piece); {
	case piece[0] != '<':
		return html.EscapeString(r.line(html.UnescapeString(piece)))
	case tag == "":
		return ""
	case ownAttributes.MatchString(piece):
		return piece
	default:
		return tag + ">"
	}
}

func (r *Redactor) line(text string) string {
	trimmed := strings.TrimSpace(text)
	words := wordsOf(trimmed)
	foreign, _ := r.foreign.match(words)
	if len(words) == 0 || foreign < len(words) && (IsOurs(trimmed) || isOfAStarter(trimmed)) {
		return text
	}
	return r.standIn(trimmed)
}

// isOfAStarter does not accept a part of a word.
func isOfAStarter(text string) bool {
	return strings.Contains(starters, text) &&
		regexp.MustCompile(`(^|\b|\W)`+regexp.QuoteMeta(text)+`($|\b|\W)`).MatchString(starters)
}
