package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hdf5lab/internal/testing/testbed"
)

// Each {PLACE} becomes a secret of its own.
const (
	programWithSecrets = `import h5py, numpy, os, sys
def {function}(file):
    data = file.create_group("{group}").create_dataset("{dataset} {word}", (40000,), "f8")
    data.attrs["{attribute}"] = "{value}" + os.environ.get("{variable}", "")
    for i in range(2000):
        data[i * 20 : i * 20 + 20] = i  # {comment}
with h5py.File("{file} {word}.h5", "w") as file:
    {function}(file)
print("{printed}", {number} if "{variable}" in os.environ else 1)
open("{notes}.csv", "w").write("{row}")
if "{failing}" in os.environ:
    sys.exit("login failed for {user} with the number {number}")
`
	iniWithSecrets = `[DEFAULT]
command = ` + testbed.Python + ` {script}.py --key={argument} {number}
repeats = 1
prepare = echo {prepare} {number}
cleanup = echo {cleanup} >&2
account = {account}
partition = {partition}
env.{token} = {tokenvalue}
env.{pin} = {number}
[{section}]
env.{variable} = {first}, {number}
[{idea}]
env.{failing} = {second}
[vars]
{var} = {varvalue}
`
	notebookWithSecrets = "# {title} {{{var}}}\n## Phase 1 of {heading}\n" +
		"The {note} is {number}. [{link}](https://{site}/)\n" +
		"![{picture}]({image}.png)\n```hdf5lab baseline\n```\n" +
		"```hdf5lab profile\n```\n```hdf5lab findings\n```\n" +
		"```hdf5lab sweep {section}\n```\n```hdf5lab sh {shell}\necho {echoed} ${var} {number}\n```\n" +
		"```hdf5lab hypothesis {idea}\n```\n"
)

func TestNoSecretReachesARedactedPage(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	const seed, mark = 20, "zzq"
	random := rand.New(rand.NewPCG(seed, 0))
	secrets := map[string]string{"{number}": fmt.Sprint(700001 + 2*random.IntN(40000))}
	fill := func(text string) string {
		return regexp.MustCompile(`\{[a-z]+\}`).ReplaceAllStringFunc(text, func(place string) string {
			if secrets[place] == "" {
				ending := []string{"", "_data", "7", "_file_2"}[random.IntN(4)]
				secrets[place] = mark + strings.Trim(place, "{}") + ending
			}
			return secrets[place]
		})
	}
	l := lab{t, filepath.Join(t.TempDir(), fill("{directory}"))}
	l.write(fill("{script}.py"), fill(programWithSecrets))
	l.write("lab.ini", fill(iniWithSecrets))
	l.write("doit.md", fill(notebookWithSecrets))
	l.hdf5lab("run", "all").Expect(t, 1, fill("login failed for {user}"))
	l.ok("report", "--redact", "-o", "lab.html")
	l.ok("record", "-o", fill("{trace}"), "--", testbed.Python, fill("{script}.py"), fill("{argument}"))
	diagnose := []string{"diagnose", fill("{trace}"), fill("{file} {word}.h5"), "--html"}
	l.ok(append(diagnose, "whole.html")...)
	l.ok(append(diagnose, "diagnosis.html", "--redact")...)

	testbed.Contains(t, l.read("logbook.html")+l.read("whole.html"), strings.Fields(fill(
		"{script} {argument} {group} {dataset} {file} {comment} {printed} {user} {number} {prepare} {tokenvalue} {first} "+
			"{section} {varvalue} {title} {note} {site} {image} {shell} {echoed} {directory} {trace}"))...)
	secret := regexp.MustCompile(`(?i).{0,80}(` + mark + `|\b` + secrets["{number}"] + `\b).{0,40}`)
	for _, name := range []string{"lab.html", "diagnosis.html"} {
		text := strings.ToLower(l.read(name))
		if strings.Contains(text, mark) || strings.Contains(text, secrets["{number}"]) {
			t.Errorf("%s holds %q", name, secret.FindAllString(text, 10))
		}
		testbed.Contains(t, l.read(name), "40000", `class="chart"`)
		if !regexp.MustCompile(`NAME\d+:6<`).MatchString(l.read(name)) {
			t.Errorf("%s does not give the number of the slow line", name)
		}
	}
}

