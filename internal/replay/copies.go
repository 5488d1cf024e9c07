package replay

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/safety/compare"
)

// copies are the repacked inputs of one case. They lie in a directory that lasts for many runs, and that holds the
// copies of only one case at a time.
type copies struct {
	all []Repacking
	dir string
}

// The files beside the copies. durationFile has the time of the repacking, and exists only once all copies are
// complete. comparedFile caches the text for HeldBackFile.
const durationFile, comparedFile, digestEnding = "took", "compared", ".digest"

func copiesIn(lasting string, all []Repacking) copies {
	hash := sha256.New()
	for _, r := range all {
		fmt.Fprintln(hash, r.Command.Line(r.Input, ""))
	}
	return copies{all, filepath.Join(lasting, "copies", fmt.Sprintf("%.8x", hash.Sum(nil)))}
}

func (c copies) placeOf(i int) string {
	return filepath.Join(c.dir, fmt.Sprint(i, "-", filepath.Base(c.all[i].Input)))
}

// digestsOf names the files with the digests of an input and of its copy.
func (c copies) digestsOf(i int) [2]string {
	stem := filepath.Join(c.dir, fmt.Sprint(i))
	return [2]string{stem + ".input" + digestEnding, stem + ".copy" + digestEnding}
}

// places has the copy of each input.
func (c copies) places() map[string]string {
	places := map[string]string{}
	for i, r := range c.all {
		places[r.Input] = c.placeOf(i)
	}
	return places
}

// limits stop a tool that needs more than was foreseen. Without a known amount of memory, memoryBytes is 0.
type limits struct{ fileBytes, memoryBytes, seconds float64 }

// limitsFor leaves a tenth of the free space to others, and half of the memory. On tmpfs the copy takes memory too.
func limitsFor(dir string, programS float64) limits {
	const leastS, mostRuns = 60, 30
	free, _ := host.FreeBytes(dir)      // where that is unknown, nothing fits
	memory, _ := host.AvailableMemory() // 0 stands for an unknown amount
	l := limits{0.9 * free, memory / 2, max(leastS, mostRuns*programS)}
	if host.MountOf(dir).InMemory() && memory > 0 {
		l.fileBytes = min(l.fileBytes, memory/4)
	}
	return l
}

// makeRoom removes the copies of another case. It returns an error if this case's copies may not fit.
func (c copies) makeRoom() error {
	if len(c.all) == 0 || isRegular(filepath.Join(c.dir, durationFile)) {
		return nil
	}
	lasting, needed := filepath.Dir(filepath.Dir(c.dir)), 0.0
	os.RemoveAll(filepath.Dir(c.dir))
	for _, r := range c.all {
		needed += r.MostBytes
	}
	if room := limitsFor(filepath.Dir(lasting), 0).fileBytes; needed > room {
		return fmt.Errorf("%s was not repacked, since the copy may take up to %s, and %s has room for %s; "+
			"scratch can name another directory", c.all[0].Input, units.Bytes(needed), filepath.Dir(lasting), units.Bytes(room))
	}
	return nil
}

// giveUp is a command that ends the script, and leaves the reason with the run.
func giveUp(reason string) string {
	return fmt.Sprintf("{ printf '%%s\\n' %s | tee %s >&2; exit 1; }", usertext.ShellLine(reason), HeldBackFile)
}

