// Package config holds the settings table, and turns INI text into validated cases.
// It starts nothing and measures nothing.
package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// LibraryDefault is the value of a size that is left to HDF5.
const LibraryDefault = -1

// A Case has one value for every setting. Sizes are in bytes. Make one with Default and With.
type Case struct {
	Steps, Arrays, Rows, Columns int64
	ProcessRows, ProcessColumns  int64
	Scaling                      string
	Delay                        time.Duration
	ReadPattern                  string
	ReadPadding, IdleRanks       int64
	FileType                     string
	Userblock                    int64
	// Command, if set, is the user's program in place of the benchmark. ProgramRanks is 0 without a launcher.
	Command, Directory string
	ProgramRanks       int64
	// Trace, if set, is replayed in place of the benchmark or a program.
	Trace       string
	HDF5Library string
	SearchOn    string
	ScreenTime  time.Duration
	Rules       bool
	// RanksPerNode of 0 spreads the ranks over the available nodes.
	RanksPerNode int64

	DatasetRank                            int64
	SlowestDimension, Layout, Chunk        string
	ChunkCache                             int64
	FillValues                             bool
	AllocationTime                         string
	Gzip                                   int64
	Szip, Compression, GzipLibrary         string
	MPIIO, CollectiveMetadataRead          string
	CollectiveMetadataWrite                bool
	AlignmentIncrement, AlignmentThreshold int64
	MetaBlockSize, MetadataCache           int64
	SieveBuffer, ConversionBuffer          int64
	FileSpace                              string
	PageSize, PageBuffer                   int64
	LibverLow, LibverHigh, SingleProcess   string
	Split, Subfiling, Async                bool
	FileGroups, StripeCount, StripeSize    int64

	Repeats, MaxRanks, Seed int64
	Timeout                 time.Duration
	Sync, ColdRead, Verify  bool
	Scratch, Launcher       string
	HDF5File, CSVFile       string
	OneCase                 int64
	Restart                 bool
	version                 int64

	Build, Prepare, Cleanup, Check, Compare string
	Goal, GoalOn, Effort                    string
	Budget                                  budget

	// These are what a batch job asks for. Nodes of 0 means as many as the baseline needs.
	Account, Partition, Sbatch string
	Nodes                      int64
	Time                       time.Duration

	// named holds the canonical text of every setting that was given a value. Open-ended settings, such as
	// hint.NAME, are stored only here. Copies of a case share the map, so it is never changed in place.
	named map[string]string
}

var defaults = func() Case {
	var c Case
	for _, s := range table {
		if s.prefix() == "" {
			if err := s.value.parse(&c, s.Default); err != nil {
				panic(fmt.Sprintf("default of %s: %v", s.Key, err))
			}
		}
	}
	return c
}()

// Default returns the case in which no setting is named.
func Default() Case { return defaults }

// With returns the case with one setting changed. The error gives the value and the remedy.
func (c Case) With(key, text string) (Case, error) {
	c.named = maps.Clone(c.named)
	err := c.set(key, text)
	return c, err
}

// WithAll returns the case with several settings changed.
func (c Case) WithAll(settings map[string]string) (Case, error) {
	c.named = maps.Clone(c.named)
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		errs = append(errs, c.set(key, settings[key]))
	}
	return c, errors.Join(errs...)
}

// Like returns the case with the given settings copied from another case, including whether each is named.
func (c Case) Like(other Case, keys ...string) Case {
	c.named = maps.Clone(c.named)
	for _, key := range keys {
		_ = c.set(key, other.Text(key)) // canonical text always parses
		if !other.Names(key) {
			delete(c.named, key)
		}
	}
	return c
}

func (c *Case) set(key, text string) error {
	s, key, err := lookup(key)
	if err != nil {
		return err
	}
	if c.named == nil {
		c.named = map[string]string{}
	}
	canonical, err := s.assign(c, key, strings.TrimSpace(text))
	switch {
	case err != nil:
		return err
	case canonical == "" && s.prefix() != "", canonical == asIs && s.Role == Knob:
		delete(c.named, key)
	default:
		c.named[key] = canonical
	}
	return nil
}

// scope says whether the case runs a program or the benchmark. The settings of that scope apply to it, as do those for
// any workload.
func (c *Case) scope() scope {
	if c.Command != "" || c.Trace != "" {
		return programOnly
	}
	return benchmarkOnly
}

// Names reports whether the setting was given a value, even its default.
func (c Case) Names(key string) bool {
	_, named := c.named[key]
	return named
}

// Text returns a setting's canonical value: lower case, sizes in plain bytes.
// For a program, a knob that is not named is as-is: it stays as the program has it.
func (c Case) Text(key string) string { return c.text(key) }

