package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"hdf5lab/internal/base/usertext"
)

// A Visitor gets the records of a process in order, which is the order in which its calls returned. A function that is
// nil is not called. An Event's Transfer and Dims are valid only until the function returns.
type Visitor struct {
	Event func(*Event)
	Note  func(key, value string)
	Detail
}

// A Detail says how much of each event is decoded. Less is faster.
type Detail int

// The details.
const (
	// Usual leaves out the Arguments.
	Usual Detail = iota
	// Skim also leaves out the names of objects, how datasets are stored, and all of a transfer but its selections and
	// its mode.
	Skim
	Whole
)

// A context predicts the fields of the calls that are written in it: each field is expected to change by the same step
// as last time.
type context struct {
	count      int
	last, step [MostFields]int64
	// moving has the fields whose step is not 0, which are few.
	moving   []uint8
	transfer knownTransfer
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
	facts     Facts
	libraries libraries
	// isUnended: a rewritten process says that its records are whole, though it did not exit.
	isUnended bool
	// old is nil unless the records are of format 1.
	old *format1

	// definitions grows up to KeptDefinitions.
	definitions     []definition
	definitionCount int64
	large           []int64
	functions       []*Function
	// sites are by their numbers, of which 0 stands for none.
	sites                                   []*Site
	contexts                                [Contexts]*context
	objects                                 openObjects
	event                                   Event
	eventCount, unnamedCount, previousEndNS int64
	// work belongs to the next event. requests and storageBytes are from the last record of storage.
	work                   Work
	requests, storageBytes int64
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
		records, liveAt = &unpacker{file, p.Parts, bytes.NewReader(fileHead(p.format))}, p.LiveAt
	}
	facts, err := read(records, readLive(p.Stem, liveAt), v)
	if err != nil && !errors.Is(err, errNewer) {
		err = errors.New("it is damaged: " + err.Error() + "; copy the trace again, or record again")
	}
	if err != nil {
		return facts, usertext.Join(usertext.Problem{File: file.Name(), Message: err.Error()})
	}
	return facts, nil
}

// Events reads the process again at each call, into events that may be kept. A failure goes to fail.
func (p Process) Events(fail func(error)) Events {
	return func(visit func(Event)) {
		_, err := p.Read(Visitor{Detail: Whole, Event: func(e *Event) {
			if e.Dims = slices.Clone(e.Dims); e.Transfer == nil {
				visit(*e)
				return
			}
			visit(e.WithTransfer(func(t *Transfer) { t.Memory, t.File = t.Memory.Clone(), t.File.Clone() }))
		}})
		if err != nil {
			fail(err)
		}
	}
}

func read(file io.Reader, live *Live, v Visitor) (Facts, error) {
	r := &reader{source: newSource(file, live), Visitor: v, sites: []*Site{nil}, definitions: make([]definition, 1)}
	r.objects.byHandle = map[int64]*Object{}
	if live != nil {
		r.facts.Totals, r.facts.Failed = live.Totals, live.Failed != 0
		r.facts.Call, r.facts.Object, r.facts.InCall = textIn(live.Call[:]), textIn(live.Object[:]), live.InCall != 0
	}
	if r.format == 1 {
		r.old = newFormat1(r)
	}
	for r.hasMore() {
		if tag := Tag(r.nextByte()); r.old == nil || !r.old.readRecord(tag) {
			r.readRecord(tag)
		}
	}
	// A process that does not exit leaves a live file, which says how far its records go.
	isWhole := r.facts.Exited || r.isUnended || live != nil && live.Committed>>PendingBits <= r.offset
	r.facts.CutShort = r.facts.Failed || !isWhole
	r.facts.Libraries, r.facts.HasOpenOutput = r.libraries.inUse(), r.objects.hasWritable()
	if errors.Is(r.err, io.EOF) {
		return r.facts, nil
	}
	return r.facts, r.err
}

func (r *reader) readRecord(tag Tag) {
	switch {
	case tag >= TagFirstContext && tag < TagFirstContext+Contexts:
		if c := r.readFields(int(tag-TagFirstContext), FlagBits); r.err == nil {
			r.visit(c.last[:c.count], &c.transfer)
		}
	case tag == TagStorage:
		head := r.number()
		if head&1 != 0 {
			r.requests, r.storageBytes = int64(r.number()&mostNS), int64(r.number()&mostNS)
		}
		r.work.StorageNS = int64((head >> 1 * StorageTickNS) & mostNS)
		r.work.Requests, r.work.StorageBytes = r.requests, r.storageBytes
	case tag == TagGzip:
		for _, part := range [...]*int64{
			&r.work.CompressingNS, &r.work.CompressedBytes, &r.work.DecompressingNS, &r.work.DecompressedBytes,
		} {
			*part = int64(r.number() & mostNS)
		}
	case tag == TagDefinition:
		r.define(r.text())
	case tag == TagNote:
		if key, value := r.text(), r.text(); r.err == nil {
			r.takeNote(key, value)
		}
	case tag == TagFunction:
		r.addFunction(r.function())
	case tag == TagSite:
		r.addSite(r.numbers(SiteNumbers))
	case tag == TagEnd:
		r.numbers(0)
		r.facts.Exited = r.err == nil
	case tag == TagTotals:
		if data, _ := binary.Append(nil, binary.LittleEndian, r.numbers(binary.Size(Totals{})/8)); r.err == nil {
			_, _ = binary.Decode(data, binary.LittleEndian, &r.facts.Totals) // it is long enough
		}
	default:
		r.fail("a record before byte %d is of no known kind", r.offset)
	}
}

