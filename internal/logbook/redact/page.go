package redact

import (
	"reflect"
	"slices"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/notebook"
)

const (
	leftOut = "Left out of this copy."
	notice  = "This copy is redacted. NAME1, NAME2 and so on stand for names and texts that were left out."
)

// Page returns redacted copies of all that a page is made from.
func (r *Redactor) Page(book *model.Logbook, runs []model.Evidence) (*model.Logbook, []model.Evidence) {
	shared := copyOf(r, book)
	shared.Leads = append(shared.Leads, notice)
	return shared, copyOf(r, runs)
}

func copyOf[T any](r *Redactor, value T) (result T) {
	r.fill(reflect.ValueOf(&result).Elem(), reflect.ValueOf(value))
	return result
}

// fill copies numbers and redacts strings, so a field that is added later is covered too. A kind of value that it does
// not know stays empty.
func (r *Redactor) fill(to, from reflect.Value) {
	switch kind := from.Kind(); {
	case kind == reflect.String:
		if from.Type() != reflect.TypeFor[diagnose.Private]() {
			to.SetString(r.Text(from.String()))
		}
	case kind == reflect.Bool, kind == reflect.Int, kind == reflect.Int64, kind == reflect.Float64:
		to.Set(from)
	case kind == reflect.Pointer && !from.IsNil():
		to.Set(reflect.New(from.Type().Elem()))
		r.fill(to.Elem(), from.Elem())
	case kind == reflect.Slice && !from.IsNil():
		to.Set(reflect.MakeSlice(from.Type(), from.Len(), from.Len()))
		fallthrough
	case kind == reflect.Array:
		for i := range from.Len() {
			r.fill(to.Index(i), from.Index(i))
		}
	case kind == reflect.Struct:
		r.fillStruct(to, from)
	}
}

func (r *Redactor) fillStruct(to, from reflect.Value) {
	switch original := from.Interface().(type) {
	case model.Raw:
		// What a program or a tool has printed goes whole.
	case advice.Code:
		to.Set(reflect.ValueOf(advice.Code{
			Title: r.Text(original.Title), Note: r.Text(original.Note), Text: r.code(original.Text), IsDiff: original.IsDiff,
		}))
	case notebook.Prose:
		to.Set(reflect.ValueOf(r.prose(original)))
	default:
		for i := range from.NumField() {
			if to.Field(i).CanSet() {
				r.fill(to.Field(i), from.Field(i))
			}
		}
		r.adjust(to.Addr().Interface(), original)
	}
}

// adjust finishes the copy of a struct whose fields depend on each other, or are not sentences.
func (r *Redactor) adjust(result, original any) {
	switch result := result.(type) {
	case *model.Advice:
		result.How = r.code(original.(model.Advice).How)
	case *model.Cell:
		if result.Text != original.(model.Cell).Text {
			result.Value, result.Interval = nil, nil
		}
	case *model.Part:
		result.Raw = nil
	case *model.Evidence:
		result.Files = []model.Raw{{Title: "Command and output", Text: leftOut}}
	case *model.Listing:
		result.Lines = slices.DeleteFunc(result.Lines, func(line model.ListedLine) bool { return line.Seconds == "" })
	}
}
