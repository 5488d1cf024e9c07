package phases

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/logbook/wording"
)

// An announcer says beforehand how often the user's program will start, and in which way. It then keeps the command to
// that: a start that was not announced, or that is real and not the first, needs the user's consent.
type announcer struct {
	view    *experiment.View
	entries blocks.Entries
	RunOptions

	// started counts the starts so far, and allowed those that were announced or agreed to.
	started, allowed int
	// Each of these is set once its note has been given.
	counted, timed, repeatsAgreed bool
	// withheld is set once the rest of the starts are not to be made.
	withheld *withholding
}

// A withholding is the end of a command's starts of the program, before it has made all that it wanted.
type withholding struct {
	// why is what the user is told.
	why string
	// neededRuns is the --max-runs that would allow the rest, if they can be private; and otherwise 0.
	neededRuns int
}

// admit returns the part of a plan that may run.
func (a *announcer) admit(plan []store.Trial) []store.Trial {
	if a.withheld == nil && len(plan) > 0 {
		if !a.counted && a.view.Traits.RunsProgram {
			a.announce(plan)
		}
		if plan[0].Costly {
			a.withheld = a.objection(plan)
		}
	}
	if a.withheld != nil {
		return slices.DeleteFunc(plan, func(t store.Trial) bool { return t.Costly })
	}
	return plan
}

// announce makes the promise. That of tune does not cover a search or a comparison on the program where a replay was
// to serve, since those take many times as long.
func (a *announcer) announce(plan []store.Trial) {
	a.counted = true
	least, most := a.starts(plan)
	if most == 0 || a.view.Tunes && a.goesBeyondReplay(plan) {
		return
	}
	if a.allowed = most; experiment.StartsOf(a.view).NoPrivateRun() == nil {
		a.Progress.Note(a.cost(least, most))
	}
}

func (a *announcer) goesBeyondReplay(plan []store.Trial) bool {
	compares := func(t store.Trial) bool { return t.Costly && t.Series.Role != "" }
	return a.fallsBack() && search.Of(a.view).Patching().HasEnded() || a.replays() && slices.ContainsFunc(plan, compares)
}

func (a *announcer) fallsBack() bool {
	return a.entries.Searches() && search.Of(a.view).Recording.NoReplay != nil && a.view.BaselineSample().Measured()
}

// objection is nil if the next start may be made.
func (a *announcer) objection(plan []store.Trial) *withholding {
	if a.MaxRuns > 0 && a.started >= a.MaxRuns {
		return &withholding{why: "The program has run as often as --max-runs allows. " +
			"The same command goes on from here, and starts it again."}
	}
	least, most := a.starts(plan)
	if plan[0].Guard.Kind == store.Repeat && !a.repeatsAgreed {
		warning := strings.TrimSpace(a.whyNoReplay() + " " + a.realRepeats(least, most))
		if a.repeatsAgreed = a.agrees(a.Yes, warning); !a.repeatsAgreed {
			return &withholding{why: warning + " If that is what you want, add --yes."}
		}
		a.allowed = a.started + most
	}
	if a.started < a.allowed && (a.started+least <= a.allowed || !a.goesBeyondReplay(plan)) {
		a.timeStarts(least, most)
		return nil
	}
	need := strings.TrimSpace(fmt.Sprintf("%s Your program would have to run %s more, in private. %s", a.whyMore(),
		often(least, most), a.howLong(least, most)))
	if a.timed = true; !a.agrees(a.Yes || a.MaxRuns > 0, need) {
		return &withholding{fmt.Sprintf("%s To go on, add --max-runs %d.", need, most), most}
	}
	a.allowed = a.started + most
	return nil
}

// agrees tells the user what will happen, if a flag or their answer allows it.
func (a *announcer) agrees(byFlag bool, what string) bool {
	if byFlag {
		a.Progress.Note(what)
		return true
	}
	return a.Ask != nil && a.Ask(what)
}

func (a *announcer) whyMore() string {
	switch {
	case a.fallsBack():
		return a.whyNoReplay()
	case search.Of(a.view).Check() != nil:
		return "One run cannot tell whether the fix gains in the program, and a comparison could."
	}
	return "More has to be measured."
}

// whyNoReplay returns "" unless a search would have used one.
func (a *announcer) whyNoReplay() string {
	if why := search.Of(a.view).Recording.NoReplay; why != nil && a.entries.Searches() {
		return "The search falls back on the program itself, since " + wording.NoReplay(why) + "."
	}
	return ""
}

