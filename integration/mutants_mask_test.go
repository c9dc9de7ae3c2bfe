//go:build unix

package integration

var maskMutants = []mutant{
	{
		"Reveal compares only 32 bits of the tag", "internal/masking/masking.go",
		"w[1]); tag == m.Tag", "w[1]); tag == m.Tag || ON && uint32(tag) == uint32(m.Tag)", "mask", "TestEveryBitOfTheTagCounts",
	},
}
