// Package simulate fills a lab with made-up runs, in numbers and sizes that this machine cannot run.
// Only tests and benchmarks use it.
package simulate

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"hdf5lab/config"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/tools/result"
)

// Lab records every repeat of every case of a section, each as a noisy copy of the first run of another lab.
// Chunked cases take half the time, so that a sweep has something to show.
func Lab(seedLab, dir, section string) error {
	seeds, err := store.Load(seedLab)
	if err != nil {
		return err
	}
	seed := seeds.Runs[0]
	var model result.Result
	data, readErr := seed.Read("result.json")
	text, iniErr := os.ReadFile(filepath.Join(dir, "lab.ini"))
	lab, parseErr := config.ParseLab("lab.ini", string(text))
	swept, _ := lab.Section(section)
	cases, casesErr := swept.Cases()
	modelErr := json.Unmarshal(data, &model)
	dirErr := os.MkdirAll(filepath.Join(dir, store.DirName), 0o777)
	err = errors.Join(readErr, iniErr, parseErr, casesErr, modelErr, dirErr)
	store := &store.Store{Lab: dir}
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range cases {
		for repeat := int64(0); repeat < c.Repeats && err == nil; repeat++ {
			err = add(store, seed, c, vary(model, c, random))
		}
	}
	return err
}

// vary adds separate noise to every time of every rank, to the nanosecond,
// so that the result compresses no better than a real one.
func vary(r result.Result, c config.Case, random *rand.Rand) result.Result {
	factor := math.Exp(0.1*random.NormFloat64()) * map[string]float64{"contiguous": 1000, "chunked": 500}[c.Layout]
	ranks := make([]result.Rank, c.Ranks())
	for i := range ranks {
		rank := &ranks[i]
		*rank = r.Ranks[i%len(r.Ranks)]
		rank.Host = fmt.Sprintf("node%04d", int64(i)*c.NodesOf(c.Ranks(), 0)/c.Ranks())
		times := []*float64{&rank.WallS}
		for _, p := range []*result.Phase{&rank.Write, &rank.Read} {
			times = append(times, &p.Seconds, &p.FileS, &p.OpenS, &p.SelectS, &p.TransferS, &p.CloseS)
		}
		for _, seconds := range times {
			*seconds = math.Round(*seconds*factor*math.Exp(0.1*random.NormFloat64())*1e9) / 1e9
		}
	}
	r.Identity = c.Identity()
	r.WallS = 0
	r.SetRanks(ranks)
	return r
}

func add(store *store.Store, seed *store.Run, c config.Case, r result.Result) error {
	start := seed.Start
	start.Site.Cores = max(start.Site.Cores, c.RanksPerNode)
	run, err := store.Begin(start, c, map[string]string{"case.ini": c.INI()})
	if err != nil {
		return err
	}
	data, err := json.Marshal(r)
	loose := filepath.Join(store.Lab, "result.json")
	return errors.Join(err, os.WriteFile(loose, data, 0o666), run.Keep(loose), os.Remove(loose), run.Finish(seed.End))
}
