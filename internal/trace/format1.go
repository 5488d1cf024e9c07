package trace

import (
	"strconv"
	"strings"

	"hdf5lab/internal/geom"
)

// format1 converts the records of format 1 as they are read. No other code knows that format.
//
// Its calls have no site, thread or library. Sites were sampled by the time spent, each in a record after its call. So
// a slow call has its own, and a quick one gets that of the newest sample among calls like it. Samples of the data have
// records of their own too, under a hash of the dataset's path without its digits.
type format1 struct {
	*reader
	// letters has the letters that each function was recorded with.
	letters []string
	// siteNumbers has the number of each site, by its text. newestSites are by function and context.
	siteNumbers   map[string]int64
	newestSites   map[[2]int64]int64
	selectingSite int64
	samples       map[int64]Sample
	// converted has the fields of each context in today's format.
	converted [Contexts][]int64
	// wrapperGaps says, for a pair of functions, whether the newest sample between them was inside a Python package.
	wrapperGaps      map[[2]int64]bool
	previousFunction int64
}

const format1SampleTag, format1FlagBits = 6, 3

func newFormat1(r *reader) *format1 {
	return &format1{
		reader: r, siteNumbers: map[string]int64{}, newestSites: map[[2]int64]int64{}, samples: map[int64]Sample{},
		wrapperGaps: map[[2]int64]bool{},
	}
}

// format1Letters has today's letters for the functions whose letters have changed.
var format1Letters = map[string]string{
	"osTep>o H5Dcreate1": "osTeP>o", "osTeppp>o H5Dcreate2": "osTepPp>o", "oTepp>o H5Dcreate_anon": "oTePp>o",
	"otSSdw H5Dwrite": "otSSdb", "otSSdr H5Dread": "otSSdb", "Rosil H5Rcreate": "RosiS",
}

// readRecord returns false for a kind of record that is the same in today's format.
func (old *format1) readRecord(tag Tag) bool {
	switch {
	case tag >= TagFirstContext && tag < TagFirstContext+Contexts:
		old.readCall(int(tag - TagFirstContext))
	case tag == TagNote:
		key, value := old.text(), old.text()
		if key == "hdf5" {
			value = strconv.Itoa(len(old.libraries.called)) + " " + value
		}
		if old.err == nil {
			old.takeNote(key, value)
		}
	case tag == TagFunction:
		f := old.function()
		old.letters = append(old.letters, f.Letters)
		if letters, changed := format1Letters[f.Letters+" "+f.Name]; changed {
			f.Letters = letters
		}
		old.addFunction(f)
	case tag == TagSite:
		old.readSite(nil)
	case tag == format1SampleTag:
		if n := old.numbers(3); len(old.samples) < MostSites {
			old.samples[int64(n[0])] = Sample{Offset: int64(n[1]), Bytes: int64(n[2])}
		}
	default:
		return false
	}
	return true
}

func (old *format1) readCall(context int) {
	c := old.readFields(context, format1FlagBits)
	if old.err != nil {
		return
	}
	function := c.last[0]
	if c.count < 2 || uint64(function) >= uint64(len(old.functions)) {
		old.fail("a call before byte %d is impossible", old.offset)
		return
	}
	// The end of the records may come while looking for the call's site.
	alike := [2]int64{function, int64(context)}
	for old.hasMore() && (Tag(old.part[old.at]) == TagDefinition || Tag(old.part[old.at]) == TagSite) {
		if Tag(old.nextByte()) == TagDefinition {
			old.define(old.text())
		} else {
			old.readSite(&alike)
		}
	}
	end := old.err
	old.err = nil
	if old.converted[context] == nil {
		old.converted[context] = make([]int64, 0, 2*MostFields) // it never moves, since selections point into it
	}
	all := old.converted[context][:FieldFirstArgument]
	clear(all)
	all[FieldFunction], all[FieldResult], all[FieldSite] = function, c.last[1], old.newestSites[alike]
	if old.event.Timed {
		old.event.InWrapper = old.wrapperGaps[[2]int64{old.previousFunction, function}]
		all[FieldSelectingSite], old.previousFunction = old.selectingSite, function
	}
	if all = old.convertArguments(all, fields{old.reader, c.last[2:c.count]}); old.err == nil {
		old.visit(all, &c.transfer)
	}
	if end != nil && old.err == nil {
		old.err = end
	}
}

func (old *format1) convertArguments(all []int64, f fields) []int64 {
	function := old.functions[all[FieldFunction]]
	if strings.HasSuffix(function.Letters, "!") {
		return append(all, f.rest...)
	}
	letters, _, _ := strings.Cut(old.letters[all[FieldFunction]], ">")
	for _, letter := range []byte(letters) {
		switch {
		case letter == 'a':
			all = append(append(all, f.take(AccessIncrement)...), 0, 0)
		case letter == 'd':
			all = append(append(all, 0), f.take(ListFields-1)...)
		case letter == 'w':
			sample := old.samples[f.next()]
			all = append(all, 0, sample.Offset, sample.Bytes, f.next(), 0, 0, 0)
		case letter == 'r':
			all = append(all, 0, 0, 0, 0, f.take(2)[1], 0, 0)
		case letter == 'R', letter == 'q':
			all = append(all, f.next(), 0)
		case letter == 'l' && function.Kind == MakesOldReference && f.next() < 0:
			all = append(all, int64(geom.WholeDataset), 0)
		case letter == 'l' && function.Kind == MakesOldReference:
			all = append(all, int64(geom.NotFollowed), UnfollowedRank, 0)
		default:
			all = append(all, f.take(f.countOf(letter))...)
		}
	}
	return all
}

// readSite takes the function and the context of the call before it, or nil.
func (old *format1) readSite(alike *[2]int64) {
	const definition, activity, gap, wrappersGap = 0, 2, 4, 1
	n := old.numbers(5)
	site := old.siteOf(old.definition(int64(n[definition])))
	switch {
	case old.err != nil:
	case Activity(n[activity]) == Selecting:
		old.selectingSite = site
	case alike != nil:
		if old.newestSites[*alike] = site; n[gap] != 0 {
			old.wrapperGaps[[2]int64{old.previousFunction, alike[0]}] = n[gap] == wrappersGap
		}
	}
}

// siteOf returns the number of the site that a text describes. The text's lines are "python", file, line, function and
// wrapper; or "native", and then object, address and function for each frame.
func (old *format1) siteOf(text string) int64 {
	if number, known := old.siteNumbers[text]; known || len(old.sites) >= MostSites {
		return number
	}
	words := strings.Split(text, "\n")
	var site *Site
	for end := 1 + (len(words)-1)/3*3; end > 1; end -= 3 {
		position, _ := strconv.ParseInt(words[end-2], 10, 64) // one that cannot be read lies in no function
		frame := Frame{IsPython: words[0] == "python", File: words[end-3], Function: words[end-1], Position: position}
		site = &Site{frame, site}
	}
	if site != nil && site.IsPython && len(words) > 4 {
		site.Wrapper = words[4]
	}
	old.sites = append(old.sites, site)
	old.siteNumbers[text] = int64(len(old.sites) - 1)
	return old.siteNumbers[text]
}
