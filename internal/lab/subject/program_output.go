package subject

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/safety/compare"
	"hdf5lab/internal/safety/private"
)

// Digest returns what the HDF5 files of a run held.
func Digest(r *evidence.Run) compare.Digest {
	output, _ := r.Read(digestCommand + ".out") // a command that prints nothing leaves no file
	return compare.ParseDigest(string(output))
}

func (o *programObservation) readPrints() compare.Text {
	var text compare.Text
	if output, err := o.run.Stream(programCommand + ".out"); errors.Is(err, os.ErrNotExist) {
		text = compare.Parse("") // a program that prints nothing leaves none
	} else if err == nil {
		defer output.Close()
		text, _ = compare.Read(output) // one that cannot be read equals no other
	}
	exit, _ := o.run.Exit(programCommand)
	seen := o.seen()
	text.Seconds, text.Serial = exit.Seconds, o.run.Case.ProgramRanks <= 1 && (seen == nil || seen.Processes <= 1)
	return text
}

func (o *programObservation) Compare(references evidence.Runs) evidence.OutputComparison {
	key := fmt.Sprint(references.IDs())
	if _, known := o.compared[key]; !known {
		o.compared[key] = o.compare(references)
	}
	return o.compared[key]
}

func outputIs(state evidence.OutputState, reason string) evidence.OutputComparison {
	return evidence.OutputComparison{State: state, Reason: reason}
}

// compare looks at the HDF5 files first, and then at the printed text and the other files. The output is equal only if
// all of it was compared, except for the parts that differ between the references themselves.
func (o *programObservation) compare(references evidence.Runs) evidence.OutputComparison {
	c, checked := references[0].Case, o.run.Case.Check != ""
	if !comparesData(c) || !comparesData(o.run.Case) {
		if checked {
			return outputIs(evidence.Equal, "")
		}
		return outputIs(evidence.NotCompared, "only one of the runs has a check command")
	}
	own, reference := Digest(o.run), Digest(references[0])
	mismatch := own.Compare(reference)
	if reference.IsWhole() && reference.Files > 0 && len(comparedParts(c)) > 0 && !reference.HasData() {
		return outputIs(evidence.Incomparable, "compare = "+c.Compare+" matches nothing in the program's output; "+
			"give paths inside the files, such as /fields/*, or remove it and give a check command")
	}
	if mismatch.IsDifference() {
		return evidence.OutputComparison{
			State: evidence.Different, Reason: mismatch.String(), Attribute: mismatch.Attribute(),
		}
	}
	var besides otherOutput
	if comparesPrints(c) {
		besides = o.compareOtherOutput(references, reference.HasData())
	}
	switch {
	case besides.difference != "" && len(references) > 1:
		return outputIs(evidence.Different, besides.difference+"; if that is no result, set compare = "+leaveOutPrints)
	case checked:
		return outputIs(evidence.Equal, "")
	case mismatch.Kind != compare.None:
		reason := mismatch.String()
		if besides.difference != "" {
			reason += ", and " + besides.difference
		}
		return evidence.OutputComparison{Reason: reason, LooksDifferent: besides.difference != ""}
	case besides.difference != "":
		reason := besides.difference + ", which one plain run cannot tell from chance"
		return evidence.OutputComparison{Reason: reason, LooksDifferent: true}
	case besides.doubt != "" && reference.HasData() && references[0].Report().Removed == 0:
		return onlyFilesAreEqual(besides.doubt)
	case besides.doubt != "":
		return evidence.OutputComparison{Reason: besides.doubt, LooksDifferent: besides.printsOtherNumbers}
	case reference.HasData() || besides.hasResults:
		return outputIs(evidence.Equal, "")
	}
	return outputIs(evidence.NotCompared, "the program leaves no HDF5 data, and prints no number that is the same in "+
		"every run; a check command in lab.ini can judge it")
}

// onlyFilesAreEqual is for equal HDF5 files beside output that is in doubt, such as a printed time.
func onlyFilesAreEqual(doubt string) evidence.OutputComparison {
	return evidence.OutputComparison{State: evidence.NotCompared, Reason: doubt, FilesEqual: true}
}

// otherOutput is the comparison of what a program puts out besides HDF5 files. Its fields are as in compare.Comparison.
type otherOutput struct {
	difference, doubt string
	hasResults        bool
	// printsOtherNumbers: each number that it prints may be a time, and differs.
	printsOtherNumbers bool
}

func (o *programObservation) compareOtherOutput(references evidence.Runs, hasFiles bool) otherOutput {
	var texts []compare.Text
	for _, r := range references {
		if other, ok := r.Observation.(*programObservation); ok {
			texts = append(texts, other.prints())
		}
	}
	prints := o.prints().Compare(texts)
	// A file that differs in each run, such as a log, is ignored if there are other results to compare. That does not
	// hold if the program has removed HDF5 files, since their data may have gone into that file.
	first := references[0].Report()
	files := compareOtherFiles(o.run.Report(), references, first.Removed == 0 && (hasFiles || prints.HasResults))
	return otherOutput{cmp.Or(prints.Difference, files.difference), cmp.Or(files.doubt, prints.Doubt),
		prints.HasResults || files.hasResults, prints.Doubt != "" && !prints.HasResults && !files.hasResults}
}

// compareOtherFiles leaves out a file that differs between the references, if mayVary.
func compareOtherFiles(own private.Report, references evidence.Runs, mayVary bool) (result otherOutput) {
	var reports []private.Report
	for _, r := range references {
		reports = append(reports, r.Report())
	}
	for _, file := range reports[0].Others {
		lacksIt := func(report private.Report) bool { return !slices.Contains(report.Others, file) }
		switch name := reports[0].Short(file.Path); {
		case file.Digest == "":
			result.doubt = name + " is no HDF5 file, and is gone or too large to compare"
		case slices.ContainsFunc(reports, lacksIt):
			if !mayVary {
				result.doubt = name + " is no HDF5 file, and differs from run to run"
			}
		case lacksIt(own):
			return otherOutput{difference: name + " differs"}
		default:
			result.hasResults = true
		}
	}
	if !slices.ContainsFunc(reports, func(r private.Report) bool { return len(r.Others) >= len(own.Others) }) {
		result.doubt = "it writes more files that are not HDF5's than the plain run does"
	}
	return result
}