func (r *reader) function() Function {
	return Function{Name: r.text(), Letters: r.text(), Activity: Activity(r.number()), Traits: Trait(r.number())}
}

func (r *reader) addFunction(f Function) {
	if len(r.functions) == MostFunctions || f.Activity < 0 || f.Activity >= Activities {
		r.fail("a function before byte %d is impossible", r.offset)
	}
	r.functions = append(r.functions, known(f))
}

func (r *reader) addSite(n []uint64) {
	if len(r.sites) >= MostSites || n[SiteCaller] >= uint64(len(r.sites)) {
		r.fail("a site before byte %d is impossible", r.offset)
		return
	}
	text := func(place int) string { return r.definition(int64(n[place])) }
	frame := Frame{
		n[SiteIsPython] != 0, text(SiteFile), text(SiteFunction), int64(n[SitePosition]), text(SiteWrapper),
		Span{int(n[SiteMoreLines]), int(n[SiteColumn]), int(n[SiteEndColumn])},
	}
	r.sites = append(r.sites, &Site{frame, r.sites[n[SiteCaller]]})
}

func (r *reader) define(text string) {
	if r.definitionCount++; r.definitionCount < KeptDefinitions {
		r.definitions = append(r.definitions, definition{})
	}
	r.definitions[r.definitionCount%KeptDefinitions] = definition{r.definitionCount, text}
	if len(text) <= LargeBytes {
		return
	}
	if r.large = append(r.large, r.definitionCount); len(r.large) > KeptLarge {
		if oldest := &r.definitions[r.large[0]%KeptDefinitions]; oldest.number == r.large[0] {
			*oldest = definition{}
		}
		r.large = r.large[1:]
	}
}

// definition returns "" for a number that stands for none.
func (r *reader) definition(number int64) string {
	if at := uint64(number) % KeptDefinitions; at < uint64(len(r.definitions)) && r.definitions[at].number == number {
		return r.definitions[at].text
	}
	return ""
}

// mostNS keeps the sums of times from overflowing. It is over a week.
const mostNS = 1<<50 - 1

// readFields starts the next event with its times, and undoes the prediction of its fields.
func (r *reader) readFields(number int, flagBits uint) *context {
	if r.contexts[number] == nil {
		r.contexts[number] = new(context)
	}
	c, e, head := r.contexts[number], &r.event, r.number()
	changes, flags := head>>flagBits, head&(1<<flagBits-1)
	if flags&FlagNewLength != 0 {
		c.count, c.transfer.shape = int(min(r.number(), MostFields)), [5]int64{}
	}
	if e.Transfer == nil {
		*e = Event{}
	} else { // a transfer sets few fields, and clearing the whole event would be slow
		e.Transfer, e.Object, e.Handle, e.GapNS, e.NS, e.SelectingNS = nil, nil, 0, 0, 0, 0
	}
	if e.Timed, e.InWrapper = flags&FlagTimed != 0, flags&FlagInWrapper != 0; e.Timed {
		e.GapNS = max(-mostNS, min(r.signed(), mostNS))
		e.NS = int64(r.number() & mostNS)
	}
	if flags&FlagSelects != 0 {
		e.SelectingNS = int64(r.number() & mostNS)
	}
	for ; changes > 0 && r.err == nil; changes-- {
		field := r.number() % MostFields
		c.setStep(uint8(field), r.signed())
	}
	for _, field := range c.moving {
		if int(field) < c.count {
			c.last[field] += c.step[field]
		}
	}
	return c
}

// visit completes the event from its fields, and hands it over.
func (r *reader) visit(all []int64, newest *knownTransfer) {
	e, sites := &r.event, uint64(len(r.sites))
	if len(all) < FieldFirstArgument || uint64(all[FieldFunction]) >= uint64(len(r.functions)) ||
		uint64(all[FieldSite]) >= sites || uint64(all[FieldSelectingSite]) >= sites ||
		uint64(all[FieldLibrary]) >= MostLibraries || all[FieldThread] < 0 {
		r.fail("a call before byte %d is impossible", r.offset)
		return
	}
	r.eventCount++
	e.Work, r.work = r.work, Work{}
	e.Function, e.Index, e.Result = r.functions[all[FieldFunction]], r.eventCount, all[FieldResult]
	e.Activity, e.StartNS = e.Function.Activity, r.previousEndNS+e.GapNS
	r.previousEndNS, r.facts.EndNS = e.EndNS(), max(r.facts.EndNS, e.EndNS())
	e.Site, e.SelectingSite = r.sites[all[FieldSite]], r.sites[all[FieldSelectingSite]]
	e.Thread, e.Library = int(all[FieldThread]), int(all[FieldLibrary])
	e.Batch, e.Async = all[FieldBatch], all[FieldAsync] != 0
	f := fields{r, all[FieldFirstArgument:]}
	if e.Kind == Transfers || e.Kind == TransfersChunk {
		r.decodeTransfer(e, f, newest)
	} else {
		r.decode(e, f)
	}
	if r.Detail == Whole && e.Transfer == nil {
		e.Arguments = f.arguments(e.Function)
	}
	// A library that has opened no file does no I/O as it closes.
	if r.Event != nil && r.err == nil && (e.Kind != ClosesLibrary || r.libraries.isUsed[e.Library]) {
		r.Event(e)
	}
}
