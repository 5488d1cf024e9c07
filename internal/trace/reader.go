package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/internal/base/usertext"
)

// The tags of the records, the flags of a call, and what a reader has to keep: see the library's format.h.
const (
	definitionTag = iota
	noteTag
	functionTag
	totalsTag
	endTag
	siteTag
	sampleTag
	firstContextTag, contexts = 8, 120

	newLengthFlag, timedFlag, selectsFlag, flagBits = 1, 2, 4, 3

	keptDefinitions, keptLarge, largeBytes = 4096, 8, 16 << 10
	mostFields, mostFunctions              = 160, 256
)

// An Activity is a kind of time spent in HDF5. Finishing is flushing and closing what was written; Opening is every
// call that fits no other kind.
type Activity int

// The activities.
const (
	Writing Activity = iota
	Reading
	Creating
	Finishing
	Opening
	Selecting
	Activities
)

// The traits of a function.
const (
	// Named: its second argument is a name below its first.
	Named = 1 << iota
	_
	// Opaque: it moves data or makes objects in a way that is not followed.
	Opaque
	// Local: it reads no metadata, so one rank may call it alone.
	Local
	// Closes: it ends its first argument.
	Closes
)

// A Function is one of HDF5's, or one of the trace's own: adopt, dataset, named and rename.
type Function struct {
	Name string
	// Letters has one for each argument, as in the library's calls.h.
	Letters  string
	Activity Activity
	Traits   uint64
}

// A Site is a sample of where in the program the time in HDF5 is spent.
type Site struct {
	// Text is "python" or "native", and then the frames: see docs/trace-format.md.
	Text     string
	NS       int64
	Activity Activity
	// Key is that of the call's object.
	Key uint32
	// Probed: the gap before the newest call was looked at. InWrapper: it lay inside one call of a Python package.
	Probed, InWrapper bool
}

// A Visitor gets the records of a process in order. A function that is nil is not called. A Call and its Transfer are
// valid only until the function returns.
type Visitor struct {
	Call   func(*Call)
	Site   func(Site)
	Sample func(key uint32, offset, size int64)
	Note   func(key, value string)
	// Skim leaves out the names, and how datasets are stored. That is faster.
	Skim bool
}

// Facts are what a trace says of a process as a whole.
type Facts struct {
	PID, ParentPID  int
	Host, Directory string
	// StartNS and EndNS are the times of its first and last call, since 1970 by its host's clock.
	StartNS, EndNS int64
	// HDF5 and Library are the version and the path of the first HDF5 that it used. Libraries has the paths of all.
	HDF5, Library string
	Libraries     []string
	MPI, Layer    string
	WorldSize     int
	Totals        Totals
	// Exited: it came to its end, and so did its trace. Failed: the trace could not be written on.
	Exited, Failed bool
	// CutShort: records are lost, since they could not be written, or a file has lost its end or is missing.
	CutShort bool
	// Where it was when it was ended, if that is known: the newest call, its object, and whether it had returned.
	Call, Object string
	InCall       bool
}

type context struct {
	count      int
	last, step [mostFields]int64
	// moving has the fields whose step is not 0, which are few.
	moving []uint8
	// transfer is the newest. Its selections point into last, so they stay right while shape does.
	transfer Transfer
	shape    [5]int64
}

func (c *context) setStep(field uint8, step int64) {
	if was := c.step[field]; was == 0 && step != 0 {
		c.moving = append(c.moving, field)
	} else if was != 0 && step == 0 {
		c.moving[slices.Index(c.moving, field)] = c.moving[len(c.moving)-1]
		c.moving = c.moving[:len(c.moving)-1]
	}
	c.step[field] = step
}

type reader struct {
	*source
	Visitor
	facts Facts
	// isUnended: a rewritten process says that its records are whole, though it did not exit.
	isUnended bool

	definitions     [keptDefinitions]definition
	definitionCount int64
	large           []int64
	functions       []*Function
	isTransfer      [mostFunctions]bool
	contexts        [contexts]*context
	objects         objects
	call            Call
	callCount       int64
}

