package masking

import (
	"encoding/hex"
	"testing"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/idtest"
)

func unhex(s string) []byte { return idtest.Must(hex.DecodeString(s)) }

func maskWith(tag uint64, keySize int) Mask {
	key := make([]byte, keySize)
	for i := range key {
		key[i] = byte(i)
	}
	return Mask{Tag: tag, Keys: idtest.Must(NewKeys([][]byte{key}))}
}

// The vectors are those of RFC 3394, sections 4.1 to 4.3.
func TestKeyWrap(t *testing.T) {
	plain := [16]byte(unhex("00112233445566778899aabbccddeeff"))
	for keySize, words := range map[int][3]uint64{
		16: {0x1fa68b0a8112b447, 0xaef34bd8fb5a7b82, 0x9d3e862371d2cfe5},
		24: {0x96778b25ae6ca435, 0xf92b5b97c050aed2, 0x468ab8a17ad84e5d},
		32: {0x64e8c3f9ce0f5ba2, 0x63e9777905818a2a, 0x93c8191e7d6e8ae7},
	} {
		m, want := maskWith(0xa6a6a6a6a6a6a6a6, keySize), codec.Base62(words[0])+codec.Base62(words[1])+codec.Base62(words[2])
		if got := string(m.Append128(nil, plain)); got != want {
			t.Errorf("a key of %d bytes gives %s, want %s", keySize, got, want)
		}
		if got, current, err := m.Reveal128(new(Block), "mask", want, 0); got != plain || !current || err != nil {
			t.Errorf("%s opens as %x, %v", want, got, err)
		}
	}
}

func TestEveryBitOfTheTagCounts(t *testing.T) {
	m := maskWith(Tag("user"), 16)
	for bit := range 64 {
		other := maskWith(m.Tag^1<<bit, 16)
		_, _, err := m.Reveal64(new(Block), "mask", string(other.Append64(nil, 7)), 0)
		idtest.WantError(t, err, idmint.ErrSyntax)
		_, _, err = m.Reveal128(new(Block), "mask", string(other.Append128(nil, [16]byte{7})), 0)
		idtest.WantError(t, err, idmint.ErrSyntax)
	}
}
