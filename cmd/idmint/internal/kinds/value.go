package kinds

import (
	"encoding/binary"
	"math/big"
	"strconv"
	"strings"

	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/uuid"
)

// maxSize is the size in bytes of the widest kind, KSUID.
const maxSize = 20

// A Value is an id's bits, as a big-endian number, and its prefix if it is typed.
type Value struct {
	bytes  [maxSize]byte
	Prefix string
}

// IntegerValue returns the Value of a 64-bit id.
func IntegerValue[T ~int64 | ~uint64](n T) (v Value) {
	binary.BigEndian.PutUint64(v.bytes[maxSize-8:], uint64(n))
	return v
}

// UUIDValue returns the Value of a 128-bit id.
func UUIDValue(u uuid.UUID) (v Value) {
	copy(v.bytes[maxSize-len(u):], u[:])
	return v
}

// Uint64 returns the lowest 64 bits.
func (v Value) Uint64() uint64 { return binary.BigEndian.Uint64(v.bytes[maxSize-8:]) }

// UUID returns the lowest 128 bits.
func (v Value) UUID() uuid.UUID { return uuid.UUID(v.bytes[maxSize-16:]) }

func (v Value) number() *big.Int { return new(big.Int).SetBytes(v.bytes[:]) }

// valueOf returns n, which was read from s, if it fits in size bytes.
func valueOf(n *big.Int, size int, name, s string) (v Value, err error) {
	if n.BitLen() > 8*size {
		return v, tooLarge(name, s, 8*size)
	}
	n.FillBytes(v.bytes[:])
	return v, nil
}

func tooLarge(name, s string, bits int) error {
	return codec.RangeError(name, s, "the value exceeds 2^"+strconv.Itoa(bits)+"-1")
}

// The digits of package big, and those of other libraries' ids, in rising order.
const (
	bigDigits    = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	base62Digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	crockford    = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
)

// A numeral is a way to write a number at a fixed width.
type numeral struct {
	digits  string
	width   int
	padBits uint            // zero bits after the number
	fold    func(rune) rune // if set, gives the digit that a character is read as
}

// parse reads s as a number of at most size bytes. The name starts any error.
func (n numeral) parse(name, s string, size int) (Value, error) {
	if len(s) != n.width {
		return Value{}, codec.LengthError(name, s, strconv.Itoa(n.width))
	}
	text := []byte(s)
	for i, c := range text {
		if n.fold != nil {
			c = byte(n.fold(rune(c&0x7f))) | c&0x80
		}
		d := strings.IndexByte(n.digits, c)
		if d < 0 {
			return Value{}, codec.CharError(name, s, i, "one of its digits")
		}
		text[i] = bigDigits[d]
	}
	number, _ := new(big.Int).SetString(string(text), len(n.digits)) // it has only digits
	if number.Sign() != 0 && number.TrailingZeroBits() < n.padBits {
		return Value{}, codec.CharError(name, s, len(s)-1, "a possible last digit")
	}
	return valueOf(number.Rsh(number, n.padBits), size, name, s)
}

func (n numeral) append(b []byte, v Value) []byte {
	text := new(big.Int).Lsh(v.number(), n.padBits).Text(len(n.digits))
	for _, c := range []byte(strings.Repeat("0", n.width-len(text)) + text) {
		b = append(b, n.digits[strings.IndexByte(bigDigits, c)])
	}
	return b
}
