package main

import (
	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/filter"
	"github.com/idmint/idmint/cmd/idmint/internal/input"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
)

func backfillCommand(env *cli.Env) *cobra.Command {
	var (
		f      = filter.Filter{Into: "id", NeedsValue: true}
		t      kinds.Target
		worker int
	)
	cmd := &cobra.Command{
		Use:   "backfill KIND [TIME…]",
		Short: "Mint ids for old rows, from their times",
		Long: `Mint an id for each of a list of times, which may be in any order. Without arguments,
read one time a line from standard input. The ids of one run are distinct, so give
all of a table's rows to a single run.

With --column, read a CSV or TSV table with a header, take the times from that column,
and write the table back with a new column named id.

A Snowflake needs a --worker that nothing else has used for those times.`,
		Example: `  idmint backfill lustid --format int --column created_at < orders.csv
  psql -Atc 'SELECT created_at FROM orders ORDER BY old_id' | idmint backfill uuidv7
  idmint backfill snowflake --worker 1023 2024-01-01`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cli.CompleteArgs(kinds.Names(kinds.Backfilled)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := t.Resolve(cmd, args[0], kinds.Backfilled); err != nil {
				return err
			}
			library := t.Kind.Library
			if err := cli.OnlyFor(cmd, library.NeedsWorker, "snowflake", "worker"); err != nil {
				return err
			}
			if library.NeedsWorker && !cmd.Flags().Changed("worker") {
				return cli.Usagef("%s needs a --worker that nothing else has used for those times", t.Kind.Name)
			}
			idAt, err := library.NewBackfill(worker)
			if err != nil {
				return cli.Usagef("%w", err)
			}
			f.Apply = func(dst []byte, value string) ([]byte, error) {
				at, err := input.ParseTime(value, env.Now)
				if err != nil {
					return dst, err
				}
				id, err := idAt(at)
				return t.Append(dst, id), err
			}
			return f.Run(env, args[1:])
		},
	}
	cmd.Flags().Var(cli.Decimal(&worker), "worker", "the Snowflake worker")
	t.AddFlags(cmd)
	f.AddFlags(cmd)
	return cmd
}
