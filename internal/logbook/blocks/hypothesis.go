package blocks

import (
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/lab/experiment"
)

func newHypothesis(d definition) (block, error) {
	section, err := d.section()
	list := func(*experiment.View) []experiment.Hypothesis { return hypothesesOf(section) }
	return trying{title: "Hypothesis: " + section.Name, list: list}, err
}

func hypothesesOf(sections ...config.Section) (list []experiment.Hypothesis) {
	for _, section := range sections {
		cases, _ := section.Cases() // checked when the lab was opened
		for _, c := range cases {
			name := strings.TrimSpace("[" + section.Name + "] " + describe(c, section.SweptKeys()))
			list = append(list, experiment.Hypothesis{Name: name, Case: c})
		}
	}
	return list
}
