package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hdf5lab/internal/testing/testbed"
)

func manualPage(t *testing.T, name string) string { return testbed.Read(t, testbed.Root(), name) }

// manualPages returns the text of the README and of each page, by file name.
func manualPages(t *testing.T) map[string]string {
	pages := map[string]string{"README.md": manualPage(t, "README.md")}
	paths, _ := filepath.Glob(filepath.Join(testbed.Root(), "docs", "*.md"))
	for _, path := range paths {
		pages[filepath.Base(path)] = testbed.Read(t, path)
	}
	return pages
}

// fenced returns a page's blocks in one language.
func fenced(language, page string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// captures returns the first group of every match.
func captures(t *testing.T, pattern, text string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("nothing matches %s in:\n%s", pattern, text)
	}
	return found
}

func TestEveryINIExampleOfTheManualIsAcceptedAsPasted(t *testing.T) {
	t.Parallel()
	program, examples := testProgram(t), 0
	for _, page := range manualPages(t) {
		for _, example := range fenced("ini", page) {
			l := lab{t, t.TempDir()}
			l.shell("touch input.nml; cp '" + program + "' simulation")
			if strings.Contains(example, "command") {
				l.ok("init", "--", "./simulation")
			} else {
				l.ok("init")
			}
			l.write("lab.ini", example)
			l.ok("check")
			examples++
		}
	}
	if examples < 4 {
		t.Errorf("only %d examples were found", examples)
	}
}

func TestManualCoversEveryCommandAndBlock(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny, "zzzzzzzzzzzz")
	listed := captures(t, `(?s)Available Commands:(.*?)\n\n`, l.ok("--help").Stdout)[0]
	for _, command := range captures(t, `(?m)^  (\w+) `, listed) {
		testbed.Contains(t, manualPage(t, "docs/commands.md"), "| `"+command)
	}
	kinds := captures(t, `the kinds are (.*)`, l.hdf5lab("check").Stderr)[0]
	for _, kind := range captures(t, `(\w+)`, kinds) {
		captures(t, "(?m)^\\| [^|]*`("+kind+")[ `]", manualPage(t, "docs/notebook.md"))
	}
}

func TestManualHasNoBrokenLink(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob(filepath.Join(testbed.Root(), "docs", "*.md"))
	link := regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
	for _, page := range append(pages, filepath.Join(testbed.Root(), "README.md")) {
		for _, match := range link.FindAllStringSubmatch(testbed.Read(t, filepath.Dir(page), filepath.Base(page)), -1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(page), match[1]))
			heading := strings.Replace(match[2], "#", "#-", 1)
			if err != nil || !strings.Contains(strings.ReplaceAll(strings.ToLower(string(target)), " ", "-"), heading) {
				t.Errorf("%s links to %s%s, which does not exist", filepath.Base(page), match[1], match[2])
			}
		}
	}
}
