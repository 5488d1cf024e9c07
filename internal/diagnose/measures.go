package diagnose

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/profile"
)

// A measure explains a part of one line's time from its counters alone. It returns a sentence and the seconds that it
// accounts for, or "".
type measure func(p *profile.Profile, l *Line) (text string, seconds float64)

var measures = []measure{
	readsAgain, movesMore, recompresses, gzipRate, growsWithCount, takesTurns, waitsForRanks, manySmallRequests,
	manySmallCalls, inWrapper,
}

func readsAgain(_ *profile.Profile, l *Line) (string, float64) {
	if l.Work.AgainBytes == 0 {
		return "", 0
	}
	share := l.Work.AgainBytes / l.Work.Bytes
	return fmt.Sprintf("%s of what it reads was read before, with the same selection.", units.Percent(share)),
		share * l.Seconds
}

func movesMore(_ *profile.Profile, l *Line) (string, float64) {
	w := &l.Work
	moved, through := w.StorageBytes, "the file system"
	seconds := l.Seconds - l.SecondsOf(profile.Wrapper) - l.SecondsOf(profile.Metadata)
	if w.GzipBytes > moved {
		moved, through = w.GzipBytes, "gzip"
	}
	if w.Bytes == 0 || moved < 2*w.Bytes {
		return "", 0
	}
	return fmt.Sprintf("%s go through %s for the %s that it asks for.", units.Bytes(moved), through, units.Bytes(w.Bytes)),
		seconds * (1 - w.Bytes/moved)
}

func gzipSeconds(l *Line) float64 {
	return l.SecondsOf(profile.Compressing) + l.SecondsOf(profile.Decompressing)
}

func recompresses(_ *profile.Profile, l *Line) (string, float64) {
	if l.Work.EchoedBytes == 0 {
		return "", 0
	}
	return fmt.Sprintf("It compresses %s that were just decompressed, unchanged.", units.Bytes(l.Work.EchoedBytes)),
		gzipSeconds(l)
}

func gzipRate(p *profile.Profile, l *Line) (string, float64) {
	if l.Work.GzipBytes == 0 || gzipSeconds(l) == 0 {
		return "", 0
	}
	return "Its filters run at " + units.Rate(l.Work.GzipBytes/float64(p.Ranks)/gzipSeconds(l)) + ".", gzipSeconds(l)
}

func growsWithCount(_ *profile.Profile, l *Line) (string, float64) {
	if l.Main.Growth == 0 {
		return "", 0
	}
	return fmt.Sprintf("%s gets slower as its count grows: %s at 16 times the count.", l.Call,
		units.Factor(l.Main.Growth)), (l.Seconds - l.SecondsOf(profile.Wrapper)) * (1 - 1/l.Main.Growth)
}

// One lock guards HDF5, or h5py, so the threads' time in it adds up.
func takesTurns(_ *profile.Profile, l *Line) (string, float64) {
	if l.Main.Threads < 2 {
		return "", 0
	}
	return fmt.Sprintf("%d threads take turns, since only one can be in HDF5.", l.Main.Threads),
		(l.Seconds - l.SecondsOf(profile.Wrapper)) * (1 - 1/float64(l.Main.Threads))
}

// Waiting is not part of the line's time. So the seconds are capped at the least for which the sentence is shown.
func waitsForRanks(p *profile.Profile, l *Line) (string, float64) {
	waitingS := l.SecondsOf(profile.Waiting)
	if p.Ranks < 2 || l.Main.Threads > 1 {
		return "", 0
	}
	return fmt.Sprintf("It also waits %s for other ranks that are still computing.", units.Seconds(waitingS)),
		min(waitingS, leastOfLine*l.Seconds)
}

func manySmallRequests(_ *profile.Profile, l *Line) (string, float64) {
	w := &l.Work
	if w.Requests < loopCalls || w.Requests < 4*l.Calls || w.StorageBytes > smallSize*w.Requests {
		return "", 0
	}
	return fmt.Sprintf("Its calls become %s requests to the file system, of %s each.", units.Count(w.Requests),
		units.Bytes(w.StorageBytes/w.Requests)), l.Seconds - gzipSeconds(l) - l.SecondsOf(profile.Wrapper)
}

// A call that is this quick is mostly its fixed cost.
func manySmallCalls(p *profile.Profile, l *Line) (string, float64) {
	const quickS = 100e-6
	eachS := l.Seconds / (l.Calls / float64(p.Ranks))
	if l.Calls < loopCalls || eachS > quickS || l.Bytes > smallSize*l.Calls || l.Main.Growth > 0 {
		return "", 0
	}
	return fmt.Sprintf("Each call takes only %s, so their number is the cost.", units.Seconds(eachS)), l.Seconds
}

func inWrapper(p *profile.Profile, l *Line) (string, float64) {
	seconds := l.SecondsOf(profile.Wrapper)
	return fmt.Sprintf("At least %s is spent in %s and the packages that it uses, outside HDF5.", units.Seconds(seconds),
		p.Wrapper), seconds
}
