package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// repeated joins the lines that a function makes of 0, 1 and so on, up to some size in bytes.
func repeated(size int, head string, line func(i int) string) []byte {
	text := bytes.NewBufferString(head)
	for i := 0; ; i++ {
		next := line(i)
		if text.Len()+len(next) > size {
			return text.Bytes()
		}
		text.WriteString(next)
	}
}

// iotestCSV has a different case on every row, which is the most work.
func iotestCSV(size int) []byte {
	const head = "steps,arrays,rows,cols,scaling,proc-rows,proc-cols,slowdim,rank,version,alignment-increment," +
		"alignment-threshold,meta-block-size,layout,fill,fmt,io,wall [s],fsize [B],write-phase-max [s],read-phase-max [s]\n"
	random := rand.New(rand.NewPCG(1, 1))
	return repeated(size, head, func(i int) string {
		return fmt.Sprintf("%d,%d,40,60,weak,1,1,step,%d,1.10.8,1,0,2048,%s,%t,earliest,posix,%.4f,1963392,0.0085,0.0047\n",
			1+i/1200, 1+i/12%100, 2+i%3, []string{"contiguous", "chunked"}[i/3%2], i/6%2 == 0, 1+random.Float64())
	})
}

func labINI(size int) []byte {
	return repeated(size, "[DEFAULT]\nsteps = 2\narrays = 2\n", func(i int) string {
		return fmt.Sprintf("[idea-%05d]\nmeta-block-size = %06d\n", i, 4096+i)
	})
}

func notebook(size int) []byte {
	return repeated(size, "## Phase 1\n", func(i int) string {
		return fmt.Sprintf("### Step %d\n\nSome *prose* with a [link](#a).\n\n- [ ] Done <!-- done: sh-s%[1]d -->\n\n"+
			"```hdf5lab sh s%[1]d\necho %[1]d\n```\n\n", i)
	})
}

func recorderText(size int) []byte {
	return repeated(size, "", func(i int) string {
		return fmt.Sprintf("%.7f %.7f pwrite 0 0 ( /scratch/out%d.h5 %%p 4096 %d )\n",
			float64(i)*1e-4, float64(i)*1e-4+5e-5, i%1000, i*4096)
	})
}

// darshanLog is of format 3.41 and not compressed. It has a POSIX record for each of many files on 1,024 ranks.
func darshanLog(size int) []byte {
	const headerBytes, ranks, integers, floats, posixSlot, posixVersion, nameBytes = 1328, 1024, 69, 17, 1, 4, 28
	words := func(values ...uint64) []byte {
		data, _ := binary.Append(nil, binary.LittleEndian, values) // numbers always encode
		return data
	}
	var names, records []byte
	counters := words(slices.Concat(
		slices.Repeat([]uint64{100}, integers), slices.Repeat([]uint64{math.Float64bits(0.01)}, floats))...)
	for id := range uint64(size / (len(counters) + 16 + nameBytes)) {
		names = fmt.Appendf(append(names, words(id+1)...), "/scratch/f%09d\x00", id)
		records = append(append(records, words(id+1, id%ranks)...), counters...)
	}
	job := slices.Concat(words(0, 100, 0, 200, 0, ranks, 1), make([]byte, 1024), []byte("./simulate"))
	header := slices.Concat([]byte("3.41\x00\x00\x00\x00"), words(6567223), []byte{2}, make([]byte, headerBytes-17))
	namesAt := uint64(headerBytes + len(job))
	copy(header[32:], words(namesAt, uint64(len(names))))
	copy(header[48+16*posixSlot:], words(namesAt+uint64(len(names)), uint64(len(records))))
	header[48+16*64+4*posixSlot] = posixVersion
	return slices.Concat(header, job, names, records)
}

// list returns the numbers from 1 on as a sweep.
func list(count int) string {
	var numbers []string
	for i := range count {
		numbers = append(numbers, fmt.Sprint(i+1))
	}
	return strings.Join(numbers, ", ")
}
