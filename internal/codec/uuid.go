package codec

import (
	"encoding/binary"
	"strconv"
)

// UUIDLen is the length of a dashed UUID.
const UUIDLen = 36

// PutUUID writes u in its dashed form.
func PutUUID(out *[UUIDLen]byte, u *[16]byte) {
	be := binary.BigEndian
	b, c := toHex(be.Uint32(u[4:])), toHex(be.Uint32(u[8:]))
	be.PutUint64(out[0:], toHex(be.Uint32(u[0:])))
	be.PutUint32(out[9:], uint32(b>>32))
	be.PutUint32(out[14:], uint32(b))
	be.PutUint32(out[19:], uint32(c>>32))
	be.PutUint32(out[24:], uint32(c))
	be.PutUint64(out[28:], toHex(be.Uint32(u[12:])))
	out[8], out[13], out[18], out[23] = '-', '-', '-', '-'
}

// ParseUUID decodes a UUID that is dashed, bare, dashed in braces or a URN. It returns
// halves because they stay in registers, where an array would be copied at each return.
func ParseUUID[S Text](name string, s S) (hi, lo uint64, err error) {
	const urn = "urn:uuid:"
	at := 0
	switch len(s) {
	case 32, UUIDLen:
	case UUIDLen + 2:
		if at = 1; s[0] != '{' {
			return 0, 0, CharError(name, s, 0, "'{'")
		}
		if s[UUIDLen+1] != '}' {
			return 0, 0, CharError(name, s, UUIDLen+1, "'}'")
		}
	case UUIDLen + len(urn):
		at = len(urn)
		for i := range at {
			if c := s[i]; c != urn[i] && (urn[i] == ':' || c != urn[i]-'a'+'A') {
				return 0, 0, CharError(name, s, i, "part of "+strconv.Quote(urn))
			}
		}
	default:
		return 0, 0, LengthError(name, s, "36, or 32 without dashes, 38 in braces, 45 as a URN")
	}

	var w0, w1, w2, w3 uint64
	dashes := true
	if len(s) == 32 {
		w0, w1 = load8(s, 0), load8(s, 8)
		w2, w3 = load8(s, 16), load8(s, 24)
	} else {
		t := s[at:][:UUIDLen]
		w0, w1 = load8(t, 0), load4(t, 9)<<32|load4(t, 14)
		w2, w3 = load4(t, 19)<<32|load4(t, 24), load8(t, 28)
		dashes = t[8] == '-' && t[13] == '-' && t[18] == '-' && t[23] == '-'
	}
	v0, bad0 := fromHex(w0)
	v1, bad1 := fromHex(w1)
	v2, bad2 := fromHex(w2)
	v3, bad3 := fromHex(w3)
	if !dashes || (bad0|bad1|bad2|bad3)&highBits != 0 {
		return 0, 0, uuidError(name, s, at)
	}
	return v0<<32 | v1, v2<<32 | v3, nil
}

// uuidError names the first wrong byte of the UUID that starts at s[at].
func uuidError[S Text](name string, s S, at int) error {
	if len(s) == 32 {
		return checkDigits(&hexDigits, name, s, 0, 32)
	}
	for _, digits := range []int{8, 4, 4, 4} {
		if err := checkDigits(&hexDigits, name, s, at, at+digits); err != nil {
			return err
		}
		if at += digits + 1; s[at-1] != '-' {
			return CharError(name, s, at-1, "'-'")
		}
	}
	return checkDigits(&hexDigits, name, s, at, at+12)
}
