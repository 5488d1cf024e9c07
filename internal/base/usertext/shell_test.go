package usertext

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

func TestAShellReadsTheWordsOfAShellLine(t *testing.T) {
	alphabet := []rune("#~ab=\\'\"`$ \t\n{}[]|&;<>()*?!%^,:é")
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"shot", "#12", "--out", "", "# two words"}
	for range 2000 {
		word := make([]rune, random.IntN(5))
		for i := range word {
			word[i] = alphabet[random.IntN(len(alphabet))]
		}
		words = append(words, string(word))
	}
	for _, shell := range []string{"sh", "bash"} {
		printed, err := exec.Command(shell, "-c", `printf '%s\0' `+ShellLine(words...)).Output()
		if err != nil || string(printed) != strings.Join(words, "\x00")+"\x00" {
			t.Errorf("%s read other words (%v)", shell, err)
		}
	}
}
