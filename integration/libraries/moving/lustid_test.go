package moving

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/idmint/idmint/column"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/typed"
)

type (
	usr       struct{}
	upperCase struct{}
)

func (usr) Prefix() string       { return "usr" }
func (upperCase) Prefix() string { return "Usr" }

// This peer is not a dependency. The values follow from the formats that it documents.
func TestLUSTID(t *testing.T) {
	const text, integer = "00e3f1a2b4c5d6e7", 0x00e3f1a2b4c5d6e7
	id := lustid.MustParse(text)
	cases{
		"ID, Parse, MustParse, CustomEpochMs, MaxID": func(t *testing.T) {
			same(t, []int64{int64(id), lustid.CustomEpochMs, int64(lustid.MaxID)}, []int64{integer, 1767225600000, math.MaxInt64})
			same(t, toJSON(id), `"`+text+`"`)
			same(t, fmt.Sprintf("%x", id), text[2:])
			same(t, fails(throughGob[lustid.ID](int64(integer))), true)
		},
		"New()":          func(t *testing.T) { same(t, time.Since(lustid.New().Timestamp()).Abs() < time.Hour, true) },
		"id.Timestamp()": func(t *testing.T) { same(t, id.Timestamp(), time.UnixMilli(1767225600000+integer>>23*4).UTC()) },
		"typed.ID, typed.Parse": func(t *testing.T) {
			same(t, typed.MustParse[usr]("usr_11111111121").Int64(), 58)
			same(t, fails(typed.From[upperCase](lustid.New()).MarshalText()), true)
		},
		"typed.New": func(t *testing.T) { same(t, typed.From[usr](id).Timestamp(), id.Timestamp()) },
		"id.Scan(src) of a typed id": func(t *testing.T) {
			var wrapped column.Text[typed.ID[usr]]
			same(t, wrapped.ID.Scan("usr_11111111121") != nil, true)
			same(t, wrapped.Scan("usr_11111111121"), nil)
			same(t, idtest.Must(wrapped.ID.Value()).(int64), 58)
		},
	}.run(t)
}
