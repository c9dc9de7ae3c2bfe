package idtest

import (
	"errors"
	"math/big"
	"regexp"
	"strings"
	"testing"

	"github.com/idmint/idmint"
)

// The alphabets, spelled out apart from the code under test.
const (
	Decimal = "0123456789"
	Hex     = Decimal + "abcdef"
	Base32  = "0123456789abcdefghjkmnpqrstvwxyz"
	Base58  = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	Base62  = Decimal + "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// A Reference is a slow, obvious parser. Its errors are the bare sentinels.
type Reference func(s string) (*big.Int, error)

// Pattern returns a Reference for the text that matches pattern. Its groups, less
// any dashes, are the digits of a number of at most the given bits.
func Pattern(pattern, alphabet string, bits int) Reference {
	re := regexp.MustCompile(`^(?:` + pattern + `)$`)
	return func(s string) (*big.Int, error) {
		groups := re.FindStringSubmatch(s)
		if groups == nil {
			return nil, idmint.ErrSyntax
		}
		digits := strings.ReplaceAll(strings.Join(groups[1:], ""), "-", "")
		if alphabet == Hex {
			digits = strings.ToLower(digits)
		}
		v := new(big.Int)
		for _, c := range digits {
			v.Mul(v, big.NewInt(int64(len(alphabet))))
			v.Add(v, big.NewInt(int64(strings.IndexRune(alphabet, c))))
		}
		if v.BitLen() > bits {
			return nil, idmint.ErrRange
		}
		return v, nil
	}
}

// A Parser pairs a parser under test with its reference.
type Parser struct {
	Parse     func(s string) (*big.Int, error)
	Reference Reference
	Samples   []string // one or more of each text form
}

func (p Parser) agree(t *testing.T, s string) {
	t.Helper()
	got, err := p.Parse(s)
	want, wantErr := p.Reference(s)
	switch {
	case !errors.Is(err, wantErr):
		t.Fatalf("parsing %.60q: error %v, want %v", s, err, wantErr)
	case err == nil && got.Cmp(want) != 0:
		t.Fatalf("parsing %q = %v, want %v", s, got, want)
	case err != nil && (len(err.Error()) > 400 || strings.ContainsAny(err.Error(), "\x00\n\x1b")):
		t.Fatalf("parsing %.60q: the message is long or has a raw control character: %q", s, err)
	}
}

// Test compares the two on every byte in every position of each sample, on the
// samples cut and padded, and on a megabyte.
func (p Parser) Test(t *testing.T) {
	t.Helper()
	for _, sample := range p.Samples {
		for i := range len(sample) {
			for c := range 256 {
				p.agree(t, sample[:i]+string([]byte{byte(c)})+sample[i+1:])
			}
			p.agree(t, sample[:i])
		}
		for _, pad := range []string{" ", "a", "0", "\n"} {
			p.agree(t, pad+sample)
			p.agree(t, sample+pad)
			p.agree(t, pad+sample+pad)
		}
		_, err := p.Parse(strings.Repeat(sample, 1<<20/len(sample)))
		if !errors.Is(err, idmint.ErrSyntax) || len(err.Error()) > 200 {
			t.Errorf("parsing a megabyte: %.300v; want a short ErrSyntax", err)
		}
	}
}

// Fuzz compares the two on the fuzzer's input.
func (p Parser) Fuzz(f *testing.F) {
	for _, s := range p.Samples {
		f.Add(s)
	}
	f.Fuzz(p.agree)
}
