package trace

// This file has the constants of the format, which README.md describes. `make generate` gives them to the C
// code, so it imports nothing. A number that a release has written never changes its meaning within one format.

// Format is the version that this release writes, and the newest that it reads.
const Format = 2

// A file of calls starts with Magic and the format. Parts follow, each with a head of its size and its checksum.
const (
	Magic         = "H5LTRACE"
	PartHeadBytes = 8
	PartBytes     = 32 << 10
)

// From the rank OwnFileRanks on, the processes of a node share one pack of parts, and one live file of slots.
const (
	OwnFileRanks  = 8
	EntryMagic    = "H5LP"
	LiveSlotBytes = 64 << 10
)

// RankVariables are those by which launchers tell a process its rank, separated by spaces.
const RankVariables = "OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK PALS_RANKID SLURM_PROCID"

// An EntryHead stands before each part in a pack. A process's first part is empty, and has its slot plus one in place
// of the checksum.
type EntryHead struct {
	Magic [4]byte
	Rank  uint32
	ID    uint64
}

// The sizes of the arrays in Totals.
const SizeBins, MostKnobs = 10, 40

// Totals are what a process counts beside its calls.
type Totals struct {
	// System has the system calls inside HDF5 calls: writes, then reads.
	System [2]struct {
		Bytes uint64
		Sizes [SizeBins]uint64
	}
	ProtectingNS uint64
	// Applied counts the lists that took each knob, in the order of the note "knobs".
	Applied [MostKnobs]uint64
}

// PendingBits is the number of low bits of Live.Committed that count the bytes of whole records in Pending. The other
// bits are the size of the file of calls.
const PendingBits = 20

// Live is mapped from a file while its process runs. The file is removed when the process exits.
type Live struct {
	Committed      uint64
	InCall, Failed uint32
	Call           [32]byte
	Object         [96]byte
	Totals         Totals
	Pending        [PartBytes]byte
}

// A Tag starts each record.
type Tag int

// The tags. One from TagFirstContext on starts a call, and names the context that predicts its fields.
const (
	TagDefinition Tag = iota
	TagNote
	TagFunction
	TagTotals
	TagEnd
	TagSite
	// These two say where the time of the next call has gone: see Work.
	TagStorage
	TagGzip
	TagFirstContext Tag = 8
)

// StorageTickNS is the unit of the time in a record of storage.
const StorageTickNS = 64

// The flags in the head of a call. The count of its changed fields lies above them.
const (
	FlagNewLength = 1 << iota
	FlagTimed
	FlagSelects
	FlagInWrapper
	FlagBits = iota
)

// The fields that every call starts with.
const (
	FieldFunction = iota
	FieldResult
	FieldSite
	FieldSelectingSite
	FieldThread
	FieldLibrary
	FieldBatch
	FieldAsync
	FieldFirstArgument
)

// The fields of a type, which has the letter t.
const (
	TypeDefinition = iota
	TypeBytes
	TypeMembers
	TypeFields
)

// The fields of a file access list, which has the letter a. The hints of a MultiDriver are its members, and the
// increment of a FamilyDriver is the size of one.
const (
	AccessDefinition = iota
	AccessDriver
	AccessMembers
	AccessHints
	AccessCollectiveReads
	AccessIncrement
	AccessBackingStore
	AccessFields
)

// The fields of a transfer list, which has the letter d.
const (
	ListDefinition = iota
	ListAskedMode
	ListUsedMode
	ListActualMode
	ListCauses
	ListFields
)

// The fields of a transfer's buffer, which has the letter b.
const (
	BufferSampleFile = iota
	BufferSampleOffset
	BufferSampleBytes
	BufferMeanLength
	BufferPages
	BufferStoredBytes
	BufferSkippedFilters
	BufferFields
)

// The numbers of a site's record.
const (
	SiteCaller = iota
	SiteIsPython
	SiteFile
	SitePosition
	SiteFunction
	SiteWrapper
	SiteMoreLines
	SiteColumn
	SiteEndColumn
	SiteNumbers
)

// What a reader has to keep: so many of the newest definitions, of the large ones among them, and of all else.
const (
	KeptDefinitions     = 4096
	KeptLarge           = 8
	LargeBytes          = 16 << 10
	MostDefinitionBytes = 16 << 20
	Contexts            = 120
	MostFields          = 160
	MostFunctions       = 512
	MostSites           = 1 << 17
	MostLibraries       = 6
)

// MostReplayedThreads bounds those of one process in a replay. Later threads of the program share them.
const MostReplayedThreads = 256