type definition struct {
	number int64
	text   string
}

func (p Process) path() string {
	if p.Packed != nil {
		return p.Stem + PackEnding
	}
	return p.Stem + CallsEnding
}

// Read visits the records of a process. A trace that was cut short is read up to its last whole record.
func (p Process) Read(v Visitor) (Facts, error) {
	file, err := usertext.Open(p.path())
	if err != nil {
		return Facts{}, usertext.Join(err)
	}
	defer file.Close()
	records, liveAt := io.Reader(file), int64(0)
	if p.Packed != nil {
		records, liveAt = &unpacker{file, p.Parts, bytes.NewReader(fileHead())}, p.LiveAt
	}
	facts, err := read(records, readLive(p.Stem, liveAt), v)
	if err != nil && !errors.Is(err, errNewer) {
		err = errors.New("it is damaged: " + err.Error() + "; copy the trace again, or record anew")
	}
	if err != nil {
		return facts, usertext.Join(usertext.Problem{File: file.Name(), Message: err.Error()})
	}
	return facts, nil
}

func read(file io.Reader, live *liveFile, v Visitor) (Facts, error) {
	r := &reader{source: newSource(file, live), Visitor: v, objects: objects{byHandle: map[int64]*Object{}}}
	if live != nil {
		r.facts.Totals, r.facts.Failed = live.Totals, live.Failed != 0
		r.facts.Call, r.facts.Object, r.facts.InCall = textIn(live.Call[:]), textIn(live.Object[:]), live.InCall != 0
	}
	for r.hasMore() {
		r.readRecord()
	}
	// A process that does not exit leaves a live file, which says how far its records go.
	isWhole := r.facts.Exited || r.isUnended || live != nil && live.Committed>>pendingBits <= r.offset
	r.facts.CutShort = r.facts.Failed || !isWhole
	if errors.Is(r.err, io.EOF) {
		return r.facts, nil
	}
	return r.facts, r.err
}

func (r *reader) readRecord() {
	switch tag := int(r.nextByte()); {
	case tag >= firstContextTag+contexts, tag > sampleTag && tag < firstContextTag:
		r.fail("a record before byte %d is of no known kind", r.offset)
	case tag >= firstContextTag:
		r.readCall(tag - firstContextTag)
	case tag == definitionTag:
		r.define(r.text())
	case tag == noteTag:
		if key, value := r.text(), r.text(); r.err == nil {
			r.takeNote(key, value)
		}
	case tag == functionTag:
		f := &Function{Name: r.text(), Letters: r.text(), Activity: Activity(r.number()), Traits: r.number()}
		r.isTransfer[len(r.functions)%mostFunctions] = f.Name == Write.Name || f.Name == Read.Name
		if r.functions = append(r.functions, f); len(r.functions) > mostFunctions || f.Activity < 0 ||
			f.Activity >= Activities {
			r.fail("a function before byte %d is impossible", r.offset)
		}
	default:
		r.readNumbers(tag)
	}
}

func (r *reader) define(text string) {
	r.definitionCount++
	r.definitions[r.definitionCount%keptDefinitions] = definition{r.definitionCount, text}
	if len(text) <= largeBytes {
		return
	}
	if r.large = append(r.large, r.definitionCount); len(r.large) > keptLarge {
		if oldest := &r.definitions[r.large[0]%keptDefinitions]; oldest.number == r.large[0] {
			*oldest = definition{}
		}
		r.large = r.large[1:]
	}
}

// definition returns "" for a number that stands for none.
func (r *reader) definition(number int64) string {
	if d := r.definitions[uint64(number)%keptDefinitions]; d.number == number {
		return d.text
	}
	return ""
}

