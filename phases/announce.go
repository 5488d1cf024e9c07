package phases

import (
	"errors"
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

// An announcer tells the user beforehand how often their program will start, and whether for real or in private. It
// then enforces that: a start that was not announced, or a real run after the first one, needs the user's consent.
type announcer struct {
	view    *experiment.View
	entries blocks.Entries
	RunOptions

	// started counts the starts so far, and allowed those that were announced or agreed to.
	started, allowed int
	// These flags are set once the number of starts has been announced, their duration has been shown, and the user has
	// agreed to repeated real runs.
	countShown, durationShown, repeatsAgreed bool
	// withheld is set once no further start of the program is allowed.
	withheld *withholding
}

// A withholding says why a command stopped starting the program before it had made all the planned starts.
type withholding struct {
	// why is what the user is told.
	why string
	// neededRuns is the --max-runs that would allow the remaining starts. It is 0 if those cannot be private.
	neededRuns int
}

func (w *withholding) asError() error { return errors.New("stopped. " + w.why) }

// admit returns the part of a plan that may run.
func (a *announcer) admit(plan []store.Trial) []store.Trial {
	if a.withheld == nil && len(plan) > 0 {
		if !a.countShown && a.view.Traits.RunsProgram {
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

// announce tells the user the number of starts, and allows that many. For tune it allows none if the plan searches or
// compares on the program instead of a replay: that takes many times as long, so it needs consent.
func (a *announcer) announce(plan []store.Trial) {
	a.countShown = true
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
	return a.fallsBack() && search.Of(a.view).Patching().HasEnded() ||
		a.usesReplay() && slices.ContainsFunc(plan, compares)
}

// fallsBack reports that the search has to run on the program, because it can use no replay.
func (a *announcer) fallsBack() bool {
	return a.entries.Searches() && search.Of(a.view).Recording.NoReplay != nil && a.view.BaselineSample().Measured()
}

// objection returns nil if the next start of the program is allowed. It may ask the user.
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
		a.noteDuration(least, most)
		return nil
	}
	need := strings.TrimSpace(fmt.Sprintf("%s Your program would have to run %s more, in private. %s", a.whyMore(),
		timesText(least, most), a.howLong(least, most)))
	if a.durationShown = true; !a.agrees(a.Yes || a.MaxRuns > 0, need) {
		return &withholding{fmt.Sprintf("%s To go on, add --max-runs %d.", need, most), most}
	}
	a.allowed = a.started + most
	return nil
}

// agrees reports whether the user consents to what is described: by a flag, in which case the description is printed,
// or else by their answer.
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

// whyNoReplay explains why the search cannot use a replay. It returns "" if there is no search or no such reason.
func (a *announcer) whyNoReplay() string {
	if why := search.Of(a.view).Recording.NoReplay; why != nil && a.entries.Searches() {
		return "The search falls back on the program itself, since " + wording.NoReplay(why) + "."
	}
	return ""
}

// realRepeats warns that the program has to run for real again, and names the files that it changes.
func (a *announcer) realRepeats(least, most int) string {
	const shown = 5
	files, changed := "files", experiment.StartsOf(a.view).Footprint().Changed
	if len(changed) > 0 {
		files = "files (" + strings.Join(changed[:min(shown, len(changed))], ", ") +
			strings.Repeat(" and more", min(1, len(changed)/(shown+1))) + ")"
	}
	return fmt.Sprintf("Your program can have no private run, since %s. It would have to run %s for real, also under "+
		"settings that are being tested: each run changes your %s again, repeats all else that it does, and is not undone.",
		wording.NoPrivateRun(experiment.StartsOf(a.view).NoPrivateRun()), timesText(least, most), files)
}

func (a *announcer) usesReplay() bool {
	return a.entries.Searches() && search.Of(a.view).Recording.Serves
}

func rangeText(least, most int, word func(starts int) string) string {
	return strings.Join(slices.Compact([]string{word(least), word(most)}), " to ")
}

func timesText(least, most int) string {
	if most == 1 {
		return "once"
	}
	return rangeText(least, most, func(starts int) string { return units.Count(float64(starts)) }) + " times"
}

// cost returns the announcement: how often the program will run, in which way, and for how long.
func (a *announcer) cost(least, most int) string {
	if most == 0 {
		return "No program of yours will run."
	}
	if experiment.StartsOf(a.view).NoPrivateRun() != nil {
		return a.realRepeats(least, most) + " That needs --yes."
	}
	sentences := []string{a.whyNoReplay(), "Your program will run " + timesText(least, most) + "."}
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
	if a.usesReplay() {
		sentences = append(sentences,
			"The search uses a replay, and the program checks the fix or the patch, if there is one.")
	}
	if long := a.howLong(least, most); long != "" {
		sentences, a.durationShown = append(sentences, long), true
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

// noteDuration tells the user how long the starts will take. It does so once, and only if they are many.
func (a *announcer) noteDuration(least, most int) {
	if text := a.howLong(least, most); !a.durationShown && text != "" && least > search.MostCheckRuns {
		a.durationShown = true
		a.Progress.Note(text)
	}
}

// howLong estimates the duration of the starts from the newest comparable run. Without such a run it returns "".
func (a *announcer) howLong(least, most int) string {
	r := a.view.Record.Runs.Where(func(r *evidence.Run) bool {
		return r.Observation != nil && r.Kind == a.view.Subject.Kind() && r.Site.Comparable(a.view.Site)
	}).Newest()
	if r == nil || most == 0 {
		return ""
	}
	return fmt.Sprintf("One run takes %s, so expect %s.", units.Seconds(r.ElapsedS()), durationText(least, most, r))
}

func durationText(least, most int, like *evidence.Run) string {
	return rangeText(least, most, func(starts int) string {
		return time.Duration(float64(starts) * like.ElapsedS() * float64(time.Second)).Round(time.Second).String()
	})
}

func countStarts(plan []store.Trial) (count int) {
	for _, t := range plan {
		if t.Costly {
			count++
		}
	}
	return count
}

// starts returns the least and the greatest number of starts of the program: those in the plan, and those that the
// plan's results can add.
func (a *announcer) starts(plan []store.Trial) (least, most int) {
	least = countStarts(plan)
	most = least
	switch {
	case !a.view.Traits.RunsProgram || len(plan) == 0 || !a.entries.Searches():
	case !a.usesReplay() && !search.Of(a.view).Patching().HasEnded():
		most += search.MostPatchRuns
	case !a.usesReplay():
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
	if a.usesReplay() && len(plan) > 0 && subject.MayHavePatch(a.view.Baseline, a.view.Place) {
		most += search.MostPatchRuns
	}
	if limit := a.MaxRuns - a.started; a.MaxRuns > 0 {
		return min(least, limit), min(most, limit)
	}
	return least, most
}
