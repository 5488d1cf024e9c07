package explain

import (
	"slices"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
)

// likelyCure returns the code of the first idea of the costliest finding at a place, or nil. Nothing has measured it.
func likelyCure(findings []diagnose.Finding, place string, seen *profile.Observation, argv []string) *advice.Code {
	for _, f := range diagnose.Leading(findings) {
		if len(f.Where) == 0 || f.Where[0] != place {
			continue
		}
		for _, idea := range slices.Concat(f.Cures, f.Try) {
			change, err := advice.Untried(idea.Settings())
			if err != nil {
				continue
			}
			change.Library, change.Interface = seen.Library, seen.Interface(argv)
			how := change.How(nil)
			code := model.Advice{Kind: model.CodeAdvice, Change: change.Instruction(), How: how}.Code()
			if !idea.Has(cure.Repack) && how != "" {
				code.Title = "A likely cure: " + change.Instruction()
				code.Note = "It has not been measured; hdf5lab tune does that. " + code.Note
				return &code
			}
		}
	}
	return nil
}
