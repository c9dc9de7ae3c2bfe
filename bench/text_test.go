package bench

import (
	"database/sql"
	"encoding/json"
	"testing"

	flexstack "github.com/flexstack/uuid"
	google "github.com/google/uuid"
	pscheid "github.com/pscheid92/uuid"

	"github.com/idmint/idmint/base62"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/mask"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/typed"
	"github.com/idmint/idmint/uuid"
)

// plainBase62 is the obvious way to write Base62.
func plainBase62(dst []byte, v uint64) []byte {
	var out [11]byte
	for i := len(out) - 1; i >= 0; i-- {
		out[i] = idtest.Base62[v%62]
		v /= 62
	}
	return append(dst, out[:]...)
}

var keys = idtest.Must(mask.ParseKeys("000102030405060708090a0b0c0d0e0f"))

type user struct{}

func (user) Prefix() string   { return "usr" }
func (user) Keys() *mask.Keys { return keys }

// text keeps results on the heap, as a caller's would be.
var text string

// over measures f on inputs that vary, so that no branch is learned.
func over[In, Out any](b *testing.B, name string, input func() In, f func(In) Out) {
	b.Run(name, func(b *testing.B) {
		var inputs [1024]In
		for i := range inputs {
			inputs[i] = input()
		}
		b.ReportAllocs()
		b.ResetTimer()
		for i := range b.N {
			f(inputs[i&1023])
		}
	})
}

func BenchmarkText(b *testing.B) {
	buf := make([]byte, 0, 64)
	dashed := func() string { return uuid.NewV4().String() }
	// These two are so quick that a call through a function value would blur them.
	const spread = 0x9e3779b97f4a7c15
	b.Run("base62.Append", func(b *testing.B) {
		b.ReportAllocs()
		for i := range uint64(b.N) {
			buf = base62.Append(buf[:0], i*spread)
		}
	})
	b.Run("plain.Append", func(b *testing.B) {
		b.ReportAllocs()
		for i := range uint64(b.N) {
			buf = plainBase62(buf[:0], i*spread)
		}
	})
	over(b, "uuid.Parse", dashed, func(s string) byte { return idtest.Must(uuid.Parse(s))[15] })
	over(b, "flexstack.Parse", dashed, func(s string) byte { return idtest.Must(flexstack.FromString(s))[15] })
	over(b, "pscheid92.Parse", dashed, func(s string) byte { return idtest.Must(pscheid.Parse(s))[15] })
	over(b, "google.Parse", dashed, func(s string) byte { return idtest.Must(google.Parse(s))[15] })
	over(b, "uuid.String", uuid.NewV4, func(u uuid.UUID) int { text = u.String(); return len(text) })
	over(b, "flexstack.String", uuid.NewV4, func(u uuid.UUID) int { text = flexstack.UUID(u).String(); return len(text) })
	over(b, "pscheid92.String", uuid.NewV4, func(u uuid.UUID) int { text = pscheid.UUID(u).String(); return len(text) })
	over(b, "google.String", google.New, func(u google.UUID) int { text = u.String(); return len(text) })
	over(b, "lustid.Parse", func() string { return lustid.New().String() }, lustid.MustParse)
	over(b, "short.Parse", func() string { return short.New().String() }, short.MustParse)

	users := idtest.Must(mask.FromKeys[lustid.ID]("usr", keys))
	over(b, "mask.Hide", lustid.New, users.Hide)
	over(b, "Masked.MarshalText", func() typed.Masked[user] { return typed.FromMasked[user](lustid.New()) }, func(id typed.Masked[user]) []byte { return idtest.Must(id.MarshalText()) })
	over(b, "MaskedUUID.MarshalText", typed.NewMaskedUUID[user], func(id typed.MaskedUUID[user]) []byte { return idtest.Must(id.MarshalText()) })
}

// BenchmarkScanToJSON reads a key as database/sql does, and writes it in a reply. A plain LUSTID
// is the peer.
func BenchmarkScanToJSON(b *testing.B) {
	integer, dashed := func() any { return int64(lustid.New()) }, func() any { return uuid.NewV7().String() }
	over(b, "lustid.ID", integer, scanToJSON[lustid.ID]())
	over(b, "Masked", integer, scanToJSON[typed.Masked[user]]())
	over(b, "MaskedUUID", dashed, scanToJSON[typed.MaskedUUID[user]]())
}

func scanToJSON[T any, P interface {
	*T
	sql.Scanner
}]() func(stored any) []byte {
	row := new(struct{ ID T })
	return func(stored any) []byte {
		if err := P(&row.ID).Scan(stored); err != nil {
			panic(err)
		}
		return idtest.Must(json.Marshal(row))
	}
}