// NameWidths is the factor of a name's number. Below it lies the width to which zeros pad that number.
const NameWidths = 32

// The ranks of a dataspace that has no dimensions and is no scalar.
const NullRank, UnfollowedRank = -1, -2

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

// A Trait is a fact about a function. Several are joined by |.
type Trait uint64

// The traits.
const (
	// Named: its second argument is a name below its first.
	Named Trait = 1 << iota
	// NoID: its first argument is no identifier.
	NoID
	// Opaque: it moves data or makes objects in a way that is not followed.
	Opaque
	// Local: it reads no metadata, so one rank may call it alone.
	Local
	// Closes: it ends its first argument.
	Closes
	// OnAttribute: it is on an attribute. With ByName, its second argument names the attribute's object.
	OnAttribute
	ByName
	// Async: it has the place in the source before its arguments, and an event set after them.
	Async
	// Multi: it makes several transfers, whose arguments are in arrays.
	Multi
)

// A Kind says what a function does, as far as the recorder, the replayer or a rule has to know. It is not in a trace.
type Kind int

// The kinds of HDF5's functions.
const (
	// OtherCall is recorded and replayed by its letters alone. PassesThrough is not recorded.
	OtherCall Kind = iota
	PassesThrough
	ClosesLibrary
	CreatesFile
	OpensFile
	ReopensFile
	FlushesFile
	FlushesObject
	StartsSWMR
	Refreshes
	ClosesObject
	// Releases closes an object, or else a dataspace, a type or a list.
	Releases
	CreatesDataset
	OpensDataset
	// OpensObject opens one of any type by its name. OpensOther has no access list for a dataset, or takes no name.
	OpensObject
	OpensOther
	CreatesGroup
	CommitsType
	GetsCreationList
	Resizes
	// Extends is the old way to resize, which never shrinks.
	Extends
	Transfers
	TransfersChunk
	AsksForChunks
	LinksObject
	// Unlinks makes a path lead to another object, or to none.
	Unlinks
	AsksForLink
	CopiesObject
	CreatesAttribute
	OpensAttribute
	WritesAttribute
	DeletesAttribute
	RenamesAttribute
	// MakesReference and OpensReference are for the references of HDF5 1.12. The older ones fit the other kinds.
	MakesOldReference
	MakesReference
	OpensReference
	// These change what later calls record.
	SetsCommunicator
	CopiesList
	ChangesList
	SelectsInList
	AsksForChunkShape
	RegistersFilter
	SelectsHyperslab
	SelectsNone
	OffsetsSelection
	ChangesSpace
	ConvertsValues
	// The kinds of the trace's own functions, which functions.go describes.
	Adopts
	Describes
	GivesName
	RenamesFile
	Copies
	Broadcasts
	Awaits
	Signals
	WorksInWrapper
	Kinds
)

// A Driver is how HDF5 reaches a file.
type Driver int

// The drivers. An OtherDriver, such as that for a file object of Python, is replayed as the POSIXDriver.
const (
	POSIXDriver Driver = iota
	MPIDriver
	OtherDriver
	CoreDriver
	StdioDriver
	// These two spread a file over several. The split driver is a MultiDriver.
	FamilyDriver
	MultiDriver
	// ImageDriver: the file starts as an image in memory, or its content is otherwise out of a replay's reach.
	ImageDriver
)

// Pages says what a large read has met in its buffer. It pays for the page faults of fresh memory.
type Pages int

// The kinds of pages.
const (
	UsedPages Pages = iota
	FreshPages
	FreshHugePages
	// EchoedPages is for a write, whose buffer has exactly what the thread has read last.
	EchoedPages
)

// The arguments of the function "wrapper".
const (
	WrapperWaits = iota
	WrapperConverts
	// WrapperSurrounds is the sum of many short times before the first recorded call in a package, and after the last.
	// It is no interval.
	WrapperSurrounds
)

// HugePagesFromBytes is the size from which NumPy asks for huge pages.
const HugePagesFromBytes = 4 << 20

// The flags of a dataset's storage. Its deflate level lies between them, from the bit StorageGzipShift on.
const (
	StorageKnown = 1 << iota
	StorageChunked
	StorageFiltered
	StorageLossless
	StorageFills
	StorageLarge
	StorageCreated
	StorageGrows
	StorageGzipShift = 8
	StorageVirtual   = 1 << 12
	StorageBigEndian = 1 << 13
	// StorageOtherFilters: it has one that is not deflate.
	StorageOtherFilters = 1 << 14
)
