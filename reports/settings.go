package reports

import (
	"cmp"
	"fmt"
	"io"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
)

var roles = []struct {
	role           config.Role
	title, meaning string
}{
	{config.Workload, "Workload", "what is written and read. The tuner never touches it"},
	{config.Knob, "Knobs", "how it is done. The tuner may move them"},
	{config.Advice, "Advice", "changes that you make yourself. A replay measures them"},
	{config.Procedure, "Procedure", "how it is measured. The tuner never touches it"},
}

// Settings lists every key with its default.
func (t Terminal) Settings() {
	for _, group := range roles {
		fmt.Fprintln(t.out, t.paint(bold, group.title+": "+group.meaning))
		var rows [][]string
		for _, s := range config.Settings() {
			if s.Role == group.role {
				rows = append(rows, cells(s.Key, s.Default, s.Brief()))
			}
		}
		t.columns(rows)
	}
}

// Setting explains one key.
func (t Terminal) Setting(s config.Setting) {
	fmt.Fprintf(t.out, "%s\n%s\n\n", t.paint(bold, s.Key), s.Help)
	rows := [][]string{
		{"takes", s.Takes()},
		{"default", cmp.Or(s.Default, "not set")},
		{"role", string(s.Role)},
		{"applies to", s.AppliesTo()},
	}
	if s.Role == config.Knob {
		rows = append(rows, []string{"effort", s.Effort.String()})
	}
	t.columns(rows)
}

// SettingsPage writes the tables of docs/settings.md.
func SettingsPage(w io.Writer) {
	for _, group := range roles {
		fmt.Fprintf(w, "\n## %s\n\n%s\n\n| Key | Default | Takes | For | Meaning |\n|---|---|---|---|---|\n",
			group.title, usertext.Sentence(group.meaning))
		for _, s := range config.Settings() {
			if s.Role == group.role {
				fmt.Fprintf(w, "| `%s` | %s | %s | %s | %s |\n", s.Key, s.Default, s.Takes(), s.AppliesTo(), s.Help)
			}
		}
	}
}
