// Package kinds describes every format of id that the command knows, and holds the flags that
// choose among them. [Table] is the only list of them, so a kind that is added there reaches
// every subcommand.
package kinds

import (
	"cmp"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/snowflake"
)

// A Kind is a format of id.
type Kind struct {
	Name   string
	Size   int     // in bytes
	Fields []Field // from the top bit down

	// Grid is set if the kind's ids start with their time, and so sort by it.
	Grid *format.Grid

	// Library is set if idmint's library makes the kind.
	Library *Library

	// Typed is the kind that this one becomes with a prefix, if it takes one.
	Typed *Kind

	// GuessText and GuessInt say whether text, and an integer, are tried as this kind
	// when the user has named no kind.
	GuessText, GuessInt bool

	// Decimal is set if the kind's text is its integer, in decimal.
	Decimal bool

	// Evidence says how well the kind's text can be told from other text. It is no evidence
	// for a time before FirstYear. An integer in a link to one of Hosts is of this kind.
	Evidence  Evidence
	FirstYear int
	Hosts     []string

	// HasShape reports whether s has the length of the kind's text.
	HasShape func(s string) bool

	parse      func(s string) (Value, error)
	appendText func([]byte, Value) []byte
	time       func(Value) (time.Time, bool)

	layout snowflake.Layout // if Decimal is set

	// firstDated is the lowest id of a 64-bit kind that is too large for the key of a serial column.
	firstDated uint64

	// boundAs, if set, is the kind whose fields MinAt and MaxAt go by.
	boundAs *Kind

	// refine, if set, returns the kind that a value turns out to have.
	refine func(Value) *Kind
}

// IsUUID reports whether the kind is a UUID, of one version or of any.
func (k *Kind) IsUUID() bool { return k.refine != nil }

// TextLen returns the length of the text that is written for a kind of fixed width.
func (k *Kind) TextLen() int { return len(k.appendText(nil, Value{})) }

// IsPrefixed reports whether s has the shape of the kind's ids with a prefix, and not
// that of its own text.
func (k *Kind) IsPrefixed(s string) bool {
	return k.Typed != nil && k.Typed != k && strings.Contains(s, "_") && k.Typed.HasShape(s)
}

// Evidence is how much it means that a word has a kind's shape and a plausible time.
type Evidence int

// The degrees of evidence.
const (
	NoEvidence     Evidence = iota // the kind must be asked for
	WeakEvidence                   // the text around the word must suggest an id too
	StrongEvidence                 // that is enough
)

// A Field is a run of an id's bits.
type Field struct {
	Name string
	Bits int

	shown bool // whether its value is worth showing
	fixed bool // whether every id has the same value there
	value uint64
}

const timeField = "time"

func quiet(name string, bits int) Field { return Field{Name: name, Bits: bits} }
func shown(name string, bits int) Field { return Field{Name: name, Bits: bits, shown: true} }

func (f Field) always(value uint64) Field {
	f.fixed, f.value = true, value
	return f
}

// MinAt returns the lowest id of t's tick, but none as small as a serial. The kind must have a
// Grid, and t must not be before its epoch.
func (k *Kind) MinAt(t time.Time) Value {
	if v := k.bound(t, 0); !(ID{k, v}).IsSerial() {
		return v
	}
	return IntegerValue(k.firstDated)
}

// MaxAt returns the highest id of t's tick or, after the last tick, the kind's highest.
func (k *Kind) MaxAt(t time.Time) Value { return k.bound(t, 1) }

// bound returns the id of t's tick in which every free bit is fill.
func (k *Kind) bound(t time.Time, fill uint64) (v Value) {
	tick, ok := k.Grid.TickAt(t)
	if !ok {
		tick, fill = k.Grid.MaxTick(), 1
	}
	n, timeBits := new(big.Int), k.Grid.TimeBits
	for _, f := range cmp.Or(k.boundAs, k).Fields {
		for i := f.Bits - 1; i >= 0; i-- {
			bit := fill
			if f.fixed {
				bit = f.value >> i & 1
			} else if f.Name == timeField {
				timeBits--
				bit = uint64(tick) >> timeBits & 1
			}
			n.Lsh(n, 1).SetBit(n, 0, uint(bit))
		}
	}
	n.FillBytes(v.bytes[:])
	return v
}

// An ID is a value of some kind.
type ID struct {
	Kind *Kind
	Value
}

// IsSerial reports whether the id is so small that it is taken for the key of a serial column.
func (id ID) IsSerial() bool { return id.Uint64() < id.Kind.firstDated }

// Time returns the id's time, if it has one. A serial has none.
func (id ID) Time() (time.Time, bool) {
	if id.IsSerial() {
		return time.Time{}, false
	}
	return id.Kind.time(id.Value)
}

// Plausible reports whether the id could have been made as its kind by now. The first day of a
// format is where small numbers land, so it does not count.
func (id ID) Plausible(now time.Time) bool {
	t, ok := id.Time()
	if !ok {
		return !id.IsSerial()
	}
	const day = 24 * time.Hour
	epoch, _ := id.Kind.time(Value{})
	return t.Year() >= 1990 && t.Sub(epoch) > day && t.Sub(now) < day
}

// FieldValues calls f for each field that is worth showing: with decimal digits if it
// has at most 32 bits, and with hex digits otherwise.
func (id ID) FieldValues(f func(name, value string, decimal bool)) {
	shift := 8 * id.Kind.Size
	for _, field := range id.Kind.Fields {
		if shift -= field.Bits; !field.shown {
			continue
		}
		var n, above big.Int
		n.Rsh(id.number(), uint(shift))
		if n.Xor(&n, above.Lsh(above.Rsh(&n, uint(field.Bits)), uint(field.Bits))); field.Bits <= 32 {
			f(field.Name, strconv.FormatUint(n.Uint64(), 10), true)
		} else {
			f(field.Name, fmt.Sprintf("0x%0*x", (field.Bits+3)/4, &n), false)
		}
	}
}