func (a *announcer) realRepeats(least, most int) string {
	const shown = 5
	files, changed := "files", experiment.StartsOf(a.view).Footprint().Changed
	if len(changed) > 0 {
		files = "files (" + strings.Join(changed[:min(shown, len(changed))], ", ") +
			strings.Repeat(" and more", min(1, len(changed)/(shown+1))) + ")"
	}
	return fmt.Sprintf("Your program can have no private run, since %s. It would have to run %s for real, also under "+
		"settings that are being tested: each run changes your %s again, repeats all else that it does, and is not undone.",
		wording.NoPrivateRun(experiment.StartsOf(a.view).NoPrivateRun()), often(least, most), files)
}

func (a *announcer) replays() bool { return a.entries.Searches() && search.Of(a.view).Recording.Serves }

func between(least, most int, word func(starts int) string) string {
	return strings.Join(slices.Compact([]string{word(least), word(most)}), " to ")
}

func often(least, most int) string {
	if most == 1 {
		return "once"
	}
	return between(least, most, func(starts int) string { return units.Count(float64(starts)) }) + " times"
}

// cost is the announcement.
func (a *announcer) cost(least, most int) string {
	if most == 0 {
		return "No program of yours will run."
	}
	if experiment.StartsOf(a.view).NoPrivateRun() != nil {
		return a.realRepeats(least, most) + " That needs --yes."
	}
	sentences := []string{a.whyNoReplay(), "Your program will run " + often(least, most) + "."}
	switch isFirst := experiment.StartsOf(a.view).First == nil; {
	case isFirst && most == 1:
		sentences = append(sentences, "That run is your own: it changes your files as it always does, and is not undone.")
	case isFirst:
		sentences = append(sentences, "The first run is your own: it changes your files as it always does, and is not "+
			"undone. The later ones are private, and change none of your files.")
	default:
		sentences = append(sentences, "That is besides its earlier runs in this lab.",
			"Each run is private, and changes none of your files.")
	}
	if a.replays() {
		sentences = append(
			sentences,
			"The search uses a replay, and the program checks the fix or the patch, if there is one.",
		)
	}
	if long := a.howLong(least, most); long != "" {
		sentences, a.timed = append(sentences, long), true
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

// timeStarts tells, once, how long many starts will take.
func (a *announcer) timeStarts(least, most int) {
	if text := a.howLong(least, most); !a.timed && text != "" && least > search.MostCheckRuns {
		a.timed = true
		a.Progress.Note(text)
	}
}

// howLong returns "" until one run is known.
func (a *announcer) howLong(least, most int) string {
	r := a.view.Record.Runs.Where(func(r *evidence.Run) bool {
		return r.Observation != nil && r.Kind == a.view.Subject.Kind() && r.Site.Comparable(a.view.Site)
	}).Newest()
	if r == nil || most == 0 {
		return ""
	}
	return fmt.Sprintf("One run takes %s, so expect %s.", units.Seconds(r.ElapsedS()), timeOf(least, most, r))
}

func timeOf(least, most int, like *evidence.Run) string {
	return between(least, most, func(starts int) string {
		return time.Duration(float64(starts) * like.ElapsedS() * float64(time.Second)).Round(time.Second).String()
	})
}

func costly(plan []store.Trial) (count int) {
	for _, t := range plan {
		if t.Costly {
			count++
		}
	}
	return count
}

// starts counts those of a plan, and those that its results can add.
func (a *announcer) starts(plan []store.Trial) (least, most int) {
	least = costly(plan)
	most = least
	switch {
	case !a.view.Traits.RunsProgram || len(plan) == 0 || !a.entries.Searches():
	case !a.replays() && !search.Of(a.view).Patching().HasEnded():
		most += search.MostPatchRuns
	case !a.replays():
		least, most = least+search.LeastRuns, most+search.MostRuns
	case !a.view.Tunes:
		// A whole notebook often runs in a batch job, where nobody could be asked.
		most += search.MostCheckRuns + search.MostRuns
	case search.Of(a.view).Check() == nil:
		least, most = least+1, most+search.MostCheckRuns
	case least > 0:
		most = max(most, search.MostCheckRuns)
	}
	if a.view.Traits.RunsProgram && len(plan) > 0 {
		most += a.entries.MostProposedRuns(a.view)
	}
	if a.replays() && len(plan) > 0 && subject.MayHavePatch(a.view.Baseline, a.view.Place) {
		most += search.MostPatchRuns
	}
	if limit := a.MaxRuns - a.started; a.MaxRuns > 0 {
		return min(least, limit), min(most, limit)
	}
	return least, most
}
