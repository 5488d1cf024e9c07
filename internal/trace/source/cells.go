package source

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"hdf5lab/internal/base/usertext"
)

// A Cell is one cell of a notebook. File is the file name that Python gives its code; no such file is on disk.
type Cell struct {
	File string `json:"file"`
	Name string `json:"name"`
	Text string `json:"text"`
	// IsModule: its text could be part of a file of Python.
	IsModule bool `json:"is_module"`
}

// Jupyter's kernel names the code of a cell by a hash of its text, and IPython by its number.
var (
	kernelFile  = regexp.MustCompile(`/ipykernel_\d+/(\d+)\.py$`)
	ipythonFile = regexp.MustCompile(`^<ipython-input-(\d+)-`)
)

const cellKey = "cell "

// NameCells notes the names and texts of the cells that the running kernel has reported.
func (l *Lines) NameCells(cells []Cell) {
	for _, c := range cells {
		l.known[cellKey+c.File], l.cellTexts[c.Name], l.added = c.Name, c.Text, true
	}
}

// CellTexts returns the texts of the cells that have places, by the cells' names. A text that cannot be found is empty.
func (l *Lines) CellTexts() map[string]string {
	for key, name := range l.known {
		if hash := kernelFile.FindStringSubmatch(key); hash != nil && l.cellTexts[name] == "" {
			l.cellTexts[name] = l.savedCells()[hash[1]].Text
		}
	}
	return l.cellTexts
}

// pythonFile names the file or the cell of a frame.
func (l *Lines) pythonFile(file string) string {
	if name, isKnown := l.known[cellKey+file]; isKnown {
		return name
	}
	if !strings.Contains(file, "ipy") {
		return l.short(file)
	}
	if number := ipythonFile.FindStringSubmatch(file); number != nil {
		return "cell [" + number[1] + "]"
	}
	hash := kernelFile.FindStringSubmatch(file)
	if hash == nil {
		return l.short(file)
	}
	if saved, isSaved := l.savedCells()[hash[1]]; isSaved {
		l.known[cellKey+file], l.added = saved.Name, true
	}
	return cmp.Or(l.known[cellKey+file], "unsaved cell "+hash[1])
}

// savedCells returns cells by their hashes, from the notebooks that the command names or that lie in its directory.
func (l *Lines) savedCells() map[string]Cell {
	const mostNotebooks = 200
	if l.saved != nil {
		return l.saved
	}
	l.saved = map[string]Cell{}
	names := append([]string{}, l.trace.Command...)
	entries, _ := os.ReadDir(l.trace.Directory) // on another machine there are none
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	read := 0
	for _, name := range names {
		if filepath.Ext(name) != ".ipynb" || read == mostNotebooks {
			continue
		}
		if read++; !filepath.IsAbs(name) {
			name = filepath.Join(l.trace.Directory, name)
		}
		for i, text := range cellsOf(name) {
			if hash := fmt.Sprint(kernelHash([]byte(text))); l.saved[hash].Name == "" {
				l.saved[hash] = Cell{Name: fmt.Sprint(l.short(name), " cell ", i+1), Text: text}
			}
		}
	}
	return l.saved
}

// cellsOf returns the texts of all cells, or none for a notebook that cannot be read.
func cellsOf(path string) (texts []string) {
	const mostBytes = 256 << 20 // it holds its pictures
	var notebook struct {
		Cells []struct{ Source json.RawMessage }
	}
	if text, err := usertext.Read(path, mostBytes); err != nil || json.Unmarshal([]byte(text), &notebook) != nil {
		return nil
	}
	for _, cell := range notebook.Cells {
		// The format allows one string, or a list of them.
		parts := make([]string, 1)
		if json.Unmarshal(cell.Source, &parts[0]) != nil {
			_ = json.Unmarshal(cell.Source, &parts) // then it has no text
		}
		texts = append(texts, strings.Join(parts, ""))
	}
	return texts
}

// kernelHash is MurmurHash2 with the seed of ipykernel.
func kernelHash(data []byte) uint32 {
	const seed, factor = 0xc70f6907, 0x5bd1e995
	hash := seed ^ uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		word := binary.LittleEndian.Uint32(data) * factor
		hash = hash*factor ^ (word^word>>24)*factor
	}
	if len(data) > 0 {
		var last [4]byte
		copy(last[:], data)
		hash = (hash ^ binary.LittleEndian.Uint32(last[:])) * factor
	}
	hash = (hash ^ hash>>13) * factor
	return hash ^ hash>>15
}
