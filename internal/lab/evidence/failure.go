package evidence

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/store"
)

// Failure names a run that went wrong, with the cause that its failed command gave.
func (r *Run) Failure() string { return "run " + r.ID + ": " + r.failureCause() }

func (r *Run) failureCause() string {
	name := r.FailedCommand()
	if name == "" {
		return r.Message
	}
	const lookAt = 64 << 10
	stdout, stderr := r.Excerpt(name+".out", lookAt), r.Excerpt(name+".err", lookAt)
	if r.Status == store.Timeout {
		return strings.TrimSuffix(r.Message+"; "+whereRanksStood(stderr+r.Excerpt(PlacesFile, 1<<20)), "; ")
	}
	// Its status is not that of the user's program, which has not run.
	if fault := replayerFault.FindStringSubmatch(stderr); fault != nil {
		return fault[1]
	}
	return strings.TrimSuffix(r.Message+": "+Cause(stdout, stderr), ": ")
}

var replayerFault = regexp.MustCompile(`(?m)^hdf5lab-replay: (.+)`)

// FailedCommand names the command whose failure was the run's, or returns "".
func (r *Run) FailedCommand() string {
	for _, command := range r.Commands {
		if exit, _ := r.Exit(command.Name); exit.Problem != "" && !command.Optional {
			return command.Name
		}
	}
	return ""
}

// knownCauses are buried in the output of launchers and libraries. The first that matches is the likeliest root.
var knownCauses = []struct {
	pattern *regexp.Regexp
	words   string
}{
	{regexp.MustCompile(`No space left on device|Disk quota exceeded|Read-only file system`), "$0"},
	{
		regexp.MustCompile(`Transport endpoint is not connected|Stale file handle|Cannot send after transport endpoint`),
		"the file system has lost a server ($0); the same command goes on once that is back",
	},
	{
		regexp.MustCompile(`unable to (?:un)?lock file, errno = (?:37|38|524)\b|file locking disabled on this file system`),
		"this file system has no locks; if nothing else uses the files, set env.HDF5_USE_FILE_LOCKING = FALSE",
	},
	{
		regexp.MustCompile(`couldn't chdir to .*hdf5lab-scratch-`),
		"a node cannot see the scratch directory; set scratch to a file system that all nodes share",
	},
	{
		regexp.MustCompile(`process rank (\d+) with PID \d+ on node (\S+) exited on signal (.+\))`),
		"rank $1 on $2 was ended by signal $3",
	},
	{
		regexp.MustCompile(`srun: error: (\S+): tasks? (\S+): (Killed|Segmentation fault|Bus error|Out Of Memory)`),
		"rank $2 on $1 was ended: $3",
	},
	{regexp.MustCompile(`EXIT STRING: (.*\(signal \d+\))`), "a rank was ended: $1"},
}

// launcherNotice is what Open MPI says of any rank that exits with a failure.
var launcherNotice = regexp.MustCompile(
	`(?s)-{20,}\n(Primary job |\S+ detected that one or more|MPI_ABORT was invoked).*?-{20,}\n`)

// Cause finds why a command failed in its output. It falls back on the first lines of complaint.
func Cause(stdout, stderr string) string {
	const shownLines, longestLine = 3, 300
	both := stderr + "\n" + stdout
	for _, known := range knownCauses {
		if match := known.pattern.FindStringSubmatchIndex(both); match != nil {
			return string(known.pattern.ExpandString(nil, known.words, both, match))
		}
	}
	// Python, unlike C, ends with its cause.
	if _, traceback, found := strings.Cut(stderr, "Traceback (most recent call last):\n"); found {
		for line := range strings.Lines(traceback) {
			if !strings.HasPrefix(line, " ") {
				return fmt.Sprintf("%.*s", longestLine, strings.TrimSpace(line))
			}
		}
	}
	var lines []string
	for line := range strings.Lines(launcherNotice.ReplaceAllString(stderr, "")) {
		if len(lines) < shownLines {
			lines = usertext.AppendNew(lines, fmt.Sprintf("%.*s", longestLine, strings.Trim(line, "-= \t\n")))
		}
	}
	return strings.Join(lines, " ")
}

// PlacesFile says where the processes of a program were when they were ended. The benchmark prints that itself.
const PlacesFile = "places.txt"

var rankEnded = regexp.MustCompile(`(?:hdf5_iotest|hdf5lab): rank (\d+) was ended (.+)`)

// whereRanksStood says where the ranks were when they were ended. The rarest place comes first, since the other ranks
// wait for those.
func whereRanksStood(stderr string) string {
	const shown = 4
	var places []string
	ranksAt := map[string][]string{}
	for _, match := range rankEnded.FindAllStringSubmatch(stderr, -1) {
		rank, place := match[1], match[2]
		places = usertext.AppendNew(places, place)
		ranksAt[place] = append(ranksAt[place], rank)
	}
	slices.SortStableFunc(places, func(a, b string) int { return len(ranksAt[a]) - len(ranksAt[b]) })
	var clauses []string
	for _, place := range places[:min(shown, len(places))] {
		ranks := ranksAt[place]
		slices.SortFunc(ranks, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
		ranks = slices.Compact(ranks)
		who := "rank " + ranks[0]
		if len(ranks) > shown {
			who = "ranks " + strings.Join(ranks[:shown], ", ") + " and more"
		} else if len(ranks) > 1 {
			who = "ranks " + strings.Join(ranks, ", ")
		}
		clauses = append(clauses, who+" stood "+place)
	}
	return strings.Join(clauses, "; ")
}
