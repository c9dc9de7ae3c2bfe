package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/cmd/idmint/internal/leases"
	"github.com/idmint/idmint/cmd/idmint/internal/schema"
)

// These stand in the place of a kind.
const leaseTable, maskFunctions = "leases", "masks"

func schemaCommand(env *cli.Env) *cobra.Command {
	var (
		t               kinds.Target
		storage         = schema.Native
		name            string
		functions, mint bool
		minter          schema.Minter
		namespace       leases.Namespace
		workerBits      leases.WorkerBits
		databases       = []schema.Database{schema.Postgres, schema.MySQL, schema.SQLite}
	)
	cmd := &cobra.Command{
		Use:   "schema postgres|mysql|sqlite KIND|leases|masks",
		Short: "Give the SQL for a kind's column and functions, or for the lease table",
		Long: `Give the definition of a primary key for a kind. That for mysql serves MariaDB too.

With --functions, give instead the PostgreSQL functions that convert the kind's text,
tell an id's time, and give a time's lowest id.

With --mint, give the script that installs a PostgreSQL function for a column's DEFAULT.
It reserves one worker, so its ids never clash with those of the namespace's Go processes.

With "leases" for the kind, give the table in which package fleet keeps its leases.

With "masks" for the kind, give the script that lets PostgreSQL mask and unmask ids. It
holds no key, and its first lines say how to store one.`,
		Example: `  idmint schema postgres lustid
  idmint schema mysql short --storage text
  idmint schema postgres lustid --functions | psql
  idmint schema postgres lustid --mint --namespace orders | psql
  idmint schema mysql leases
  idmint schema postgres masks | psql`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: cli.CompleteArgs(cli.Strings(databases), append(kinds.Names(kinds.Minted), leaseTable, maskFunctions)),
		RunE: func(cmd *cobra.Command, args []string) error {
			aliases := map[string]string{"postgresql": "postgres", "mariadb": "mysql"}
			database, err := cli.OneOf("database", cmp.Or(aliases[args[0]], args[0]), databases...)
			if word := strings.ToLower(args[1]); err == nil && (word == leaseTable || word == maskFunctions) {
				return printFixedScript(env, cmd, database, word)
			}
			if err := cmp.Or(err, t.Resolve(cmd, args[1], kinds.Minted)); err != nil {
				return err
			}
			library := t.Kind.Library
			if err := cmp.Or(
				cli.CheckColumn("column", name),
				cli.OnlyFor(cmd, database == schema.Postgres, "postgres", "functions", "mint"),
				cli.OnlyFor(cmd, library.Kind != catalog.GUID, "the kinds that hold a time", "functions"),
				cli.OnlyFor(cmd, leases.Has(library), "lustid and snowflake", "mint"),
				cli.OnlyFor(cmd, storage == schema.Native, "--storage native", "functions", "mint"),
				cli.OnlyFor(cmd, storage == schema.Text, "--storage text", "prefix"),
				cli.OnlyFor(cmd, mint, "--mint", "namespace", "function", "worker", "worker-bits"),
			); err != nil {
				return err
			}
			switch {
			case functions:
				return schema.WriteFunctions(env.Out, &library.Format)
			case mint && namespace == "":
				return cli.Usagef("--mint needs --namespace: the one that the Go processes use, or any name if there are none")
			case mint:
				if minter.Format, err = workerBits.Format(cmd, library); err != nil {
					return err
				}
				if minter.Namespace = string(namespace); !cmd.Flags().Changed("worker") {
					minter.Worker = minter.Format.MaxWorker()
				}
				return minter.Write(env.Out)
			}
			column := schema.Column{Database: database, Kind: library.Kind, Storage: storage, Prefix: t.Prefix}
			env.Out.Printf("%s\n", column.Definition(name, "NOT NULL PRIMARY KEY"))
			return nil
		},
	}
	cli.ChoiceFlag(cmd, &storage, "storage", "the id type's own column, or that of column.Text or column.Binary", schema.Native, schema.Text, schema.Binary)
	cmd.Flags().StringVar(&name, "column", "id", "the column's `name`")
	cmd.Flags().StringVar(&t.Prefix, "prefix", "", "with --storage text, the `prefix` of a typed id")
	cmd.Flags().BoolVar(&functions, "functions", false, "give the PostgreSQL functions")
	cmd.Flags().BoolVar(&mint, "mint", false, "give the script that lets PostgreSQL make ids")
	cmd.Flags().StringVar(&minter.Function, "function", "idmint_next", "with --mint, the function's `name`, with or without a schema")
	cmd.Flags().Var(cli.Decimal(&minter.Worker), "worker", "with --mint, the worker to reserve (default: the highest)")
	namespace.AddFlag(cmd, "with --mint, the fleet's namespace")
	workerBits.AddFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("functions", "mint")
	cmd.MarkFlagsMutuallyExclusive("column", "mint")
	t.Layout.AddFlags(cmd)
	return cmd
}

// printFixedScript prints a script that no flag changes.
func printFixedScript(env *cli.Env, cmd *cobra.Command, database schema.Database, word string) (err error) {
	cmd.Flags().Visit(func(f *pflag.Flag) { err = cli.OnlyFor(cmd, false, "a kind of id", f.Name) })
	switch {
	case err != nil:
		return err
	case word == leaseTable:
		env.Out.Printf("%s\n", database.LeaseTable())
	case database != schema.Postgres:
		return cli.Usagef("masks are only for postgres")
	default:
		env.Out.Printf("%s", schema.Masks())
	}
	return nil
}
