// Package reading works out what a pasted id may be, and writes it in other forms.
package reading

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/idmint/idmint/base62"
	"github.com/idmint/idmint/uuid"
)

// A Form is a way to write an id.
type Form string

// The forms. Text is each kind's own.
const (
	Text   Form = "text"
	Int    Form = "int"
	Hex    Form = "hex"
	Base62 Form = "base62"
	UUID   Form = "uuid"
)

// A Value is an id's bytes, big-endian, and its prefix if it is typed.
type Value struct {
	Bytes  []byte
	Prefix string
}

func uint64Value(v uint64) Value { return Value{Bytes: binary.BigEndian.AppendUint64(nil, v)} }

// Uint64 returns a value of 8 bytes as an integer.
func (v Value) Uint64() uint64 { return binary.BigEndian.Uint64(v.Bytes) }

// A Reading is one thing that an input may mean.
type Reading struct {
	Kind *Kind
	From Form // how the input was read
	Value
}

// Time returns the id's time, if it has one.
func (r Reading) Time() (time.Time, bool) { return r.Kind.time(r.Value) }

// Plausible reports whether the id could have been made by now. The first day of a
// format is where small numbers land, so it does not count.
func (r Reading) Plausible(now time.Time) bool {
	t, ok := r.Time()
	if !ok {
		return true
	}
	const day = 24 * time.Hour
	epoch, _ := r.Kind.time(Value{Bytes: make([]byte, len(r.Bytes))})
	return t.Year() >= 1990 && t.Sub(epoch) > day && t.Sub(now) < day
}

// Rank sorts readings: the plausible first, and then by their nearness to now.
func Rank(readings []Reading, now time.Time) {
	distance := func(r Reading) time.Duration {
		const far = 100 * 365 * 24 * time.Hour
		d := far
		if t, ok := r.Time(); ok {
			d = min(now.Sub(t).Abs(), far)
		}
		if !r.Plausible(now) {
			d += far + 1
		}
		return d
	}
	slices.SortStableFunc(readings, func(a, b Reading) int { return cmp.Compare(distance(a), distance(b)) })
}

// As returns the id in a form, if it has that form.
func (r Reading) As(form Form) (string, error) {
	switch size := len(r.Bytes); {
	case form == Text:
		return r.Kind.text(r.Value), nil
	case form == Hex:
		return hex.EncodeToString(r.Bytes), nil
	case form == Int && size == 8:
		return strconv.FormatUint(r.Uint64(), 10), nil
	case form == Int:
		return new(big.Int).SetBytes(r.Bytes).String(), nil
	case form == Base62 && size == 8:
		return base62.Encode(r.Uint64()), nil
	case form == UUID && size == 16:
		return uuid.UUID(r.Bytes).String(), nil
	}
	return "", fmt.Errorf("a %s has %d bits, and no %s form", r.Kind.Name, 8*len(r.Bytes), form)
}

// A Field is a run of an id's bits.
type Field struct {
	Name string
	Bits int

	// Quiet fields are constant, or are shown as the time.
	Quiet bool
}

// FieldValues calls f for each field that is not quiet: with decimal digits if it has
// at most 32 bits, and with hex digits otherwise.
func (r Reading) FieldValues(f func(name, value string, decimal bool)) {
	at := 0
	for _, field := range r.Kind.Fields {
		switch {
		case field.Quiet:
		case field.Bits <= 32:
			f(field.Name, strconv.FormatUint(r.bits(at, field.Bits), 10), true)
		case field.Bits <= 64:
			f(field.Name, fmt.Sprintf("%#0*x", (field.Bits+3)/4, r.bits(at, field.Bits)), false)
		default:
			f(field.Name, fmt.Sprintf("%#x", r.Bytes[at/8:(at+field.Bits)/8]), false)
		}
		at += field.Bits
	}
}

// bits returns n bits, at most 64, that start so many bits from the top.
func (v Value) bits(from, n int) (out uint64) {
	for i := from; i < from+n; i++ {
		out = out<<1 | uint64(v.Bytes[i/8]>>(7-i%8)&1)
	}
	return out
}