// text takes a pointer so that a loop over the keys copies the case only once.
func (c *Case) text(key string) string {
	switch s := byKey[key]; {
	case s == nil || s.prefix() != "":
		return c.named[key]
	case c.isAsIs(s):
		return asIs
	default:
		return s.value.format(c)
	}
}

// Family returns the open-ended settings under a prefix such as "hint.", keyed by the rest of their name.
func (c Case) Family(prefix string) map[string]string {
	family := map[string]string{}
	for key, text := range c.named {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			family[name] = text
		}
	}
	return family
}

// Keys returns the keys of all settings of the case, in the order of the table.
func (c Case) Keys() []string {
	keys := make([]string, 0, len(table))
	for _, s := range table {
		if prefix := s.prefix(); prefix == "" {
			keys = append(keys, s.Key)
		} else {
			for _, name := range slices.Sorted(maps.Keys(c.Family(prefix))) {
				keys = append(keys, prefix+name)
			}
		}
	}
	return keys
}

// Settings returns every setting as canonical text. Default().WithAll reverses it.
func (c Case) Settings() map[string]string {
	settings := map[string]string{}
	for _, key := range c.Keys() {
		settings[key] = c.text(key)
	}
	return settings
}

// Idle says why a setting can have no effect on this case, or returns "".
func (c Case) Idle(key string) string {
	switch s := rowOf(key); {
	case c.scope() == programOnly:
		return when(s.scope == benchmarkOnly, "it applies to the benchmark, not to a program")
	case s.scope == programOnly:
		return "it applies to a program, and command is not set"
	case s.idle != nil:
		return s.idle(c)
	}
	return ""
}

// Identity is equal for two cases exactly when they measure the same thing. It leaves out defaults,
// so that stored runs still match their cases after a setting is added to the table.
func (c Case) Identity() string {
	var identity strings.Builder
	for _, key := range c.Differences(defaults) {
		if c.Idle(key) == "" {
			fmt.Fprintf(&identity, "%s=%q ", key, c.Text(key))
		}
	}
	return identity.String()
}

// Differences returns the keys in which two cases differ, in table order.
// It leaves out the settings that do not change what a run measures.
func (c Case) Differences(other Case) []string {
	own, theirs := c.openKeys(), other.openKeys()
	keys := []string{}
	for i := range table {
		s := &table[i]
		switch {
		case s.bookkeeping:
		case s.value.member != nil:
			for _, key := range own {
				if rowOf(key) == s && c.named[key] != other.named[key] {
					keys = append(keys, key)
				}
			}
		case !s.value.equal(&c, &other) && c.text(s.Key) != other.text(s.Key), c.isAsIs(s) != other.isAsIs(s):
			keys = append(keys, s.Key)
		}
	}
	for _, key := range theirs {
		if !c.Names(key) && !rowOf(key).bookkeeping {
			keys = append(keys, key)
		}
	}
	return keys
}

// openKeys returns the keys that the case names in the open-ended families, sorted.
func (c *Case) openKeys() (keys []string) {
	for key := range c.named {
		if strings.Contains(key, ".") {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// isAsIs reports a knob that is left as a program has it.
func (c *Case) isAsIs(s *Setting) bool {
	return s.Role == Knob && c.scope() == programOnly && !c.Names(s.Key)
}

// Over returns the canonical settings that turn another case into this one.
func (c Case) Over(other Case) map[string]string {
	settings := map[string]string{}
	for _, key := range c.Differences(other) {
		if c.Text(key) != asIs || other.Names(key) {
			settings[key] = c.Text(key)
		}
	}
	return settings
}

// Change formats the settings that differ from another case as the arguments of hdf5lab try.
func (c Case) Change(other Case) string {
	var words []string
	for _, key := range c.Differences(other) {
		words = append(words, key+"="+c.Readable(key))
	}
	return strings.Join(words, " ")
}

// Assignment returns the INI line that gives a setting its value in this case, with readable units.
func (c Case) Assignment(key string) string {
	return key + " = " + c.Readable(key)
}

// Readable returns a setting's value as a person would type it.
func (c Case) Readable(key string) string {
	return rowOf(key).readable(key, c.Text(key))
}

// INI returns a file that holds this case alone.
func (c Case) INI() string {
	lines := []string{"[DEFAULT]"}
	for _, key := range c.Keys() {
		s, text := rowOf(key), c.Text(key)
		changed := text != defaults.Text(key) && text != asIs
		describesBenchmark := c.scope() == benchmarkOnly && s.Role == Workload && s.scope != programOnly
		if changed || describesBenchmark {
			lines = append(lines, c.Assignment(key))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
