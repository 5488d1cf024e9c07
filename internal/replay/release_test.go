package replay

import (
	"slices"
	"testing"
)

func TestATranslatedListHasOnlyWhatTheProgramChanged(t *testing.T) {
	const head = "\x00\x04"
	from := properties{
		"size":        "\x01",
		"cache_size":  "\x02size\x00",
		"gone":        "\x00",
		lowestFormat:  "\x00",
		highestFormat: "\x02",
	}
	to := properties{"size": "\x07", "cache_size": "\x08", lowestFormat: "\x01", highestFormat: "\x05"}
	own := translation{
		from: release{defaults: map[byte]properties{4: from}}, to: release{defaults: map[byte]properties{4: to}},
		known: map[string]string{},
	}
	for recorded, want := range map[string]string{
		"cache_size\x00\x02size\x00size\x00\x01gone\x00\x00":   "",
		"gone\x00\x01size\x00\x01\x09cache_size\x00\x03":       "size\x00\x01\x09cache_size\x00\x03",
		lowestFormat + "\x00\x02" + highestFormat + "\x00\x02": lowestFormat + "\x00\x05",
	} {
		if got := own.list(head + recorded + "\x00"); got != head+want+"\x00" {
			t.Errorf("%q becomes %q", recorded, got)
		}
	}
	const links, property = "\x00\x11", "external link fapl\x00"
	own.from.defaults[0x11] = properties{"external link fapl": "\x00", "size": "\x01"}
	own.to.defaults[0x11] = own.from.defaults[0x11]
	nested := head + "size\x00\x01cache_size\x00\x03\x00"
	got := own.list(links + property + "\x01\x01" + string(rune(len(nested))) + nested + "size\x00\x02\x00")
	if want := links + property + "\x01\x08\x0f\x00\x00\x00\x00\x00\x00\x00" +
		head + "cache_size\x00\x03\x00size\x00\x02\x00"; got != want {
		t.Errorf("a list inside a list becomes %q", got)
	}
	if !slices.Equal(own.lost, []string{"gone"}) {
		t.Errorf("the lost ones are %q", own.lost)
	}
}
