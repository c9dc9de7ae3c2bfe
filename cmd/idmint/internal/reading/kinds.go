package reading

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/internal/prefixed"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/snowflake"
	"github.com/idmint/idmint/typed"
	"github.com/idmint/idmint/uuid"
)

// A Kind is a format of id.
type Kind struct {
	Name   string
	Fields []Field // from the top bit down

	size    int    // in bytes
	maxID   uint64 // of a kind of 8 bytes
	version int    // of a UUID; 0 for any

	numeric  bool // whether an integer is taken for this kind without being asked
	onDemand bool // whether anything is

	fits  func(s string) bool // whether s has the shape of the kind's text
	parse func(s string) (Value, error)
	text  func(Value) string
	time  func(Value) (time.Time, bool)
}

func lengths(n ...int) func(string) bool {
	return func(s string) bool { return slices.Contains(n, len(s)) }
}

func quiet(name string, bits int) Field { return Field{name, bits, true} }
func shown(name string, bits int) Field { return Field{name, bits, false} }

// integerKind describes a 64-bit format of the library.
func integerKind[T interface {
	~int64 | ~uint64
	String() string
}](f format.Format, low string, parse func(string) (T, error)) *Kind {
	fields := []Field{shown("worker", f.WorkerBits), shown(low, f.CounterBits)}
	if f.WorkerLast {
		slices.Reverse(fields)
	}
	fields = append([]Field{quiet("0", 64-f.TimeBits-f.TickShift()), quiet("time", f.TimeBits)}, fields...)
	return &Kind{
		Name: f.Name, Fields: slices.DeleteFunc(fields, func(f Field) bool { return f.Bits == 0 }),
		size: 8, maxID: f.MaxID(), numeric: true,
		fits: lengths(len(T(0).String())),
		parse: func(s string) (Value, error) {
			id, err := parse(s)
			return uint64Value(uint64(id)), err
		},
		text: func(v Value) string { return T(v.Uint64()).String() },
		time: func(v Value) (time.Time, bool) { return f.Time(v.Uint64()), true },
	}
}

func lustidKind() *Kind { return integerKind(format.LUSTID, "counter", lustid.Parse) }
func shortKind() *Kind  { return integerKind(format.Short, "random", short.Parse) }

func snowflakeKind(f format.Format) *Kind { return integerKind(f, "sequence", snowflake.Parse) }

// uuidFields holds the fields of each version, under the names of RFC 9562.
func uuidFields(version int) []Field {
	three := func(a, b, c Field) []Field { return []Field{a, shown("version", 4), b, quiet("var", 2), c} }
	switch version {
	case 1, 6:
		return append(three(quiet("time", 48), quiet("time", 12), shown("clock_seq", 14)), shown("node", 48))
	case 2:
		return []Field{
			shown("local_id", 32), quiet("time", 16), shown("version", 4), quiet("time", 12), quiet("var", 2),
			shown("clock_seq", 6), shown("domain", 8), shown("node", 48),
		}
	case 7:
		return three(quiet("time", 48), shown("rand_a", 12), shown("rand_b", 62))
	case 3, 4, 5, 8:
		content := map[int]string{3: "md5", 4: "random", 5: "sha1", 8: "custom"}[version]
		return three(quiet(content, 48), quiet(content, 12), quiet(content, 62))
	}
	return []Field{quiet("no version of RFC 9562", 128)}
}

// uuidKinds holds the kind of each version. The first is that of any other UUID.
var uuidKinds = func() (kinds [9]*Kind) {
	for version := range kinds {
		name := map[int]string{0: "uuid", 4: "guid"}[version]
		if name == "" {
			name = fmt.Sprint("uuidv", version)
		}
		kinds[version] = &Kind{
			Name: name, Fields: uuidFields(version), size: 16, version: version, numeric: true, onDemand: version != 0,
			fits: lengths(32, 36, 38, 45),
			parse: func(s string) (Value, error) {
				u, err := uuid.Parse(s)
				return Value{Bytes: u[:]}, err
			},
			text: func(v Value) string { return uuid.UUID(v.Bytes).Hex() },
			time: func(v Value) (time.Time, bool) { return uuid.UUID(v.Bytes).Timestamp() },
		}
	}
	return kinds
}()

func uuidKindOf(v Value) *Kind {
	if version := uuid.UUID(v.Bytes).Version(); v.bits(64, 2) == 0b10 && version < len(uuidKinds) {
		return uuidKinds[version]
	}
	return uuidKinds[0]
}

// hasSuffix reports whether n characters follow s's last underscore.
func hasSuffix(s string, n int) bool { return len(s) > n && s[len(s)-n-1] == '_' }

func typedKind() *Kind {
	k := lustidKind()
	k.Name, k.numeric = "typed", false
	k.fits = func(s string) bool { return hasSuffix(s, codec.RadixLen) }
	k.parse = func(s string) (Value, error) {
		prefix, id, err := typed.Split(s)
		return Value{uint64Value(uint64(id)).Bytes, prefix}, err
	}
	k.text = func(v Value) string { return string(prefixed.AppendLUSTID(nil, v.Prefix, int64(v.Uint64()))) }
	return k
}

func typeIDKind() *Kind {
	return &Kind{
		Name: "typeid", size: 16, Fields: []Field{quiet("uuid", 48), shown("version", 4), quiet("uuid", 76)},
		fits: func(s string) bool { return len(s) == codec.Base32Len || hasSuffix(s, codec.Base32Len) },
		parse: func(s string) (Value, error) {
			prefix, u, err := typed.SplitUUID(s)
			return Value{u[:], prefix}, err
		},
		text: func(v Value) string { return string(prefixed.AppendUUID(nil, v.Prefix, [16]byte(v.Bytes))) },
		time: uuidKinds[0].time,
	}
}

// WithPrefix returns r as a typed id, if it is a LUSTID or a UUID.
func (r Reading) WithPrefix(prefix string) (Reading, error) {
	r.Prefix = prefix
	switch {
	case r.Kind.Name == "lustid" || r.Kind.Name == "typed":
		r.Kind = typedKind()
		return r, prefixed.Check(prefixed.LUSTID, prefix)
	case r.Kind.size == 16:
		r.Kind = typeIDKind()
		return r, prefixed.Check(prefixed.UUID, prefix)
	}
	return r, fmt.Errorf("a %s takes no prefix; a lustid or a UUID does", r.Kind.Name)
}

// Kinds returns every kind, with the given layout for "snowflake".
func Kinds(snowflakes format.Format) []*Kind {
	kinds := []*Kind{shortKind(), lustidKind(), snowflakeKind(snowflakes), typedKind(), typeIDKind()}
	return slices.Concat(kinds, uuidKinds[:], foreignKinds())
}

// check returns v as a reading of k, or of the UUID version that it has.
func (k *Kind) check(s string, from Form, v Value) (Reading, error) {
	r := Reading{k, from, v}
	switch {
	case k.size == 8 && v.Uint64() > k.maxID:
		return r, codec.RangeError(k.Name, s, fmt.Sprintf("the value exceeds 2^%.0f-1", math.Log2(float64(k.maxID))))
	case k == uuidKinds[k.version]:
		if r.Kind = uuidKindOf(v); k.version != 0 && r.Kind != k {
			return r, fmt.Errorf("%s is a %s, not a %s", codec.Quote(s), r.Kind.Name, k.Name)
		}
	}
	return r, nil
}
