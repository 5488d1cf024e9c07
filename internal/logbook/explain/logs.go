package explain

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/tools/darshan"
)

// LogsFormat is the format of a directory with Darshan logs anywhere below it.
const LogsFormat = "darshan-directory"

// UsualRanksPerNode is assumed unless the user says otherwise.
const UsualRanksPerNode = 64

// A jobCost is what a ranking keeps of one log, in node-hours. hours are those of each of the findings.
type jobCost struct {
	executable, log string
	all, io         float64
	findings        []diagnose.Finding
	hours           []float64
}

// A ruleCost is what one rule finds in all jobs of an executable, and in the worst.
type ruleCost struct {
	hours, worstHours float64
	finding           diagnose.Finding
	log               string
}

type executableCost struct {
	model.RankedExecutable
	byRule map[string]*ruleCost
}

// A logTally takes logs from several goroutines. Its memory grows with the executables, and not with the logs.
type logTally struct {
	sync.Mutex
	model.Ranking
	byName     map[string]*executableCost
	incomplete int
}

func explainLogs(s Source, d *model.Diagnosis) error {
	const mostAtOnce = 4 // a large log takes much memory
	tally := &logTally{byName: map[string]*executableCost{}}
	tally.RanksPerNode, tally.Unread = cmp.Or(s.RanksPerNode, UsualRanksPerNode), []string{}
	var readers errgroup.Group
	readers.SetLimit(min(runtime.NumCPU(), mostAtOnce))
	root := s.Files[0]
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error { // it goes on past errors
		if err != nil {
			tally.addUnread(name, err)
		} else if !entry.IsDir() {
			readers.Go(func() error { tally.read(root, name); return nil })
		}
		return nil
	})
	_ = readers.Wait() // none fails
	switch {
	case tally.Logs == 0 && tally.UnreadLogs > 0:
		return fmt.Errorf("none of its Darshan logs can be read, such as %s", tally.Unread[0])
	case tally.Logs == 0:
		return errors.New("this directory is no trace, and has no Darshan log and no text of recorder2text")
	}
	for _, name := range slices.Sorted(maps.Keys(tally.byName)) {
		tally.Executables = append(tally.Executables, tally.byName[name].ranked())
	}
	slices.SortStableFunc(tally.Executables, func(a, b model.RankedExecutable) int {
		return cmp.Or(cmp.Compare(b.SavedNodeHours, a.SavedNodeHours), cmp.Compare(b.IONodeHours, a.IONodeHours))
	})
	showRanking(&tally.Ranking, tally.incomplete, d)
	return nil
}

// read passes over a file that is no log, and is not named like one.
func (t *logTally) read(root, name string) {
	path := filepath.Join(root, name)
	if !strings.Contains(strings.ToLower(filepath.Base(name)), ".darshan") && !startsLikeLog(path) {
		return
	}
	log, err := evidence.ReadDarshan(usertext.Open, path)
	if err == nil && strings.HasSuffix(name, "_partial") {
		err = errors.New("its job has not finished writing it")
	}
	if err != nil {
		t.addUnread(name, err)
		return
	}
	p := profile.FromDarshan(log)
	toHours := float64((p.Ranks+t.RanksPerNode-1)/t.RanksPerNode) / 3600
	job := jobCost{executable: executableOf(log.Command), log: name, all: p.RunS * toHours, io: p.IOSeconds * toHours}
	left := job.io
	// Findings that overlap are left out, and together the others can save no more than all I/O.
	job.findings = diagnose.Leading(diagnose.Findings(p))
	for _, f := range job.findings {
		job.hours = append(job.hours, min(left, f.CostS*toHours))
		left -= job.hours[len(job.hours)-1]
	}
	t.add(job, len(log.Incomplete) > 0)
}

func startsLikeLog(path string) bool {
	file, err := usertext.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 16)) // one that cannot be read is not known to be a log
	return darshan.IsLog(start)
}

var (
	interpreterName = regexp.MustCompile(`^(python|pypy|julia|Rscript)[\d.]*$`)
	scriptName      = regexp.MustCompile(`\.(py|jl|R)$`)
)

// executableOf adds the script to the name of an interpreter, since every Python job would be one program otherwise.
func executableOf(command string) string {
	words := strings.Fields(command)
	if len(words) == 0 {
		return "(unknown)"
	}
	interpreter := interpreterName.FindStringSubmatch(filepath.Base(words[0]))
	if interpreter == nil {
		return filepath.Base(words[0])
	}
	if i := slices.IndexFunc(words, scriptName.MatchString); i > 0 {
		return interpreter[1] + " " + filepath.Base(words[i])
	}
	return strings.Join(append(interpreter[1:], words[1:min(3, len(words))]...), " ")
}

func (t *logTally) addUnread(name string, err error) {
	const mostNamed = 100
	t.Lock()
	defer t.Unlock()
	if failure, ofPath := errors.AsType[*fs.PathError](err); ofPath {
		err = failure.Err
	}
	t.UnreadLogs, t.Unread = t.UnreadLogs+1, append(t.Unread, name+": "+err.Error())
	slices.Sort(t.Unread)
	t.Unread = t.Unread[:min(len(t.Unread), mostNamed)]
}

func (t *logTally) add(job jobCost, isIncomplete bool) {
	t.Lock()
	defer t.Unlock()
	if t.Logs++; isIncomplete {
		t.incomplete++
	}
	sum := cmp.Or(t.byName[job.executable], &executableCost{byRule: map[string]*ruleCost{}})
	t.byName[job.executable], sum.Name = sum, job.executable
	sum.Jobs, sum.NodeHours, sum.IONodeHours = sum.Jobs+1, sum.NodeHours+job.all, sum.IONodeHours+job.io
	for i, f := range job.findings {
		rule := cmp.Or(sum.byRule[f.Rule], &ruleCost{worstHours: -1})
		sum.byRule[f.Rule], rule.hours, sum.SavedNodeHours = rule, rule.hours+job.hours[i], sum.SavedNodeHours+job.hours[i]
		if cmp.Or(cmp.Compare(job.hours[i], rule.worstHours), cmp.Compare(rule.log, job.log)) > 0 {
			rule.worstHours, rule.finding, rule.log = job.hours[i], f, job.log
		}
	}
}

func (e *executableCost) ranked() model.RankedExecutable {
	if len(e.byRule) > 0 {
		top := slices.MaxFunc(slices.Collect(maps.Values(e.byRule)), func(a, b *ruleCost) int {
			return cmp.Or(cmp.Compare(a.hours, b.hours), cmp.Compare(b.finding.Rule, a.finding.Rule))
		})
		e.Rule, e.Finding, e.Log = top.finding.Rule, top.finding.Title, top.log
		e.Evidence, e.Advice = top.finding.Evidence, top.finding.Advice
	}
	return e.RankedExecutable
}
