package subject

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/evidence"
	"hdf5lab/internal/guard"
	"hdf5lab/internal/inject"
	"hdf5lab/internal/printed"
)

func readDigest(r *evidence.Run) inject.Digest {
	output, _ := r.Read(digestCommand + ".out") // in format 1, a program that writes no file may leave none
	return inject.ParseDigest(string(output))
}

func readFiles(r *evidence.Run) (report guard.Report) {
	data, _ := r.Read(guard.ReportFile) // the first release kept none
	_ = json.Unmarshal(data, &report)
	return report
}

func (o *programObservation) readPrints() printed.Text {
	output, _ := o.run.Read(programCommand + ".out") // a program that prints nothing leaves none
	return printed.Parse(string(output))
}

func (o *programObservation) Unprotected() (names []string) {
	report := readFiles(o.run)
	for _, file := range report.Unprotected {
		names = append(names, shortName(file.Path, report))
	}
	return names
}

func shortName(path string, report guard.Report) string {
	return strings.TrimPrefix(path, report.Directory+string(filepath.Separator))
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

// compare looks at the HDF5 files first. What else the program puts out shows a difference too. It shows equality only
// where there is no HDF5 file that could not be compared.
func (o *programObservation) compare(references evidence.Runs) evidence.OutputComparison {
	c, checked := references[0].Case, o.run.Case.Check != ""
	if !comparesData(c) || !comparesData(o.run.Case) {
		if checked {
			return outputIs(evidence.Equal, "")
		}
		return outputIs(evidence.NotCompared, "only one of the runs has a check command")
	}
	own, reference := readDigest(o.run), readDigest(references[0])
	difference, unknown := own.Compare(reference)
	if reference.IsWhole() && reference.Files > 0 && len(comparedParts(c)) > 0 && !reference.HasData() {
		return outputIs(evidence.Incomparable, "compare = "+c.Compare+" matches nothing in the program's output; "+
			"give paths inside the files, such as /fields/*, or remove it and give a check command")
	}
	if difference != "" {
		return outputIs(evidence.Different, difference)
	}
	hasFiles, rest := reference.HasData(), outputIs(evidence.NotCompared, "")
	if comparesPrints(c) {
		rest = o.compareRest(references, hasFiles)
	}
	if rest.State == evidence.Different && len(references) == 1 {
		// One run cannot show that the rest is the same each time. It matters unless the files hold all results.
		rest = outputIs(evidence.NotCompared, rest.Reason+", which one plain run cannot tell from chance")
		hasFiles = hasFiles && readFiles(references[0]).Removed == 0
	}
	switch {
	case rest.State == evidence.Different:
		rest.Reason += "; if that is no result, set compare = " + leaveOutPrints
		return rest
	case checked:
		return outputIs(evidence.Equal, "")
	case unknown != "":
		return outputIs(evidence.NotCompared, unknown)
	case hasFiles || rest.State == evidence.Equal:
		return outputIs(evidence.Equal, "")
	}
	return outputIs(evidence.NotCompared, cmp.Or(rest.Reason,
		"the program leaves no HDF5 data, and prints no number that is the same in every run; "+
			"a check command in lab.ini can judge it"))
}

// compareRest compares what is printed. Other files count where the HDF5 files do not hold all results, since logs
// often name sizes and times.
func (o *programObservation) compareRest(references evidence.Runs, hasFiles bool) evidence.OutputComparison {
	var texts []printed.Text
	for _, r := range references {
		if other, ok := r.Observation.(*programObservation); ok {
			texts = append(texts, other.prints())
		}
	}
	difference, numbers := o.prints().Compare(texts)
	if difference != "" {
		return outputIs(evidence.Different, difference)
	}
	result := outputIs(evidence.NotCompared, "")
	if numbers > 0 {
		result.State = evidence.Equal
	}
	first := readFiles(references[0])
	if len(first.Unprotected) == 0 || hasFiles && first.Removed == 0 {
		return result
	}
	// A log that differs each time says nothing against equal results, unless data has gone from HDF5 to somewhere else.
	others := compareOtherFiles(readFiles(o.run), references)
	isChance := others.State == evidence.NotCompared || len(references) == 1
	if isChance && result.State == evidence.Equal && first.Removed == 0 {
		return result
	}
	return others
}

func compareOtherFiles(own guard.Report, references evidence.Runs) evidence.OutputComparison {
	var reports []guard.Report
	for _, r := range references {
		reports = append(reports, readFiles(r))
	}
	result := outputIs(evidence.Equal, "")
	for _, file := range reports[0].Unprotected {
		lacksIt := func(report guard.Report) bool { return !slices.Contains(report.Unprotected, file) }
		switch name := shortName(file.Path, reports[0]); {
		case file.Digest == "" || slices.ContainsFunc(reports, lacksIt):
			result = outputIs(evidence.NotCompared, name+" is no HDF5 file, and is too large or differs from run to run")
		case lacksIt(own):
			return outputIs(evidence.Different, name+" differs")
		}
	}
	return result
}
