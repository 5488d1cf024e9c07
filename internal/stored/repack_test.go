package stored

import (
	"slices"
	"strings"
	"testing"
)

func compressedFile(storedChunks float64) File {
	return File{Name: "in.h5", Bytes: 1 << 20, Objects: []Object{{Name: "/"}, {
		Name: "/x", Address: 1, Dims: []float64{1000, 1 << 20}, Limits: []float64{1000, 1 << 20}, ElementBytes: 8,
		Chunk: []float64{1, 1 << 20}, StoredBytes: 1 << 20, StoredChunks: &storedChunks,
		Filters: []Filter{{ID: deflate}, {ID: fletcher32}}, Attributes: []Attribute{{Name: "a"}, {Name: "b"}},
	}}}
}

func TestTheBoundCountsWholeChunksThatDoNotShrink(t *testing.T) {
	request := Request{Changes: map[string]Change{"/x": {Chunk: []float64{999, 128}}}}
	const padded = 2 * 999 * 8 << 20
	if c, err := compressedFile(1000).Repack(request); err != nil || c.MostBytes < padded || c.MostBytes > 1.1*padded {
		t.Errorf("%+v, %v", c, err)
	}
	if _, err := compressedFile(499).Repack(request); err == nil || !strings.Contains(err.Error(), "ever written") {
		t.Errorf("a sparse dataset gives %v", err)
	}
	if c, err := compressedFile(1).Repack(Request{}); err != nil || c.MostBytes > 4<<20 {
		t.Errorf("a plain copy keeps a dataset sparse, but gives %+v, %v", c, err)
	}
}

func TestEachLossOfACopyIsNamed(t *testing.T) {
	for want, damage := range map[string]func(*File, *Object){
		"user block":       func(f *File, _ *Object) { f.UserBlock = "other" },
		"/x is missing":    func(f *File, _ *Object) { f.Objects = f.Objects[:1] },
		"its type":         func(_ *File, x *Object) { x.Type = "other" },
		"can grow":         func(_ *File, x *Object) { x.Limits[0]++ },
		"its checksums":    func(_ *File, x *Object) { x.Filters = x.Filters[:1] },
		"its filters":      func(_ *File, x *Object) { x.Filters = x.Filters[1:] },
		"its fill value":   func(_ *File, x *Object) { x.Fill = "other" },
		"in its attribute": func(_ *File, x *Object) { x.Attributes[0].Type = "other" },
		"the order of its": func(_ *File, x *Object) { slices.Reverse(x.Attributes) },
		"":                 func(_ *File, x *Object) { x.Chunk[0] = 7 },
	} {
		copied := compressedFile(1000)
		damage(&copied, &copied.Objects[1])
		err := Command{Argv: []string{"h5repack"}}.Compare(compressedFile(1000), copied)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", want, err)
		}
	}
}
