package patch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestACallUnderAConditionOnTheRankIsNotMadeCollective(t *testing.T) {
	const c, fortran = "MPI_Comm_rank(world, &who);\n", "call MPI_Comm_rank(world, who, err)\n"
	for text, want := range map[string]bool{
		c + "for (i = 0; i < n; i++) {\nif (who == 0) { puts(a); }\nCALL;\n}": false,
		c + "/* if (who) { */\nCALL;":                                         false,
		c + "if (who == 0) {\nif (a) {\n}\nCALL;\n}":                          true,
		c + "if (who == 0) {\n} else {\nCALL;\n}":                             true,
		c + "if (who)\nCALL;":                                                 true,
		c + "if (who)\n{\nb();\nCALL;\n}":                                     true,
		c + "if (who) CALL;":                                                  true,
		c + "first = who * 2;\nfor (i = first; i < n; i += 4) {\nCALL;\n}":    true,
		c + "for (;;) {\nif (i % size != who) continue;\nCALL;\n}":            true,
		fortran + "if (who == 0) then\nprint *, a\nend if\nCALL":              false,
		fortran + "IF (Who == 0) THEN\ndo i = 1, 2\nend do\nCALL\nEND IF":     true,
		fortran + "do i = who, n, size\nCALL\nend do":                         true,
	} {
		s := newCompiledSource(map[bool]string{true: "a.c", false: "a.F90"}[strings.HasPrefix(text, c)], text)
		at := strings.Index(text, "CALL")
		if got := s.dependsOnRank(s.lineOf(at), text[s.lineStart(at):at]); got != want {
			t.Errorf("%v for\n%s", got, text)
		}
	}
}

func TestOnlyAnUneditedPatchCountsAsOurs(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), FixName), FileText("--- a/x\n+++ b/x\n", "One\n--- sentence.")
	for content, want := range map[string]bool{text: true, text + "\n": false, "#\n" + text: false, "": false} {
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil || IsOwnFile(path) != want {
			t.Errorf("%q: want %v (%v)", content, want, err)
		}
	}
	if strings.Count(text, "\n--- ") != 1 {
		t.Errorf("a sentence has become a part of the diff: %q", text)
	}
}

func TestAStoredPatchCannotLeaveTheDirectory(t *testing.T) {
	for path, want := range map[string]bool{"src/a.py": true, "../a.py": false, "/etc/a.py": false} {
		if _, err := Parse(
			[]byte(`{"proposals": [{"edits": [{}], "files": [{"path": "` + path + `"}]}]}`),
		); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}