func (r *reader) takeNote(key, value string) {
	f := &r.facts
	number := func() (n int64) {
		var word string
		word, value, _ = strings.Cut(value, " ")
		n, _ = strconv.ParseInt(word, 10, 64) // one that cannot be read counts as 0
		return n
	}
	switch key {
	case "process":
		_, f.PID, f.ParentPID, f.StartNS = number(), int(number()), int(number()), number()
		f.EndNS, f.Host = f.StartNS, value
	case "directory":
		f.Directory = value
	case "hdf5":
		version, path, _ := strings.Cut(value, " ")
		if f.Libraries = append(f.Libraries, path); len(f.Libraries) == 1 {
			f.HDF5, f.Library = version, path
		}
	case "mpi":
		f.WorldSize = int(number())
		f.MPI = value
	case "unended":
		r.isUnended = true
	case "layer":
		f.Layer = value
	default:
		if r.Note != nil {
			r.Note(key, value)
		}
	}
}

func (r *reader) readNumbers(tag int) {
	const most = 1000
	count := r.number()
	if count > most {
		r.fail("a record before byte %d has an impossible size", r.offset)
	}
	n := make([]uint64, max(min(count, most), 5))
	for i := range min(count, most) {
		n[i] = r.number()
	}
	switch {
	case r.err != nil:
	case tag == endTag:
		r.facts.Exited = true
	case tag == totalsTag:
		data, _ := binary.Append(nil, binary.LittleEndian, append(n, make([]uint64, binary.Size(Totals{})/8)...))
		_, _ = binary.Decode(data, binary.LittleEndian, &r.facts.Totals) // it is long enough
	case tag == sampleTag && r.Sample != nil:
		r.Sample(uint32(n[0]), int64(n[1]), int64(n[2]))
	case tag == siteTag && r.Site != nil:
		r.Site(Site{r.definition(int64(n[0])), int64(n[1] & mostNS), Activity(n[2] % uint64(Activities)), uint32(n[3]),
			n[4] != 0, n[4] == 1})
	}
}

// mostNS keeps the sums of times from overflowing. It is over a week.
const mostNS = 1<<50 - 1

// readCall undoes the prediction: each field moves on by its last step, unless the record gives a new one.
func (r *reader) readCall(number int) {
	if r.contexts[number] == nil {
		r.contexts[number] = new(context)
	}
	c, call := r.contexts[number], &r.call
	head := r.number()
	if head&newLengthFlag != 0 {
		c.count, c.shape = int(min(r.number(), mostFields+1)), [5]int64{}
	}
	*call = Call{}
	if call.Timed = head&timedFlag != 0; call.Timed {
		call.GapNS = max(-mostNS, min(r.signed(), mostNS))
		call.NS = int64(r.number() & mostNS)
	}
	if head&selectsFlag != 0 {
		call.SelectingNS = int64(r.number() & mostNS)
	}
	for changes := head >> flagBits; changes > 0 && r.err == nil; changes-- {
		field := r.number() % mostFields
		c.setStep(uint8(field), r.signed())
	}
	for _, field := range c.moving {
		if int(field) < c.count {
			c.last[field] += c.step[field]
		}
	}
	if c.count < 2 || c.count > mostFields || uint64(c.last[0]) >= uint64(len(r.functions)) {
		r.fail("a call before byte %d is impossible", r.offset)
	}
	if r.err != nil {
		return
	}
	call.Index, call.StartNS = r.callCount, r.facts.EndNS+call.GapNS
	r.callCount, r.facts.EndNS = r.callCount+1, call.StartNS+call.NS
	call.Function, call.Number, call.Failed = r.functions[c.last[0]], uint8(c.last[0]), c.last[1] < 0
	call.Activity, call.result, call.arguments = call.Function.Activity, c.last[1], fields{r, c.last[2:c.count]}
	if r.isTransfer[call.Number] {
		r.followTransfer(call, c)
	} else {
		r.follow(call)
	}
	if r.Call != nil && r.err == nil {
		r.Call(call)
	}
}
