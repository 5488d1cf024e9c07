package cure

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
)

func TestACureIsOneStringOfJSON(t *testing.T) {
	c := Rewriting("join").And(SetFor("/a.b/*", "chunk-cache", "8MiB")).And(Set("hint.cb_nodes", 4)).
		And(Repacking("/tas", "10x4"))
	const want = `"rewrite.join=4MiB chunk-cache./a.b/*=8MiB hint.cb_nodes=4 input./tas=10x4"`
	var read Cure
	written, _ := json.Marshal(c)
	if err := json.Unmarshal(written, &read); err != nil || string(written) != want || !slices.Equal(read, c) {
		t.Errorf("%s reads as %#v: %v", written, read, err)
	}
	if json.Unmarshal([]byte(`"faster"`), &read) == nil {
		t.Error("a word without a value was read")
	}
}

func TestTheFirstValueOfAKeyStays(t *testing.T) {
	c := SetFor("/a", "chunk", "4x4").And(SetFor("/a", "chunk", "8x8")).And(SetFor("/ab", "chunk", "2x2"))
	if got := c.Settings(); !maps.Equal(got, map[string]string{"chunk./a": "4x4", "chunk./ab": "2x2"}) {
		t.Error(got)
	}
}

func TestCuresThatDoNotApplyOrRepeatAreLeftOut(t *testing.T) {
	all := Distinct([]Cure{Set("a", 1).If(false), Set("b", 2).If(true), Set("b", 3), Set("b", 2)})
	if got := Words(all, "|"); got != "b=2|b=3" {
		t.Error(got)
	}
}

func TestOnlySomeRewritesRestructure(t *testing.T) {
	if Rewriting("join").And(Set("layout", "chunked")).Restructures() || !Rewriting("one-table").Restructures() {
		t.Error("the table of rewrites says otherwise")
	}
}
