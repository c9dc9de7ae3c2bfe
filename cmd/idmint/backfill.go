package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/cmd/idmint/internal/input"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/snowflake"
	"github.com/idmint/idmint/uuid"
)

func (a *app) backfillCommand() *cobra.Command {
	var (
		f      filter
		t      target
		worker int
	)
	cmd := &cobra.Command{
		Use:   "backfill KIND [TIME…]",
		Short: "Mint ids for old rows, from their times",
		Long: `Mint ids for old rows: read one time a line, in any order, and write one distinct
id a line. Ids are distinct within one run, so give a table's rows to a single run.

A Snowflake needs a --worker that nothing else has used for those times.`,
		Example: `  psql -Atc 'SELECT created_at FROM orders ORDER BY old_id' | idmint backfill uuidv7
  idmint backfill snowflake --worker 1023 --format int --header < times.csv`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeArgs(kindNames(true)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := t.resolveTimeOrdered(cmd, args[0]); err != nil {
				return err
			}
			switch t.kind { // with nil options, no constructor fails
			case catalog.Short:
				f.apply = backfiller(a, codec.Must(short.NewBackfill(nil)).At, integerWriter[short.ID](&t))
			case catalog.LUSTID:
				f.apply = backfiller(a, codec.Must(lustid.NewBackfill(nil)).At, integerWriter[lustid.ID](&t))
			case catalog.Snowflake:
				if !cmd.Flags().Changed("worker") {
					return usagef("snowflake needs a --worker that nothing else has used for those times")
				}
				b, err := snowflake.NewBackfill(worker, &snowflake.Options{Layout: t.snowflakeLayout()})
				if err != nil {
					return usageError{err}
				}
				f.apply = backfiller(a, b.At, integerWriter[snowflake.ID](&t))
			default:
				f.apply = backfiller(a, uuid.NewV7At, t.appendUUID)
			}
			return a.runFilter(&f, args[1:])
		},
	}
	cmd.Flags().Var(decimal[int]{&worker}, "worker", "Snowflake worker")
	t.addFlags(cmd)
	f.addFlags(cmd)
	return cmd
}

func backfiller[T any](a *app, at func(time.Time) (T, error), appendID func([]byte, T) []byte) func([]byte, string) ([]byte, error) {
	return func(dst []byte, value string) ([]byte, error) {
		t, err := input.ParseTime(value, a.now)
		if err != nil {
			return dst, err
		}
		id, err := at(t)
		return appendID(dst, id), err
	}
}
