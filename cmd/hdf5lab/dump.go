package main

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/dump"
)

func (a *app) dumpCommand() *cobra.Command {
	var format, ranks, from, to string
	command := &cobra.Command{
		Use: "dump TRACE", Short: "Print the calls of a trace as text, as a timeline or as a profile",
		Example: "  hdf5lab dump trace | grep H5Dwrite\n" +
			"  hdf5lab dump trace --format perfetto --ranks 0-3 --from 10s --to 12s > timeline.json\n" +
			"  hdf5lab dump trace --format pprof > profile.pb.gz",
		Args: cobra.ExactArgs(1),
	}
	command.RunE = func(_ *cobra.Command, args []string) error {
		chosen, formatErr := dumpFormat(format)
		window, windowErr := parseWindow(ranks, from, to)
		t, err := trace.Open(args[0])
		if err := usertext.Join(formatErr, windowErr, err); err != nil {
			return err
		}
		if len(t.Processes) > 0 && len(window.ProcessesOf(t)) == 0 {
			return usertext.Errorf("--ranks %s: the trace has none of these; its ranks are from %d to %d", ranks,
				t.Processes[0].Rank, t.Processes[len(t.Processes)-1].Rank)
		}
		return chosen.Write(a.out.stdout, t, window)
	}
	command.Flags().StringVar(&format, "format", dump.Formats[0].Name, "text, perfetto or pprof")
	command.Flags().StringVar(&ranks, "ranks", "", "keep only these `ranks`, such as 0,4-7")
	command.Flags().StringVar(&from, "from", "",
		"keep only the calls that end from this `time` of the run on, such as 10s")
	command.Flags().StringVar(&to, "to", "", "keep only the calls that end before this `time`")
	return command
}

func dumpFormat(name string) (dump.Format, error) {
	i := slices.IndexFunc(dump.Formats, func(f dump.Format) bool { return strings.EqualFold(f.Name, name) })
	switch {
	case i < 0:
		return dump.Format{}, usertext.Errorf("--format %s: give text, perfetto or pprof", name)
	case dump.Formats[i].IsBinary && term.IsTerminal(int(os.Stdout.Fd())):
		return dump.Format{}, usertext.Errorf("--format %s is no text; add > profile.pb.gz", name)
	}
	return dump.Formats[i], nil
}

var rankRange = regexp.MustCompile(`^\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?$`)

func parseWindow(ranks, from, to string) (f trace.Window, err error) {
	for part := range strings.FieldsFuncSeq(ranks, func(r rune) bool { return r == ',' }) {
		match := append(rankRange.FindStringSubmatch(part), "", "", "")
		first, bad := strconv.Atoi(match[1])
		last, _ := strconv.Atoi(cmp.Or(match[2], match[1])) // at most 9 digits, so it cannot overflow
		if bad != nil || last < first {
			return f, usertext.Errorf("--ranks cannot have %s; give numbers and ranges, such as 0,4-7", usertext.Quote(part))
		}
		f.Ranks = append(f.Ranks, [2]int{first, last})
	}
	var errFrom, errTo error
	f.From, errFrom = parseMoment("--from", from)
	f.To, errTo = parseMoment("--to", to)
	if err = usertext.Join(errFrom, errTo); err == nil && to != "" && f.To <= f.From {
		return f, usertext.Errorf("--to %s is not after --from %s", to, cmp.Or(from, "0"))
	}
	return f, err
}

// parseMoment takes a bare number as seconds.
func parseMoment(flag, text string) (time.Duration, error) {
	if seconds, err := strconv.ParseFloat(cmp.Or(text, "0"), 64); err == nil && seconds >= 0 && seconds < 1e9 {
		return units.Duration(seconds), nil
	}
	if moment, ok := units.ParseDuration(text); ok && moment >= 0 {
		return moment, nil
	}
	return 0, usertext.Errorf("%s cannot be %s; give a time since the start of the run, such as 10s or 250ms", flag,
		usertext.Quote(text))
}
