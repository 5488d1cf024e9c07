package blocks

func newSymptoms(d definition) (block, error) {
	return newClaims(d, "Symptoms", "reproduced", "did not reproduce")
}
