package moving

import (
	"testing"
	"time"

	bwmarrin "github.com/bwmarrin/snowflake"
	"github.com/sony/sonyflake"

	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/snowflake"
)

// nextLater returns a new id, from a tick after the present one.
func nextLater(worker int, layout snowflake.Layout) snowflake.ID {
	time.Sleep(30 * time.Millisecond)
	return idtest.Must(idtest.Must(snowflake.NewGenerator(worker, &snowflake.Options{Layout: layout})).Next())
}

func TestBwmarrin(t *testing.T) {
	const theirs = bwmarrin.ID(1541815603606036480 + 9)
	ours, twitter := snowflake.Decimal(theirs), snowflake.Twitter()
	cases{
		"ID": func(t *testing.T) {
			same(t, ours.String(), theirs.String())
			same(t, toJSON(ours), toJSON(theirs))
			same(t, idtest.Must(fromJSON[snowflake.Decimal](toJSON(theirs))), ours)
			same(t, idtest.Must(fromJSON[bwmarrin.ID](toJSON(ours))), theirs)
			same(t, fails(fromJSON[snowflake.ID](toJSON(theirs))), true)
			same(t, fails(throughGob[snowflake.Decimal](theirs)), true)
		},
		"NewNode(n)": func(t *testing.T) {
			old := snowflake.ID(idtest.Must(bwmarrin.NewNode(7)).Generate())
			same(t, nextLater(7, twitter).Compare(old), 1)
			same(t, nextLater(7, snowflake.Layout{}).Compare(old), -1)
		},
		"node.Generate()": func(t *testing.T) {
			id := bwmarrin.ID(nextLater(7, twitter))
			same(t, id.Node(), 7) //nolint:staticcheck // Its users still call this.
		},
		"Epoch, NodeBits, StepBits": func(t *testing.T) {
			defer func(epoch int64, node, step uint8) {
				bwmarrin.Epoch, bwmarrin.NodeBits, bwmarrin.StepBits = epoch, node, step
				idtest.Must(bwmarrin.NewNode(0)) // which recomputes the package's shifts
			}(bwmarrin.Epoch, bwmarrin.NodeBits, bwmarrin.StepBits)
			bwmarrin.Epoch, bwmarrin.NodeBits, bwmarrin.StepBits = 1600000000000, 5, 16
			layout := snowflake.Layout{Epoch: time.UnixMilli(1600000000000), TimeBits: 63 - 5 - 16, WorkerBits: 5, SequenceBits: 16}
			parts := layout.Split(snowflake.ID(idtest.Must(bwmarrin.NewNode(21)).Generate()))
			same(t, parts.Worker, 21)
			same(t, time.Since(parts.Time).Abs() < time.Hour, true)
		},
		"ParseString(s)": func(t *testing.T) {
			same(t, int64(idtest.Must(snowflake.ParseDecimal(theirs.String()))), idtest.Must(bwmarrin.ParseString(theirs.String())).Int64())
			for _, s := range []string{"-5", "+5", "05"} {
				same(t, [2]bool{fails(bwmarrin.ParseString(s)), fails(snowflake.ParseDecimal(s))}, [2]bool{false, true})
			}
		},
		"id.Int64(), ParseInt64(n)": func(t *testing.T) {
			same(t, int64(ours), theirs.Int64())
			same(t, bwmarrin.ParseInt64(idtest.Must(ours.Value()).(int64)), theirs)
		},
		"id.Time(), id.Node(), id.Step()": func(t *testing.T) {
			p := twitter.Split(snowflake.ID(ours))
			same(t, []int64{p.Time.UnixMilli(), int64(p.Worker), int64(p.Sequence)},
				[]int64{theirs.Time(), theirs.Node(), theirs.Step()}) //nolint:staticcheck // As above.
		},
		"id.IntBytes()": func(t *testing.T) { same(t, [8]byte(idtest.Must(ours.MarshalBinary())), theirs.IntBytes()) },
		"id.Base58(), ParseBase58(b)": func(t *testing.T) {
			same(t, snowflake.MustParse(theirs.Base58()) != snowflake.ID(theirs), true)
			same(t, snowflake.Decimal(idtest.Must(bwmarrin.ParseBase58([]byte(theirs.Base58())))), ours)
		},
	}.run(t)
}

func TestSonyflake(t *testing.T) {
	next := func(start time.Time) uint64 {
		settings := sonyflake.Settings{StartTime: start, MachineID: func() (uint16, error) { return 300, nil }}
		return idtest.Must(idtest.Must(sonyflake.New(settings)).NextID())
	}
	theirs, layout := next(time.Time{}), snowflake.Sonyflake()
	cases{
		"uint64": func(t *testing.T) {
			ours := idtest.Must(fromJSON[snowflake.Decimal](toJSON(theirs)))
			same(t, uint64(ours), theirs)
			same(t, toJSON(ours), `"`+toJSON(theirs)+`"`)
		},
		"New(settings)": func(t *testing.T) { same(t, sonyflake.MachineID(uint64(nextLater(300, layout))), 300) },
		"sf.NextID()":   func(t *testing.T) { same(t, uint64(nextLater(1, layout)) > theirs, true) },
		"Settings.StartTime": func(t *testing.T) {
			start, own := time.Date(2021, 2, 3, 4, 5, 6, 789e6, time.UTC), layout
			own.Epoch = start.Truncate(10 * time.Millisecond)
			id := next(start)
			same(t, own.Split(snowflake.ID(id)).Time.Sub(own.Epoch), sonyflake.ElapsedTime(id))
			same(t, uint64(nextLater(1, own)) > id, true)
		},
		"Decompose(id)": func(t *testing.T) {
			p := layout.Split(snowflake.ID(theirs))
			same(t, sonyflake.Decompose(theirs), map[string]uint64{
				"id": theirs, "msb": 0, "time": uint64(p.Time.Sub(layout.Epoch) / layout.Tick), "sequence": uint64(p.Sequence), "machine-id": uint64(p.Worker),
			})
		},
	}.run(t)
}