const writesAndPrints = "import h5py, numpy\nwith h5py.File('in.h5') as a, h5py.File('out.h5', 'w') as b:\n" +
	"    for i in range(300):\n        b[str(i)] = a['x'][:]\nprint('done')\n"

func TestCopiesAreNoMoreVisibleThanTheirOrigins(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	for _, c := range []struct{ script, data, want fs.FileMode }{
		{0o644, 0o644, 0o644}, {0o600, 0o644, 0o600}, {0o644, 0o640, 0o640},
	} {
		l := newLab(t, "[DEFAULT]\nrepeats = 1\ncommand = "+testbed.Python+" p.py\n", "baseline")
		l.write("p.py", writesAndPrints)
		l.write("runs/.gitignore", ".lock-*\n") // as an earlier release left it
		script := fmt.Sprintf(`umask 022
%[1]s -c 'import h5py; h5py.File("in.h5", "w")["x"] = range(500)'
chmod 755 . runs; chmod 644 lab.ini doit.md; chmod %[2]o p.py; chmod %[3]o in.h5
hdf5lab run all
hdf5lab report --redact -o shared.html
hdf5lab record -o trace -- %[1]s p.py
hdf5lab diagnose trace --html diagnosis.html
mkdir runs/.earlier-1; touch runs/.earlier-1/file
git init -q .`, testbed.Python, c.script, c.data)
		testbed.Run(t, l.dir, "sh", "-ec", script).Expect(t, 0)
		for pattern, want := range map[string]fs.FileMode{
			"runs/*/*.sample": c.want, "runs/*/source.json": c.want, "runs/*/program.out": c.want, "logbook.html": c.want,
			"runs/*-baseline": c.want | c.want>>2&0o111, "trace/*.sample": c.want, "trace/source.json": c.want,
			"diagnosis.html": c.want, "shared.html": 0o644,
		} {
			paths, _ := fs.Glob(os.DirFS(l.dir), pattern)
			if len(paths) == 0 {
				t.Errorf("there is no %s", pattern)
			}
			for _, path := range paths {
				info, err := os.Stat(filepath.Join(l.dir, path))
				testbed.Check(t, err)
				if info.Mode().Perm() != want {
					t.Errorf("with origins of %o and %o, %s has %o, want %o", c.script, c.data, path, info.Mode().Perm(), want)
				}
			}
		}
		added := testbed.Run(t, l.dir, "git", "add", "--dry-run", ".").Expect(t, 0, "trace/trace.json", "end.json").Stdout
		if copied := regexp.MustCompile(`.*(\.sample|source\.json|\.earlier).*`).FindString(added); copied != "" {
			t.Errorf("git would %s", copied)
		}
		testbed.Run(t, l.dir, "git", "grep", "--untracked", "-l", "b.str(i).", "runs", "trace").Expect(t, 1)
		testbed.Run(t, l.dir, "git", "clean", "-fdXq").Expect(t, 0)
		l.ok("report")
		l.ok("diagnose", "trace")
	}
}

func TestAPageOfTheUsersIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	const own = "<!DOCTYPE html>\n<html lang=\"en\">\n<p>Our cruise, day 1</p>\n"
	l := newLab(t, tiny, "sh\ntrue")
	l.write("logbook.html", own)
	l.hdf5lab("run", "all").Expect(t, 0, "logbook.html is not a page that hdf5lab wrote", "Logbook: "+spareLogbookName)
	l.hdf5lab("report").Expect(t, 0, "Logbook: "+spareLogbookName)
	l.hdf5lab("report", "-o", "logbook.html").Expect(t, 2, "give --output another name")
	l.hdf5lab("diagnose", "--html", "logbook.html", fixture("tools/testdata/fio.json")).Expect(t, 2, "give --html another")
	l.ok("diagnose", "--html", spareLogbookName, fixture("tools/testdata/fio.json"))

	l.write(spareLogbookName, own)
	l.hdf5lab("run", "all", "--again").Expect(t, 1, "The runs are stored", "hdf5lab report -o NAME.html")
	if l.read("logbook.html") != own || l.read(spareLogbookName) != own || len(l.runs()) != 2 {
		t.Errorf("a page was changed, or not all runs are stored: %+v", l.runs())
	}
}
