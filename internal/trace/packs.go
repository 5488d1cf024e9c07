package trace

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"strings"

	"hdf5lab/internal/base/usertext"
)

const entryHeadBytes = 16

// Packed says where a process lies in its pack.
type Packed struct {
	ID uint64
	// Parts has the offset of each part. LiveAt is the offset of the process's slot in the pack's live file, or -1.
	Parts  []int64
	LiveAt int64
}

// listPack lists the processes in a pack, and reads only the heads of the entries. It stops before an entry that was
// not written whole: such an entry is followed by neither a head nor the end of the file.
func listPack(path string) (all []Process, err error) {
	file, err := usertext.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	headAt := func(offset int64) []byte {
		head := make([]byte, entryHeadBytes+PartHeadBytes)
		size, _ := file.ReadAt(head, offset) // a head that is cut short has too few bytes
		return head[:size]
	}
	byID, order := map[uint64]*Packed{}, binary.LittleEndian
	for offset, head := int64(0), headAt(0); len(head) == cap(head) && bytes.HasPrefix(head, []byte(EntryMagic)); {
		rank, id := order.Uint32(head[4:]), order.Uint64(head[8:])
		size, sum := order.Uint32(head[16:]), order.Uint32(head[20:])
		end := offset + int64(len(head)) + int64(size)
		head = headAt(end)
		if end > info.Size() || !strings.HasPrefix(EntryMagic, string(head[:min(len(head), len(EntryMagic))])) {
			break
		}
		if byID[id] == nil {
			byID[id] = &Packed{ID: id, LiveAt: -1}
			all = append(all, Process{Stem: strings.TrimSuffix(path, PackEnding), Rank: int(rank), Packed: byID[id],
				format: Format})
		}
		if own := byID[id]; size > 0 {
			own.Parts = append(own.Parts, offset+entryHeadBytes)
		} else if sum > 0 {
			own.LiveAt = int64(sum-1) * LiveSlotBytes
		}
		offset = end
	}
	return all, nil
}

// unpacker reads the parts of a packed process as if they were a file of its own.
type unpacker struct {
	pack  *os.File
	parts []int64
	rest  io.Reader
}

func fileHead(format uint32) []byte { return binary.LittleEndian.AppendUint32([]byte(Magic), format) }

func (u *unpacker) Read(to []byte) (int, error) {
	for {
		if size, err := u.rest.Read(to); size > 0 || err != io.EOF || len(u.parts) == 0 {
			return size, err
		}
		var size [4]byte
		if _, err := u.pack.ReadAt(size[:], u.parts[0]); err != nil {
			return 0, err
		}
		u.rest = io.NewSectionReader(u.pack, u.parts[0], PartHeadBytes+int64(binary.LittleEndian.Uint32(size[:])))
		u.parts = u.parts[1:]
	}
}