// script makes the copies and the digests, unless they are there. It prints the nanoseconds that the copies took,
// and the bytes of the inputs and of the copies. library is the program's HDF5, which has to read them.
func (c copies) script(digest, library string, l limits) string {
	const fileBlock, memoryBlock = 512, 1024 // the units of ulimit
	ulimits := fmt.Sprintf("ulimit -c 0; ulimit -f %.0f", l.fileBytes/fileBlock)
	if l.memoryBytes > 0 {
		ulimits += fmt.Sprintf("; ulimit -v %.0f", l.memoryBytes/memoryBlock)
	}
	// A limit that is lower already cannot be raised, and stays.
	limited := func(line, input, work string) string {
		return fmt.Sprintf("  timeout --foreground %.0f sh -c %s >> tools.out 2>&1\n  case $? in\n  0) ;;\n  124) %s ;;\n"+
			"  *) %s ;;\n  esac\n", l.seconds, usertext.ShellLine("{ "+ulimits+"; } 2>/dev/null; "+line),
			giveUp(fmt.Sprintf("%s was not repacked, since %s took more than %s", input, work, units.Seconds(l.seconds))),
			giveUp(fmt.Sprintf("%s was not repacked, since %s failed, or needed half of the free memory", input, work)))
	}
	var inputs, places []string
	var repacking, digesting string
	for i, r := range c.all {
		inputs, places = append(inputs, r.Input), append(places, c.placeOf(i))
		// timeout ends only its own child, so each tool takes the place of a shell of its own.
		for _, argv := range r.Steps(r.Input, c.placeOf(i)) {
			repacking += limited("exec "+usertext.ShellLine(argv...), r.Input, r.Argv[0])
		}
		for side, file := range []string{r.Input, c.placeOf(i)} {
			digesting += limited(fmt.Sprintf(`cd %s && printf '%%s\0' %s > list && exec %s > %s`, usertext.ShellLine(c.dir),
				usertext.ShellLine(file), usertext.ShellLine(slices.Concat([]string{digest, "list"}, r.NotCompared())...),
				usertext.ShellLine(c.digestsOf(i)[side])), r.Input, "comparing the copy with it")
		}
	}
	return fmt.Sprintf(`export HDF5_USE_FILE_LOCKING=FALSE
dir=%[1]s
if [ ! -f "$dir/%[2]s" ]; then
  trap '[ -f "$dir/%[2]s" ] || { rm -rf "$dir"; cat tools.out >&2; }' EXIT
  mkdir -p "$dir" && ln -s %[3]s "$dir/library-1" || exit
  started=$(date +%%s%%N)
%[4]s  echo $(($(date +%%s%%N) - started)) > "$dir/taking" || exit
%[5]s  sync %[7]s && mv "$dir/taking" "$dir/%[2]s" || exit
fi
echo repacked $(cat "$dir/%[2]s") $(stat -Lc %%s -- %[6]s %[7]s)
`, usertext.ShellLine(c.dir), durationFile, usertext.ShellLine(library), repacking, digesting,
		usertext.ShellLine(inputs...), usertext.ShellLine(places...))
}

// CompareCopies follows a replay. If a repacked copy is not known to equal the input, it writes HeldBackFile.
func CompareCopies(scratch, lasting string, changes Changes) error {
	if len(changes.Inputs) == 0 {
		return nil
	}
	var expected Expected
	data, err := os.ReadFile(filepath.Join(scratch, ExpectedFile))
	if err = errors.Join(err, json.Unmarshal(data, &expected)); err != nil || len(expected.Repackings) == 0 {
		return err
	}
	c := copiesIn(lasting, expected.Repackings)
	reason, err := os.ReadFile(filepath.Join(c.dir, comparedFile))
	if err != nil {
		for i := 0; i < len(c.all) && reason == nil; i++ {
			if loss := c.compare(i, changes); loss != nil {
				reason = fmt.Appendf(nil, "the repacked copy of %s is not known to equal it: %v", c.all[i].Input, loss)
			}
		}
		_ = os.WriteFile(filepath.Join(c.dir, comparedFile), reason, 0o666) // without it, the next run compares again
	}
	if len(reason) == 0 {
		return nil
	}
	return os.WriteFile(filepath.Join(scratch, HeldBackFile), reason, 0o666)
}

func (c copies) compare(i int, changes Changes) error {
	input, inputErr := changes.examine(c.all[i].Input)
	copied, copyErr := changes.examine(c.placeOf(i))
	if err := errors.Join(inputErr, copyErr); err != nil {
		return err
	}
	if err := c.all[i].Compare(input, copied); err != nil {
		return err
	}
	var digests [2]compare.Digest
	for side, name := range c.digestsOf(i) {
		text, err := os.ReadFile(name)
		if digests[side] = compare.ParseDigest(string(text)); err != nil || digests[side].Objects() == 0 {
			return errors.Join(errors.New("the values could not be read"), err)
		}
	}
	if mismatch := digests[0].Compare(digests[1]); mismatch.Kind != compare.None {
		return errors.New(mismatch.String())
	}
	return nil
}
