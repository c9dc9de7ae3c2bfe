package base62_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/base62"
	"github.com/idmint/idmint/internal/idtest"
)

func TestGolden(t *testing.T) {
	for v, text := range map[uint64]string{
		0: "00000000000", 1: "00000000001", 61: "0000000000z", 62: "00000000010",
		1000: "000000000G8", 1 << 22: "0000000Hb84", 1 << 41: "0000ciKbTd2", math.MaxUint64: "LygHa16AHYF",
	} {
		if got, err := base62.Decode(text); got != v || err != nil || base62.Encode(v) != text {
			t.Errorf("Decode(%q) = %d, %v; Encode(%d) = %q", text, got, err, v, base62.Encode(v))
		}
	}
	for _, text := range []string{"LygHa16AHYG", "zzzzzzzzzzz"} {
		_, err := base62.Decode(text)
		idtest.WantError(t, err, idmint.ErrRange, text)
	}
	_, err := base62.Decode("0000-000000")
	idtest.WantError(t, err, idmint.ErrSyntax, "'-' at position 5")
}

var parser = idtest.Parser{
	Parse: func(s string) (*big.Int, error) {
		v, err := base62.Decode(s)
		return new(big.Int).SetUint64(v), err
	},
	Reference: idtest.Pattern(`([0-9A-Za-z]{11})`, idtest.Base62, 64),
	Samples:   []string{"0d6salhsREG", "LygHa16AHYF"},
}

func TestDecode(t *testing.T) { parser.Test(t) }
func FuzzDecode(f *testing.F) { parser.Fuzz(f) }

func TestAppend(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		v := r.Uint64() >> r.IntN(64)
		b := base62.Append([]byte("id"), v)
		if got, err := parser.Reference(string(b[2:])); err != nil || got.Uint64() != v || string(b[:2]) != "id" {
			t.Fatalf("Append(%d) = %q", v, b)
		}
	}
	buf := make([]byte, 0, 11)
	idtest.WantAllocs(t, "Append", 0, func() { buf = base62.Append(buf[:0], 7) })
}

func Example() {
	text := base62.Encode(1000)
	v, err := base62.Decode(text)
	fmt.Println(text, v, err)
	// Output: 000000000G8 1000 <nil>
}
