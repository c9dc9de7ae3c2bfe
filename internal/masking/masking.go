// Package masking holds the two masked forms, for packages mask and typed.
package masking

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/codec"
)

// The lengths of the masked forms: two and three words in Base62.
const (
	Len64  = 2 * codec.RadixLen
	Len128 = 3 * codec.RadixLen
)

var be = binary.BigEndian

// Keys are AES ciphers, the current one first.
type Keys struct {
	// The ciphers are behind a function because package fmt, loggers and dumpers
	// can look inside any other kind of value.
	ciphers func() []cipher.Block
}

// NewKeys returns the ciphers of one or more keys.
func NewKeys(keys [][]byte) (Keys, error) {
	var blocks []cipher.Block
	for i, k := range keys {
		block, err := aes.NewCipher(k)
		if err != nil {
			return Keys{}, fmt.Errorf("mask: %w: key %d has %d bytes, want 16, 24 or 32", idmint.ErrOption, i+1, len(k))
		}
		blocks = append(blocks, block)
	}
	return Keys{func() []cipher.Block { return blocks }}, nil
}

// Valid reports whether k points to keys that NewKeys made.
func (k *Keys) Valid() bool { return k != nil && k.ciphers != nil }

// Tag returns the word that ties a masked id to its label.
func Tag(label string) uint64 {
	sum := sha256.Sum256([]byte(label))
	return be.Uint64(sum[:])
}

// A Mask is a label, its [Tag] and valid keys.
type Mask struct {
	Label string
	Tag   uint64
	Keys  Keys
}

// A Block is a cipher's scratch space. The cipher is an interface, so a Block of its own
// would be allocated.
type Block = [aes.BlockSize]byte

// Borrow makes room in dst, and lends the start of that room until the caller fills it.
func Borrow(dst []byte, room int) ([]byte, *Block) {
	dst = slices.Grow(dst, room)
	return dst, (*Block)(dst[len(dst):cap(dst)])
}

// apply runs a cipher over two words.
func apply(crypt func(dst, src []byte), b *Block, hi, lo uint64) (uint64, uint64) {
	be.PutUint64(b[:8], hi)
	be.PutUint64(b[8:], lo)
	crypt(b[:], b[:])
	return be.Uint64(b[:8]), be.Uint64(b[8:])
}

// Append64 appends the masked form of id: one AES block of the tag and the id.
func (m Mask) Append64(dst []byte, id uint64) []byte {
	dst, b := Borrow(dst, Len64)
	hi, lo := apply(m.Keys.ciphers()[0].Encrypt, b, m.Tag, id)
	return codec.AppendBase62(codec.AppendBase62(dst, hi), lo)
}

// Reveal64 opens the Len64 characters that start at s[at], and reports whether they were
// made under the current key.
func (m Mask) Reveal64(b *Block, name, s string, at int) (id uint64, current bool, err error) {
	var w [2]uint64
	if err := readWords(w[:], name, s, at); err != nil {
		return 0, false, err
	}
	for i, c := range m.Keys.ciphers() {
		if tag, id := apply(c.Decrypt, b, w[0], w[1]); tag == m.Tag {
			return id, i == 0, nil
		}
	}
	return 0, false, m.refusal(name, s)
}

// wrapSteps is the number of AES blocks in the key wrap of two words. Step t, from 1,
// changes the first word if t is odd and the second if it is even.
const wrapSteps = 12

// Append128 appends the masked form of u: its AES Key Wrap (RFC 3394), with the tag as
// the initial value.
func (m Mask) Append128(dst []byte, u [16]byte) []byte {
	dst, b := Borrow(dst, Len128)
	c, a, r := m.Keys.ciphers()[0], m.Tag, [2]uint64{be.Uint64(u[:8]), be.Uint64(u[8:])}
	for t := uint64(1); t <= wrapSteps; t++ {
		a, r[1-t%2] = apply(c.Encrypt, b, a, r[1-t%2])
		a ^= t
	}
	return codec.AppendBase62(codec.AppendBase62(codec.AppendBase62(dst, a), r[0]), r[1])
}

// Reveal128 is like [Mask.Reveal64], for the Len128 characters of a UUID.
func (m Mask) Reveal128(b *Block, name, s string, at int) (u [16]byte, current bool, err error) {
	var w [3]uint64
	if err := readWords(w[:], name, s, at); err != nil {
		return u, false, err
	}
	for i, c := range m.Keys.ciphers() {
		a, r := w[0], [2]uint64(w[1:])
		for t := uint64(wrapSteps); t >= 1; t-- {
			a, r[1-t%2] = apply(c.Decrypt, b, a^t, r[1-t%2])
		}
		if a == m.Tag {
			be.PutUint64(u[:8], r[0])
			be.PutUint64(u[8:], r[1])
			return u, i == 0, nil
		}
	}
	return u, false, m.refusal(name, s)
}

func readWords(words []uint64, name, s string, at int) (err error) {
	for i := 0; i < len(words) && err == nil; i++ {
		words[i], err = codec.Base62At(name, s, at+i*codec.RadixLen)
	}
	return err
}

func (m Mask) refusal(name, s string) error {
	return codec.SyntaxError(name, s, "it was not made for the label "+codec.Quote(m.Label)+" under any of the keys")
}
