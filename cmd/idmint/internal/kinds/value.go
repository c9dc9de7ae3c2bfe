package kinds

import (
	"encoding/binary"
	"math/big"
	"math/bits"

	"github.com/idmint/idmint/uuid"
)

// maxSize is the size in bytes of the widest kind, KSUID.
const maxSize = 20

// A Value is an id's bits, as a number, and its prefix if it is typed.
type Value struct {
	top, high, low uint64
	Prefix         string
}

// Uint64Value returns the Value of a 64-bit id.
func Uint64Value(v uint64) Value { return Value{low: v} }

// UUIDValue returns the Value of a 128-bit id.
func UUIDValue(u uuid.UUID) Value {
	return Value{high: binary.BigEndian.Uint64(u[:8]), low: binary.BigEndian.Uint64(u[8:])}
}

// Uint64 returns the lowest 64 bits.
func (v Value) Uint64() uint64 { return v.low }

// UUID returns the lowest 128 bits.
func (v Value) UUID() (u uuid.UUID) {
	binary.BigEndian.PutUint64(u[:8], v.high)
	binary.BigEndian.PutUint64(u[8:], v.low)
	return u
}

// bytes returns the number, big-endian.
func (v Value) bytes() (b [maxSize]byte) {
	binary.BigEndian.PutUint32(b[:4], uint32(v.top))
	*(*[16]byte)(b[4:]) = v.UUID()
	return b
}

func (v Value) bigInt() *big.Int {
	b := v.bytes()
	return new(big.Int).SetBytes(b[:])
}

func (v Value) bitLen() int {
	switch {
	case v.top != 0:
		return 128 + bits.Len64(v.top)
	case v.high != 0:
		return 64 + bits.Len64(v.high)
	}
	return bits.Len64(v.low)
}

// mulAdd returns v·m + a. The result must be below 2^192.
func (v Value) mulAdd(m, a uint64) Value {
	step := func(word, carry uint64) (sum, next uint64) {
		next, sum = bits.Mul64(word, m)
		sum, carry = bits.Add64(sum, carry, 0)
		return sum, next + carry
	}
	v.low, a = step(v.low, a)
	v.high, a = step(v.high, a)
	v.top = v.top*m + a
	return v
}

// divMod returns v/d and the remainder.
func (v Value) divMod(d uint64) (quotient Value, rest uint64) {
	v.top, rest = v.top/d, v.top%d
	v.high, rest = bits.Div64(rest, v.high, d)
	v.low, rest = bits.Div64(rest, v.low, d)
	return v, rest
}

// bitsAt returns the n bits, at most 64, that lie above the lowest shift bits.
func (v Value) bitsAt(shift, n int) uint64 {
	words := [...]uint64{v.low, v.high, v.top, 0}
	i, within := shift/64, shift%64
	return (words[i]>>within | words[i+1]<<(64-within)) & (1<<n - 1)
}
