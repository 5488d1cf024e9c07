package phases

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/redact"
)

// Redact returns copies of a logbook and its evidence that are fit to share.
func (s Sharing) Redact(book *model.Logbook, runs []model.Evidence) (*model.Logbook, []model.Evidence) {
	return redact.New(s.known()).Page(book, runs)
}

// RedactDiagnoses returns a copy of Diagnose's logbook that is fit to share. Numbers replace the names of the files.
func RedactDiagnoses(book *model.Logbook) *model.Logbook {
	known := redact.Known{Names: []string{os.Getenv("USER")}}
	numbered := *book
	numbered.Blocks = slices.Clone(book.Blocks)
	for i := range numbered.Blocks {
		b, name := &numbered.Blocks[i], fmt.Sprint("File ", i+1)
		if b.Title == book.LeadFile {
			numbered.Detail = name + book.Detail[len(book.LeadFile):]
		}
		known.Texts = append(append(known.Texts, b.Title, b.Command), b.Datasets...)
		b.Name, b.Title = name, name
	}
	result, _ := redact.New(known).Page(&numbered, nil)
	result.Prose = book.Prose // a diagnosis has no notebook, only our title
	return result
}

// A textSet keeps each text once, however many runs and ranks have it.
type textSet map[string]bool

func (set textSet) add(texts ...string) {
	for _, text := range texts {
		set[text] = true
	}
}

func (set textSet) list() []string { return slices.Collect(maps.Keys(set)) }

func (s Sharing) known() redact.Known {
	here, _ := os.Hostname() // a host with no name has none to hide
	names, texts, public := textSet{here: true, os.Getenv("USER"): true}, textSet{s.store.Lab: true}, textSet{}
	texts.add(freeText(s.config.Baseline.First())...)
	texts.add(slices.Collect(maps.Values(s.config.Vars))...)
	for _, r := range s.runs {
		cluster, _, _ := strings.Cut(r.Site.Host, "/")
		names.add(r.Site.User, r.Site.Host, cluster, r.Environment["SLURM_JOB_NODELIST"], evidence.NodeNames(r.Site.Job))
		for _, kind := range r.Site.Job.Kinds {
			names.add(kind.Names)
			public.add(kind.CPU)
		}
		hosts, datasets := subject.Names(r)
		names.add(hosts...)
		texts.add(datasets...)
		texts.add(r.Lab, r.Environment["SLURM_JOB_ID"])
		texts.add(freeText(r.Case)...)
		texts.add(printedLines(r)...)
		if r.Kind == evidence.EnvironmentKind {
			products := blocks.ProductsOf(r)
			public.add(products.CPU, products.System, products.Compiler)
		}
		public.add(r.Mount.Type, r.Site.Library.MPI, r.Site.Library.HDF5)
	}
	return redact.Known{Names: names.list(), Texts: texts.list(), Public: public.list()}
}

// freeText returns the values of the settings that take any text. For an environment variable it also returns "NAME =
// value", so that even a very short value is redacted where it follows its name.
func freeText(c config.Case) []string {
	texts := []string{
		c.Command,
		usertext.ShellLine(c.Program().Argv()...),
		c.Program().Stdin(),
		c.Directory,
		c.Trace,
		c.HDF5Library,
		c.Scratch,
		c.Launcher,
		c.Build,
		c.Prepare,
		c.Cleanup,
		c.Check,
		c.Compare,
		c.Account,
		c.Partition,
		c.Sbatch,
		c.HDF5File,
		c.CSVFile,
	}
	for name, value := range c.Family("env.") {
		texts = append(texts, value)
		if !redact.IsOurs(name) {
			texts = append(texts, name+" = "+value)
		}
	}
	return texts
}

// printedLines returns the lines of a failed run's output, which a message on the page may quote.
func printedLines(r *evidence.Run) (lines []string) {
	const lookAt = 64 << 10
	if r.OK() {
		return nil // a successful run's output is only ever shown in quotes
	}
	for _, output := range chart.Outputs(r, lookAt) {
		lines = append(lines, strings.Split(output.Text, "\n")...)
	}
	return lines
}
