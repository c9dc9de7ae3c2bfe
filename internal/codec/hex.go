package codec

import (
	"encoding/binary"
	"math"
)

// Hex is converted eight digits at a time, one to each byte of a uint64.

var hexDigits = newAlphabet("0123456789abcdefABCDEF", "a hex digit")

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// toHex returns the eight digits of v, first digit in the top byte.
func toHex(v uint32) uint64 {
	x := uint64(v)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & (0x0f * eachByte)
	letters := (x + 6*eachByte) >> 4 & eachByte
	return x + '0'*eachByte + letters*('a'-'0'-10)
}

// fromHex is the inverse of toHex, for either case. Unless all eight bytes are
// digits, bad has one of highBits set.
func fromHex(x uint64) (v, bad uint64) {
	// Adding 0x80-c sets the high bit of each ASCII byte that is at least c.
	lower := x | 0x20*eachByte
	digits := (x + (0x80-'0')*eachByte) &^ (x + (0x80-'9'-1)*eachByte)
	letters := (lower + (0x80-'a')*eachByte) &^ (lower + (0x80-'f'-1)*eachByte)
	v = x&(0x0f*eachByte) + x>>6&eachByte*9
	v = (v | v>>4) & 0x00ff00ff00ff00ff
	v = (v | v>>8) & 0x0000ffff0000ffff
	return (v | v>>16) & 0xffffffff, x | ^(digits | letters)
}

// load4 returns the four bytes from s[i], first byte on top.
func load4[S Text](s S, i int) uint64 {
	s = s[i : i+4]
	return uint64(uint32(s[0])<<24 | uint32(s[1])<<16 | uint32(s[2])<<8 | uint32(s[3]))
}

func load8[S Text](s S, i int) uint64 {
	s = s[i : i+8]
	return uint64(s[0])<<56 | uint64(s[1])<<48 | uint64(s[2])<<40 | uint64(s[3])<<32 |
		uint64(s[4])<<24 | uint64(s[5])<<16 | uint64(s[6])<<8 | uint64(s[7])
}

// AppendHex appends v as 16 lowercase digits.
func AppendHex(dst []byte, v uint64) []byte {
	dst = binary.BigEndian.AppendUint64(dst, toHex(uint32(v>>32)))
	return binary.BigEndian.AppendUint64(dst, toHex(uint32(v)))
}

// Hex returns v as 16 lowercase digits.
func Hex(v uint64) string {
	var buf [16]byte
	return string(AppendHex(buf[:0], v))
}

// ParseHex decodes s, which must be 16 digits for at most 2^63-1.
func ParseHex[S Text](name string, s S) (uint64, error) {
	if len(s) != 16 {
		return 0, LengthError(name, s, "16")
	}
	hi, bad1 := fromHex(load8(s, 0))
	lo, bad2 := fromHex(load8(s, 8))
	if (bad1|bad2)&highBits != 0 {
		return 0, checkDigits(&hexDigits, name, s, 0, 16)
	}
	if hi > math.MaxInt32 {
		return 0, tooLarge(name, s, math.MaxInt64)
	}
	return hi<<32 | lo, nil
}
