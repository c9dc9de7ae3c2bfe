// Package mask gives a 64-bit id a public form that shows neither its time nor its
// order. The database keeps the ordered integer; the world sees 22 characters.
//
// A masked id is no capability: whoever has seen one can present it, so check
// ownership as ever. One id always has the same masked form under one key and
// label, so that two sightings can be linked.
//
// The form is a single AES block: the first 8 bytes of the label's SHA-256, then
// the id, big-endian. Each half of the encrypted block is written in Base62. Made-up
// text is accepted with a chance of 2^-64 for each key.
package mask

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/codec"
)

const name = "mask"

// A Mask hides and reveals the ids of one entity. It is safe for concurrent use.
// Make one with [New].
type Mask[T ~int64 | ~uint64] struct {
	label string
	tag   uint64

	// The keys are behind a function because package fmt, loggers and dumpers
	// can look inside any other kind of value.
	ciphers func() []cipher.Block
}

// New returns a Mask. The label names the entity, such as "user", so that text
// made for one does not open as another.
//
// Hide uses key, and Reveal also tries olderKeys. A new key therefore changes every
// id's public form, while the old forms go on opening. Each key is 16, 24 or 32
// random bytes; any other length is [idmint.ErrOption].
func New[T ~int64 | ~uint64](label string, key []byte, olderKeys ...[]byte) (*Mask[T], error) {
	var blocks []cipher.Block
	for i, k := range append([][]byte{key}, olderKeys...) {
		block, err := aes.NewCipher(k)
		if err != nil {
			return nil, fmt.Errorf("%s: %w: key %d has %d bytes, want 16, 24 or 32", name, idmint.ErrOption, i+1, len(k))
		}
		blocks = append(blocks, block)
	}
	sum := sha256.Sum256([]byte(label))
	return &Mask[T]{label, binary.BigEndian.Uint64(sum[:]), func() []cipher.Block { return blocks }}, nil
}

// Hide returns the 22 characters that stand for id.
func (m *Mask[T]) Hide(id T) string {
	var block [aes.BlockSize]byte
	hi, lo := apply(m.ciphers()[0].Encrypt, &block, m.tag, uint64(id))
	var text [2 * codec.RadixLen]byte
	return string(codec.AppendBase62(codec.AppendBase62(text[:0], hi), lo))
}

// Reveal returns the id that s stands for. Text that was changed, or made for
// another label or under an unknown key, is [idmint.ErrSyntax], or
// [idmint.ErrRange] if a half exceeds 64 bits.
func (m *Mask[T]) Reveal(s string) (T, error) {
	if len(s) != 2*codec.RadixLen {
		return 0, codec.LengthError(name, s, "22")
	}
	hi, err := codec.Base62At(name, s, 0)
	if err != nil {
		return 0, err
	}
	lo, err := codec.Base62At(name, s, codec.RadixLen)
	if err != nil {
		return 0, err
	}
	var block [aes.BlockSize]byte
	for _, c := range m.ciphers() {
		if tag, id := apply(c.Decrypt, &block, hi, lo); tag == m.tag {
			return T(id), nil
		}
	}
	return 0, codec.SyntaxError(name, s, "it was not made for the label "+codec.Quote(m.label)+" under any of the keys")
}

// apply runs a cipher over two halves, with block as its scratch space.
func apply(crypt func(dst, src []byte), block *[aes.BlockSize]byte, hi, lo uint64) (uint64, uint64) {
	binary.BigEndian.PutUint64(block[:8], hi)
	binary.BigEndian.PutUint64(block[8:], lo)
	crypt(block[:], block[:])
	return binary.BigEndian.Uint64(block[:8]), binary.BigEndian.Uint64(block[8:])
}
