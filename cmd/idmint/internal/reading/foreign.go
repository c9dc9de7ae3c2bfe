package reading

import (
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/snowflake"
)

// A Layout is a Snowflake layout with a name.
type Layout struct {
	Name string
	snowflake.Layout
}

// Layouts returns the Snowflake layouts of other systems.
func Layouts() []Layout {
	return []Layout{
		{"twitter", snowflake.Twitter()},
		{"discord", snowflake.Discord()},
		{"instagram", snowflake.Instagram()},
		{"mastodon", snowflake.Layout{Epoch: time.Unix(0, 0), TimeBits: 47, SequenceBits: 16}},
		{"sonyflake", snowflake.Sonyflake()},
	}
}

// A numeral is a way to write a number at a fixed width.
type numeral struct {
	digits   string
	width    int
	padBits  uint // zero bits after the number
	foldCase bool
}

const (
	crockford = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	hexDigits = "0123456789abcdef"
)

func (n numeral) parse(name, s string, size int) (Value, error) {
	if len(s) != n.width {
		return Value{}, codec.LengthError(name, s, strconv.Itoa(n.width))
	}
	var v, radix, digit big.Int
	radix.SetInt64(int64(len(n.digits)))
	for i := range len(s) {
		d := strings.IndexByte(n.digits, s[i])
		if d < 0 && n.foldCase && s[i] >= 'A' {
			d = strings.IndexByte(n.digits, s[i]^0x20)
		}
		if d < 0 {
			return Value{}, codec.CharError(name, s, i, "one of its digits")
		}
		v.Add(v.Mul(&v, &radix), digit.SetInt64(int64(d)))
	}
	if v.Sign() != 0 && v.TrailingZeroBits() < n.padBits {
		return Value{}, codec.CharError(name, s, len(s)-1, "a possible last digit")
	}
	return fit(name, s, v.Rsh(&v, n.padBits), size)
}

func fit(name, s string, v *big.Int, size int) (Value, error) {
	if v.BitLen() > 8*size {
		return Value{}, codec.RangeError(name, s, "the value exceeds 2^"+strconv.Itoa(8*size)+"-1")
	}
	return Value{Bytes: v.FillBytes(make([]byte, size))}, nil
}

func (n numeral) text(v Value) string {
	var rest, radix, digit big.Int
	rest.Lsh(rest.SetBytes(v.Bytes), n.padBits)
	radix.SetInt64(int64(len(n.digits)))
	out := make([]byte, n.width)
	for i := n.width - 1; i >= 0; i-- {
		rest.QuoRem(&rest, &radix, &digit)
		out[i] = n.digits[digit.Int64()]
	}
	return string(out)
}

// foreignKind describes a format that starts with a count of units since an epoch.
func foreignKind(name string, n numeral, epochSeconds int64, unit time.Duration, timeBits int, rest ...Field) *Kind {
	grid := format.Grid{Epoch: time.Unix(epochSeconds, 0), Tick: unit, TimeBits: timeBits}
	bits := timeBits
	for _, f := range rest {
		bits += f.Bits
	}
	return &Kind{
		Name: name, Fields: append([]Field{quiet("time", timeBits)}, rest...),
		size: bits / 8, maxID: 1<<64 - 1, numeric: bits == 64,
		fits:  lengths(n.width),
		parse: func(s string) (Value, error) { return n.parse(name, s, bits/8) },
		text:  n.text,
		time:  func(v Value) (time.Time, bool) { return grid.Start(int64(v.bits(0, timeBits))), true },
	}
}

func foreignKinds() []*Kind {
	const base62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	kinds := []*Kind{
		foreignKind("ulid", numeral{crockford, 26, 0, true}, 0, time.Millisecond, 48, shown("random", 80)),
		foreignKind("ksuid", numeral{base62, 27, 0, false}, 1400000000, time.Second, 32, shown("payload", 128)),
		foreignKind("xid", numeral{"0123456789abcdefghijklmnopqrstuv", 20, 4, false}, 0, time.Second, 32,
			shown("machine", 24), shown("pid", 16), shown("counter", 24)),
		foreignKind("objectid", numeral{hexDigits, 24, 0, true}, 0, time.Second, 32, shown("random", 40), shown("counter", 24)),
		foreignKind("tsid", numeral{crockford, 13, 0, true}, 1577836800, time.Millisecond, 42, shown("random", 22)),
	}
	for _, l := range Layouts() {
		// These systems write their ids in decimal, and any integer would fit them all.
		k := snowflakeKind(codec.Must(format.Snowflake(format.Layout(l.Layout))))
		k.Name, k.onDemand = l.Name, true
		k.text = func(v Value) string { return strconv.FormatUint(v.Uint64(), 10) }
		kinds = append(kinds, k)
	}
	return kinds
}
