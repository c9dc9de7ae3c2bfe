package main

import (
	"math"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/cmd/idmint/internal/reading"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/uuid"
)

// checkColumn refuses a name that would need quoting, since quotes differ by database.
// One that the user has quoted will do.
func checkColumn(flag, name string) error {
	const part = "([A-Za-z_]\\w*|\"[\\w -]+\"|`[\\w -]+`)"
	if !regexp.MustCompile(`^` + part + `(\.` + part + `)*$`).MatchString(name) {
		return usagef(`--%s: %s is no plain column name; want one like id, orders.id or "order id" with its quotes`, flag, codec.Quote(name))
	}
	return nil
}

func (a *app) rangeCommand() *cobra.Command {
	var (
		t                target
		from, to, column string
	)
	cmd := &cobra.Command{
		Use:   "range KIND --from TIME [--to TIME]",
		Short: "Give the lowest and highest id for a span of time",
		Long: `Give the lowest and highest id for a span of time, which includes the ticks of
both ends. A date alone is its first instant, in UTC.

With --sql the ids are in the form of the default column, int or uuid, unless
--format says otherwise.`,
		Example: `  idmint range lustid --from -2h --sql id
  idmint range uuidv7 --from 2026-03-28 --to 2026-03-29`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeArgs(kindNames(true)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := t.resolveTimeOrdered(cmd, args[0]); err != nil {
				return err
			}
			start, end, err := a.span(&t, from, to)
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("sql") {
				lowest, highest := t.bounds(start, end, math.MaxUint64)
				a.out.Printf("%s\n%s\n", lowest, highest)
				return nil
			}
			return a.printBetween(&t, column, start, end)
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "the span's first `time`, such as 2026-03-28T14:00:00Z or -2h")
	cmd.Flags().StringVar(&to, "to", "now", "the span's last `time`")
	cmd.Flags().StringVar(&column, "sql", "", "write a BETWEEN clause for this `column`")
	require(cmd, "from")
	t.addFlags(cmd)
	return cmd
}

// span reads a span that has at least one tick of t's format.
func (a *app) span(t *target, from, to string) (start, end time.Time, err error) {
	if start, err = a.timeFlag("from", from); err != nil {
		return start, end, err
	}
	switch end, err = a.timeFlag("to", to); {
	case err != nil:
	case end.Before(start):
		err = usagef("--from, %s, is after --to, %s", start.Format(time.RFC3339Nano), end.Format(time.RFC3339Nano))
	case end.Before(t.format.Epoch):
		err = t.format.TimeError(end)
	case !start.Before(t.format.End()):
		err = t.format.TimeError(start)
	}
	return start, end, err
}

// bounds returns a span's ends in t's form. Those of a 64-bit kind are at most limit.
func (t *target) bounds(start, end time.Time, limit uint64) (lowest, highest []byte) {
	if t.kind == catalog.UUIDv7 {
		return t.appendUUID(nil, uuid.MinAt(start)), t.appendUUID(nil, uuid.MaxAt(end))
	}
	write := func(id uint64) []byte {
		if id = min(id, limit); t.kind == catalog.LUSTID {
			return integerWriter[lustid.ID](t)(nil, lustid.ID(id))
		}
		return integerWriter[short.ID](t)(nil, short.ID(id)) // a Snowflake is written the same way
	}
	lo, _ := t.format.Bounds(start)
	_, hi := t.format.Bounds(end)
	return write(lo), write(hi)
}

func (a *app) printBetween(t *target, column string, start, end time.Time) error {
	if err := checkColumn("sql", column); err != nil {
		return err
	}
	if t.form == "" && t.prefix == "" {
		if t.form = reading.Int; t.isUUID() {
			t.form = reading.UUID
		}
	}
	quote, limit := "'", uint64(math.MaxUint64)
	if t.form == reading.Int {
		quote, limit = "", math.MaxInt64 // a Short from after 2089 is in no BIGINT
	}
	lowest, highest := t.bounds(start, end, limit)
	a.out.Printf("%s BETWEEN %[2]s%[3]s%[2]s AND %[2]s%[4]s%[2]s\n", column, quote, lowest, highest)
	return nil
}
