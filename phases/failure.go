package phases

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hdf5lab/internal/record"
)

// failure is the run's message with the cause that its failed command gave.
func (r *run) failure() string {
	message := "run " + r.ID + ": " + r.Message
	failed := slices.IndexFunc(r.Exits, func(exit record.Exit) bool { return exit.Problem != "" && strings.HasPrefix(r.Message, exit.Name+" ") })
	if failed < 0 {
		return message
	}
	const lookAt = 64 << 10
	name := r.Exits[failed].Name
	stdout, stderr := r.Excerpt(name+".out", lookAt), r.Excerpt(name+".err", lookAt)
	if r.Status == record.Timeout {
		return strings.TrimSuffix(message+"; "+standings(stderr), "; ")
	}
	return strings.TrimSuffix(message+": "+cause(stdout, stderr), ": ")
}

// knownCauses are buried in the output of launchers and libraries. The first that matches is the likeliest root.
var knownCauses = []struct {
	pattern *regexp.Regexp
	words   string
}{
	{regexp.MustCompile(`No space left on device|Disk quota exceeded|Read-only file system`), "$0"},
	{regexp.MustCompile(`couldn't chdir to .*hdf5lab-scratch-`), "a node cannot see the scratch directory; set scratch to a file system that all nodes share"},
	{regexp.MustCompile(`process rank (\d+) with PID \d+ on node (\S+) exited on signal (.+\))`), "rank $1 on $2 was ended by signal $3"},
	{regexp.MustCompile(`srun: error: (\S+): tasks? (\S+): (Killed|Segmentation fault|Bus error|Out Of Memory)`), "rank $2 on $1 was ended: $3"},
	{regexp.MustCompile(`EXIT STRING: (.*\(signal \d+\))`), "a rank was ended: $1"},
}

// cause falls back on the first lines of complaint.
func cause(stdout, stderr string) string {
	const show, longest = 3, 300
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
				return fmt.Sprintf("%.*s", longest, strings.TrimSpace(line))
			}
		}
	}
	var lines []string
	for line := range strings.Lines(launcherNotice.ReplaceAllString(stderr, "")) {
		if line = strings.Trim(line, "-= \t\n"); line != "" && len(lines) < show {
			lines = appendNew(lines, fmt.Sprintf("%.*s", longest, line))
		}
	}
	return strings.Join(lines, " ")
}

// launcherNotice is what Open MPI says of any rank that exits with a failure.
var launcherNotice = regexp.MustCompile(`(?s)-{20,}\n(Primary job |\S+ detected that one or more|MPI_ABORT was invoked).*?-{20,}\n`)

var standing = regexp.MustCompile(`hdf5_iotest: rank (\d+) was ended (.+)`)

// standings says where the benchmark's ranks were when they were ended, the rarest place first, since the others wait for it.
func standings(stderr string) string {
	const show = 4
	var places []string
	ranks := map[string][]string{}
	for _, m := range standing.FindAllStringSubmatch(stderr, -1) {
		places, ranks[m[2]] = appendNew(places, m[2]), append(ranks[m[2]], m[1])
	}
	slices.SortStableFunc(places, func(a, b string) int { return len(ranks[a]) - len(ranks[b]) })
	places = places[:min(show, len(places))]
	for i, place := range places {
		there := ranks[place]
		slices.Sort(there)
		places[i] = fmt.Sprintf("rank%s %s%s stood %s", only(len(there) > 1, "s"), strings.Join(there[:min(show, len(there))], ", "), only(len(there) > show, " and more"), place)
	}
	return strings.Join(places, "; ")
}
