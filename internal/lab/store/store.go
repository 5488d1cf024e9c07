package store

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
)

// DirName is the directory of a lab that holds its runs.
const DirName = "runs"

const startFile, endFile = "start.json", "end.json"

// A Store is the runs of one lab, oldest first.
type Store struct {
	Lab  string
	Runs []*Run
	// Damaged says, for each run that could not be loaded, why.
	Damaged []string
	// last is the highest number in use, damaged runs included.
	last int
}

// NextNumber is the number of the next run to begin.
func (s *Store) NextNumber() int { return s.last + 1 }

var runName = regexp.MustCompile(`^(\d{1,9})-[a-z0-9-]*$`)

// HoldsOnlyRuns is false where the user keeps files of their own in the directory of the runs.
func (s *Store) HoldsOnlyRuns() bool {
	entries, _ := os.ReadDir(filepath.Join(s.Lab, DirName)) // one that cannot be read shows nothing of theirs
	return !slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return !runName.MatchString(e.Name()) && !strings.HasPrefix(e.Name(), ".")
	})
}

// Load reads a lab's runs. It skips a damaged run, and refuses a lab that holds a newer format.
func Load(lab string) (*Store, error) {
	s := &Store{Lab: lab}
	entries, err := os.ReadDir(filepath.Join(lab, DirName))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	cases := map[string]config.Case{}
	for _, entry := range entries {
		name := runName.FindStringSubmatch(entry.Name())
		if name == nil || !entry.IsDir() {
			continue
		}
		run := &Run{Dir: filepath.Join(lab, DirName, entry.Name())}
		run.Number, _ = strconv.Atoi(name[1])
		s.last = max(s.last, run.Number)
		switch err := run.load(cases); {
		case run.Format > Format:
			return nil, usertext.Errorf("%s is in format %d, and this hdf5lab reads up to %d; upgrade hdf5lab. Nothing was "+
				"changed", run.Dir, run.Format, Format)
		case errors.Is(err, os.ErrPermission):
			s.Damaged = append(s.Damaged, fmt.Sprintf("run %s was skipped, since you may not read it: it has not ended, "+
				"or its program or data are private. Ask its owner", entry.Name()))
		case err != nil:
			s.Damaged = append(s.Damaged, fmt.Sprintf("run %s is damaged and was skipped: %v", entry.Name(), err))
		default:
			s.Runs = append(s.Runs, run)
		}
	}
	slices.SortStableFunc(s.Runs, func(a, b *Run) int { return a.Number - b.Number })
	convertFormat1(s.Runs)
	return s, nil
}

// load parses each distinct text of settings once; a lab has many runs of few cases.
func (r *Run) load(cases map[string]config.Case) error {
	stored := struct {
		*Start
		Settings json.RawMessage `json:"settings"`
	}{Start: &r.Start}
	if err := r.readJSON(startFile, &stored); err != nil {
		return err
	}
	if r.Format < 1 || r.Kind == "" {
		return errors.New(startFile + " names no format or kind")
	}
	r.ID = filepath.Base(r.Dir)
	var known bool
	if r.Case, known = cases[string(stored.Settings)]; !known {
		var settings map[string]string
		err := json.Unmarshal(stored.Settings, &settings)
		if err == nil {
			r.Case, err = config.Default().WithAll(settings)
		}
		if err != nil {
			return err
		}
		cases[string(stored.Settings)] = r.Case
	}
	err := r.readJSON(endFile, &r.End)
	if errors.Is(err, os.ErrNotExist) {
		r.End = End{Status: Interrupted, Message: "it has not ended: it is still running, or hdf5lab was killed"}
		return nil
	}
	if err == nil && !slices.Contains([]Status{OK, Failed, Timeout, Interrupted}, r.Status) {
		return fmt.Errorf("%s has the unknown status %q", endFile, r.Status)
	}
	return err
}

func (r *Run) readJSON(name string, into any) error {
	data, err := r.Read(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Begin makes a run's directory with start.json and the given files. It appears whole or not at all.
// The caller must hold the lab's lock.
func (s *Store) Begin(start Start, c config.Case, files map[string]string) (*Run, error) {
	const longestName = 40
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(start.Block), "-"), "-")
	start.Format, start.Settings = Format, c.Settings()
	start.ID = fmt.Sprintf("%06d-%s", s.NextNumber(), name[:min(len(name), longestName)])
	run := &Run{Start: start, End: End{Status: Interrupted}, Case: c, Number: s.NextNumber(),
		Dir: filepath.Join(s.Lab, DirName, start.ID)}

	s.KeepOutOfGit()
	staging := filepath.Join(s.Lab, DirName, ".starting")
	err := errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o777))
	if err == nil && (c.Command != "" || c.Trace != "") {
		err = seal(staging)
	}
	for name, text := range files {
		err = errors.Join(err, renameio.WriteFile(filepath.Join(staging, name), []byte(text), 0o666,
			renameio.WithTempDir(staging)))
	}
	if err == nil {
		err = writeJSON(filepath.Join(staging, startFile), start)
	}
	if err == nil {
		err = os.Rename(staging, run.Dir)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot record a run in the lab: %w", err), os.RemoveAll(staging))
	}
	s.last = run.Number
	s.Runs = append(s.Runs, run)
	return run, nil
}

// Keep copies a file into a run that has not ended, under its base name. It packs a large report of the ranks, which
// repeats itself from rank to rank.
func (r *Run) Keep(from string) error {
	const large = 1 << 20
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	packs := err == nil && info.Size() > large && strings.HasPrefix(filepath.Ext(from), ".json")
	name := filepath.Base(from)
	if packs {
		name += packed
	}
	target, err := os.Create(filepath.Join(r.Dir, name))
	if err != nil {
		return err
	}
	if packs {
		packer := gzip.NewWriter(target)
		_, err = io.Copy(packer, source)
		err = errors.Join(err, packer.Close())
	} else {
		_, err = io.Copy(target, source)
	}
	return errors.Join(err, target.Sync(), target.Close())
}

// KeepJSON adds a file to a run that has not ended.
func (r *Run) KeepJSON(name string, value any) error {
	return writeJSON(filepath.Join(r.Dir, name), value)
}

// Finish writes end.json. The run's other files must be on storage by then.
func (r *Run) Finish(end End) error {
	if err := writeJSON(filepath.Join(r.Dir, endFile), end); err != nil {
		return fmt.Errorf("cannot record the end of run %s: %w", r.ID, err)
	}
	r.End = end
	return nil
}

func writeJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(data, '\n'), 0o666, renameio.WithTempDir(filepath.Dir(path)))
}
