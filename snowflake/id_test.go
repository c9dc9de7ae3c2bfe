package snowflake_test

import (
	"fmt"
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/snowflake"
)

var suite = idtest.Suite[snowflake.ID, *snowflake.ID]{
	Bits: 63, Parse: snowflake.Parse, MustParse: snowflake.MustParse, Negative: -5,
	Reference: idtest.Pattern(`([0-9A-Za-z]{11})`, idtest.Base62, 63),
	Samples:   []string{"0d6salhsREG", "AzL8n0Y58m7"},
}

var decimal = idtest.Parser{
	Parse: func(s string) (*big.Int, error) {
		id, err := snowflake.ParseDecimal(s)
		return big.NewInt(int64(id)), err
	},
	Reference: idtest.Pattern(`(0|[1-9][0-9]{0,39})`, idtest.Decimal, 63),
	Samples:   []string{"175928847299117063", "9223372036854775807"},
}

func TestID(t *testing.T)           { suite.Run(t) }
func TestParseDecimal(t *testing.T) { decimal.Test(t) }
func FuzzParse(f *testing.F)        { suite.Parser().Fuzz(f) }
func FuzzParseDecimal(f *testing.F) { decimal.Fuzz(f) }

func TestSignBit(t *testing.T) {
	_, err := snowflake.Parse("AzL8n0Y58m8")
	idtest.WantError(t, err, idmint.ErrRange)
}

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		layout snowflake.Layout
		id     snowflake.ID
		want   string
	}{
		{snowflake.Layout{}, math.MaxInt64, "2089-09-06T15:47:35.551Z 1023 4095"},
		{snowflake.Layout{Epoch: time.Unix(0, 0)}, 1<<22 | 2<<12 | 3, "1970-01-01T00:00:00.001Z 2 3"},
		{snowflake.Twitter(), 1<<22 | 2<<12 | 3, "2010-11-04T01:42:54.658Z 2 3"},
		{snowflake.Discord(), 175928847299117063, "2016-04-30T11:18:25.796Z 32 7"},
		{snowflake.Instagram(), 1<<23 | 8191<<10 | 3, "2011-08-24T21:07:01.722Z 8191 3"},
		{snowflake.Sonyflake(), 1<<24 | 3<<16 | 2, "2014-09-01T00:00:00.01Z 2 3"},
		{snowflake.Layout{Tick: time.Second, TimeBits: 36}, 1<<36 - 1, "4197-08-19T07:32:15Z 0 0"},
		{snowflake.Layout{}, -1, "0001-01-01T00:00:00Z 0 0"},
		{snowflake.Layout{TimeBits: 41}, 1 << 41, "0001-01-01T00:00:00Z 0 0"},
		{snowflake.Layout{Tick: -1}, 1, "0001-01-01T00:00:00Z 0 0"},
	} {
		p := c.layout.Split(c.id)
		if got := fmt.Sprint(p.Time.Format(time.RFC3339Nano), " ", p.Worker, p.Sequence); got != c.want {
			t.Errorf("%+v splits %d into %s, want %s", c.layout, c.id, got, c.want)
		}
		if !p.Time.IsZero() {
			lo, hi := c.layout.MinAt(p.Time), c.layout.MaxAt(p.Time)
			if lo > c.id || hi < c.id || c.layout.MaxAt(p.Time.Add(-1)) != lo-1 {
				t.Errorf("%+v: the tick of %d runs from %d to %d", c.layout, c.id, lo, hi)
			}
		}
	}
}
