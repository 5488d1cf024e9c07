package phases

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/standalone"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/blocks"
)

// A Starter says what a new lab measures.
type Starter struct {
	// From is an hdf5-iotest INI file to take as the baseline.
	From string
	// Command is the user's own program, which starts in the working directory.
	Command []string
	// Stdin is the file that Command reads as its standard input, if any.
	Stdin string
	// Trace is the directory of a trace, to be replayed in place of a program.
	Trace string
	// Ranks of 0 means 2 for the benchmark, and no launcher for a program.
	Ranks int64
}

// Init writes those of a lab's two files that are missing, and returns their paths.
func Init(dir string, starter Starter) (written []string, err error) {
	iniText, err := starter.ini(dir)
	if err != nil {
		return nil, err
	}
	asked, _ := config.ParseLab(blocks.ININame, iniText) // it is the tool's own text
	baseline := asked.Baseline.First()
	if existing, err := usertext.Read(filepath.Join(dir, blocks.ININame), config.MaxFileBytes); err == nil {
		lab, _ := config.ParseLab(blocks.ININame, existing) // its faults are reported when it is opened
		baseline = lab.Baseline.First()
		if existing != iniText && !starter.agreesWith(baseline, asked.Baseline.First()) {
			return nil, usertext.Errorf("%s exists with other settings, and hdf5lab never changes it; "+
				"edit it, or name a new directory with -C", filepath.Join(dir, blocks.ININame))
		}
		if err := starter.checkDirectory(dir, baseline); err != nil {
			return nil, err
		}
	}
	markdown := subject.Of(baseline).Traits(baseline).Notebook
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for _, file := range [][2]string{{blocks.ININame, iniText}, {blocks.NotebookName, markdown}} {
		path := filepath.Join(dir, file[0])
		if err := writeNew(path, file[1]); err == nil {
			written = append(written, path)
		} else if !errors.Is(err, os.ErrExist) {
			return written, err
		}
	}
	return written, nil
}

// agreesWith reports whether an existing lab's baseline c has the workload that the command line asks for, so that the
// same command line can be repeated in the lab that it made.
func (s Starter) agreesWith(c, asked config.Case) bool {
	sameRanks := s.Ranks == 0 || s.Ranks == c.Ranks()
	stdin := c.Program().Stdin()
	sameInput := s.Stdin == "" || stdin == "" || asked.Program().Stdin() == stdin
	sameCommand := s.Command == nil || slices.Equal(s.Command, c.Program().Argv()) && sameInput
	sameTrace := s.Trace == "" || asked.Trace == c.Trace
	return s.From == "" && sameRanks && sameCommand && sameTrace
}

// checkDirectory refuses a typed command that an existing lab would start elsewhere, where it would change other files.
func (s Starter) checkDirectory(labDir string, c config.Case) error {
	programDir := runner.InLab(labDir, c.Directory)
	here, _ := os.Stat(".")
	there, _ := os.Stat(programDir) // a missing directory is no match
	if s.Command == nil || os.SameFile(here, there) {
		return nil
	}
	return usertext.Errorf("%s starts this command in %s, not here; leave the command out to run it there, "+
		"or name a new lab with -C", filepath.Join(labDir, blocks.ININame), programDir)
}

func (s Starter) programINI(dir string) (string, error) {
	workDir, err := os.Getwd()
	lab, labErr := filepath.Abs(dir)
	if err = errors.Join(err, labErr); err != nil {
		return "", err
	}
	stdin := s.Stdin
	if inside, err := filepath.Rel(workDir, stdin); err == nil && filepath.IsLocal(inside) {
		stdin = inside
	}
	// If the lab is inside the program's directory, the path is made relative, so that both can be moved together.
	if inside, err := filepath.Rel(workDir, lab); err == nil && filepath.IsLocal(inside) {
		workDir, _ = filepath.Rel(lab, workDir) // both are absolute
	}
	return config.StarterFor(s.Command, stdin, s.Ranks, workDir)
}

func (s Starter) traceINI(dir string) (string, error) {
	if s.Command != nil || s.From != "" || s.Ranks != 0 {
		return "", usertext.Errorf("--trace gives the workload and its ranks; leave out the command, --from and -n")
	}
	c, err := standalone.CaseOf(s.Trace)
	lab, labErr := filepath.Abs(dir)
	if err != nil || labErr != nil {
		return "", cmp.Or(err, labErr)
	}
	// Paths in or beside the lab are made relative, so that they can be moved together with it.
	for _, key := range []string{"trace", "scratch"} {
		if near, err := filepath.Rel(lab, c.Text(key)); err == nil && !strings.HasPrefix(near, "../..") {
			c, _ = c.With(key, near) // any path will do
		}
	}
	return config.StarterOfTrace(c), nil
}

func (s Starter) ini(dir string) (string, error) {
	if s.Trace != "" {
		return s.traceINI(dir)
	}
	if s.Command != nil && s.From != "" {
		return "", usertext.Errorf("--from and a command both give the workload; keep one")
	}
	if s.Command != nil {
		return s.programINI(dir)
	}
	if s.From == "" {
		_, err := config.Default().With("process-columns", fmt.Sprint(cmp.Or(s.Ranks, 2)))
		return config.Starter(cmp.Or(s.Ranks, 2)), usertext.Join(err)
	}
	if s.Ranks != 0 {
		return "", usertext.Errorf("-n and --from both set the ranks; change the grid in lab.ini afterwards instead")
	}
	text, err := usertext.Read(s.From, config.MaxFileBytes)
	if err != nil {
		return "", usertext.Join(err)
	}
	section, err := config.ParseIotest(s.From, text)
	if err != nil {
		return "", err
	}
	workDir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return config.StarterFrom(section, workDir)
}

func writeNew(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
