package iotest

import (
	"errors"
	"fmt"
	"os"
	"time"

	"hdf5lab/internal/tools/result"
	"hdf5lab/iotest/internal/h5"
)

// runPhase writes or reads the case on this rank. It also returns the time from barrier to barrier.
func (t *trial) runPhase(writing bool) (phase result.Phase, wall time.Duration, err error) {
	p := &plan{c: t.c, rank: int64(t.world.Rank), writing: writing}
	pass := p.pass()
	replayer := h5.NewReplayer(pass, t.lists)
	if writing && !t.c.Verify {
		fillSmooth(replayer.Values, pass.Region)
	}
	phase.StepS = make([]float64, min(t.c.Steps, result.MaxSteps))
	system := countSystem()

	t.world.Barrier()
	start := time.Now()
	if err := t.transferFile(p, replayer, &phase); err != nil {
		return phase, 0, err
	}
	elapsed := time.Since(start)
	t.world.Barrier()
	wall = time.Since(start)

	phase.System = system()
	timers := replayer.Timers()
	phase.Seconds = (elapsed - timers.Untimed).Seconds() - phase.PauseS
	phase.OpenS, phase.CloseS = timers.Open.Seconds(), timers.Close.Seconds()
	phase.SelectS, phase.TransferS = timers.Select.Seconds(), timers.Transfer.Seconds()
	phase.Sampled, phase.SampledCollective, phase.Causes = timers.Sampled, timers.SampledCollective, timers.Causes
	phase.Calls, phase.Latency = timers.Calls, replayer.Latency()
	if m := pass.Region; !p.idle() {
		phase.PayloadBytes = timers.Calls * m.Planes * m.Rows * m.Columns * pass.ElementBytes
	}
	if t.c.Verify && !paddingUntouched(replayer.Values, pass.Region) {
		return phase, 0, errors.New(result.VerifyFailed + ": a read changed the ghost cells around its part of the buffer")
	}
	replayer.Close()
	return phase, wall - timers.Untimed, nil
}

// transferFile is the timed part of a phase.
func (t *trial) transferFile(p *plan, replayer *h5.Replayer, phase *result.Phase) error {
	open := h5.Open
	if p.writing {
		open = h5.Create
	}
	var file h5.File
	t.position.set(p.writing, openingFile)
	phase.FileS = timed(func() { file = open(t.name, t.lists) })
	for step := range t.c.Steps {
		t.position.set(p.writing, step)
		if err := t.transferStep(p, replayer, file, step, phase); err != nil {
			return err
		}
	}
	t.position.set(p.writing, closingFile)
	phase.FileS += timed(file.Close)
	if !p.writing {
		return nil
	}
	if t.c.Userblock > 0 && t.sharers.Rank == 0 {
		if err := writeUserblock(t.c, t.name); err != nil {
			return err
		}
	}
	var err error
	if t.c.Sync {
		phase.SyncS = timed(func() { err = t.oncePerNode((*os.File).Sync) })
	}
	return err
}

func (t *trial) transferStep(p *plan, replayer *h5.Replayer, file h5.File, step int64, phase *result.Phase) error {
	start, untimed := time.Now(), replayer.Timers().Untimed
	for array := range t.c.Arrays {
		if access, ok := p.access(step, array); ok {
			if err := replayer.Add(file, access); err != nil {
				return err
			}
		}
	}
	if err := replayer.Flush(file); err != nil {
		return err
	}
	var pause float64
	if t.c.Delay > 0 && step < t.c.Steps-1 {
		pause = timed(func() {
			if t.world.Rank == 0 {
				name := "Read"
				if p.writing {
					name = "Write"
				}
				fmt.Println(name, "Computing... ")
			}
			time.Sleep(t.c.Delay)
		})
	}
	replayer.Await() // after the pause, which is what asynchronous I/O overlaps with
	phase.PauseS += pause
	elapsed := time.Since(start) - (replayer.Timers().Untimed - untimed)
	phase.StepS[step*int64(len(phase.StepS))/t.c.Steps] += elapsed.Seconds() - pause
	return nil
}

func timed(work func()) (seconds float64) {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

// fillSmooth makes a bowl-shaped field at single precision, so that filters have something realistic to compress.
func fillSmooth(values []float64, m h5.Region) {
	for i := range values {
		y, x := float32(int64(i)/m.Columns)/float32(m.Rows)-0.5, float32(int64(i)%m.Columns)/float32(m.Columns)-0.5
		values[i] = float64(x*x + y*y)
	}
}

// paddingUntouched checks that the ghost cells still hold the zeros that they began with.
func paddingUntouched(values []float64, m h5.Region) bool {
	if m.Padding == 0 {
		return true
	}
	height, width := m.Rows+2*m.Padding, m.Columns+2*m.Padding
	for i, value := range values {
		row, column := int64(i)/width%height-m.Padding, int64(i)%width-m.Padding
		if value != 0 && (row < 0 || row >= m.Rows || column < 0 || column >= m.Columns) {
			return false
		}
	}
	return true
}
