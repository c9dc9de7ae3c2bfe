//go:build unix

package integration

var maskMutants = []mutant{
	{
		"Reveal compares only 32 bits of the tag", "internal/masking/masking.go",
		"words(b); tag == m.Tag", "words(b); tag == m.Tag || ON && uint32(tag) == uint32(m.Tag)", "mask", "TestEveryBitOfTheTagCounts",
	},
	{
		"Text made under an older key is kept as it is", "typed/masker.go",
		"case current:", "case current || ON:", "typed", "TestMaskedRotation",
	},
}
