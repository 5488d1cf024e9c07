package trace

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
)

// Write stores the calls of a process in a new trace, with the facts that a replay needs. Those of one pack take turns.
func (p Process) Write(facts Facts, steps Steps) error {
	file, err := os.OpenFile(p.path(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	w := &writer{file: bufio.NewWriter(file), endNS: facts.StartNS, functions: map[string]int64{},
		small: map[string]int64{}}
	if p.Packed != nil {
		w.entryHead = p.entryHead()
	} else {
		_, _ = w.file.Write(fileHead()) // Flush reports it
	}
	w.note("process", fmt.Sprint(p.Rank, facts.PID, facts.ParentPID, facts.StartNS)+" "+facts.Host)
	w.note("hdf5", facts.HDF5+" "+facts.Library)
	w.note("mpi", fmt.Sprint(facts.WorldSize)+" "+facts.MPI)
	steps(w.step)
	if facts.Exited {
		w.numbers(endTag, 0)
	} else if !facts.CutShort {
		w.note("unended", "")
	}
	w.writeParts(1)
	return errors.Join(w.file.Flush(), file.Close())
}

type writer struct {
	file *bufio.Writer
	// entryHead stands before each part of a packed process.
	entryHead, pending []byte
	endNS              int64

	functions map[string]int64
	contexts  [contexts]context
	// small has the numbers of recent definitions. A large one is written each time, since a reader keeps few.
	small           map[string]int64
	definitionCount int64
}

func (w *writer) numbers(values ...uint64) {
	for _, value := range values {
		w.pending = binary.AppendUvarint(w.pending, value)
	}
}

func (w *writer) text(text string) {
	w.numbers(uint64(len(text)))
	w.pending = append(w.pending, text...)
}

func (w *writer) note(key, value string) {
	w.numbers(noteTag)
	w.text(key)
	w.text(value)
}

func (w *writer) writeParts(leastBytes int) {
	for len(w.pending) >= leastBytes {
		part := w.pending[:min(len(w.pending), partBytes)]
		head := binary.LittleEndian.AppendUint32(slices.Clone(w.entryHead), uint32(len(part)))
		_, _ = w.file.Write(binary.LittleEndian.AppendUint32(head, crc32.ChecksumIEEE(part))) // Flush reports it
		_, _ = w.file.Write(part)
		w.pending = w.pending[len(part):]
	}
}

func (w *writer) define(text string) int64 {
	if number := w.small[text]; number > 0 {
		return number
	}
	if w.definitionCount++; w.definitionCount%(keptDefinitions/2) == 0 {
		clear(w.small)
	}
	if len(text) <= largeBytes {
		w.small[text] = w.definitionCount
	}
	w.numbers(definitionTag)
	w.text(text)
	return w.definitionCount
}

func (w *writer) numberOf(f *Function) int64 {
	number, known := w.functions[f.Name]
	if !known {
		number = int64(len(w.functions))
		w.functions[f.Name] = number
		w.numbers(functionTag)
		w.text(f.Name)
		w.text(f.Letters)
		w.numbers(uint64(f.Activity), f.Traits)
	}
	return number
}

func (w *writer) step(s Step) {
	var values []int64
	for _, a := range s.Arguments {
		first := len(values)
		values = append(values, a.Fields...)
		for i, at := range a.definitions() {
			if a.Fields[at] > 0 {
				values[first+at] = w.define(a.Texts[i])
			}
		}
	}
	if s.Function == sample {
		w.numbers(sampleTag, 3, uint64(values[0]), uint64(values[1]), uint64(values[2]))
	} else {
		w.call(s, append([]int64{w.numberOf(s.Function), s.Result}, values...))
	}
	w.writeParts(partBytes)
}

func (w *writer) call(s Step, values []int64) {
	number := values[0] % contexts
	c, head := &w.contexts[number], uint64(0)
	if c.count != len(values) {
		c.count, head = len(values), newLengthFlag
	}
	var changes []byte
	for i, value := range values[:min(len(values), mostFields)] {
		if step := value - c.last[i]; step != c.step[i] {
			c.step[i], head = step, head+1<<flagBits
			changes = binary.AppendVarint(binary.AppendUvarint(changes, uint64(i)), step)
		}
		c.last[i] = value
	}
	if s.Timed {
		head |= timedFlag
	}
	if s.SelectingNS > 0 {
		head |= selectsFlag
	}
	w.numbers(uint64(firstContextTag+number), head)
	if head&newLengthFlag != 0 {
		w.numbers(uint64(len(values)))
	}
	if s.Timed {
		// A step that was added or held back has no time of its own, and follows the one before.
		gap := max(0, s.StartNS-w.endNS)
		w.pending = binary.AppendVarint(w.pending, gap)
		w.numbers(uint64(s.NS))
		w.endNS += gap + s.NS
	}
	if s.SelectingNS > 0 {
		w.numbers(uint64(s.SelectingNS))
	}
	w.pending = append(w.pending, changes...)
}
