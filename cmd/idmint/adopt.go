package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/cmd/idmint/internal/leases"
	"github.com/idmint/idmint/cmd/idmint/internal/schema"
	"github.com/idmint/idmint/fleet/sqlstore"
)

// adoptTimeout limits reading the catalog, which waits if a table is locked.
const adoptTimeout = 2 * time.Minute

func adoptCommand(env *cli.Env) *cobra.Command {
	var (
		t         kinds.Target
		url, kind string
		check     bool
		unrelated []string
		function  minterFlags
	)
	cmd := &cobra.Command{
		Use:   "adopt TABLE...",
		Short: "Give the migration that moves tables with rows to idmint's keys",
		Long: `Read a database's catalog, change nothing, and give one migration for the tables. Old keys
and foreign keys stay as they are. It runs in psql or mysql, goose, golang-migrate and knex.

For PostgreSQL it installs the function that makes ids, makes that each key's default, drops
the old sequence, adds a CHECK against a zero id, and keeps every role able to insert. It
rewrites no table, and holds no long lock.

For MySQL and MariaDB it removes AUTO_INCREMENT and adds the CHECK, which copies each table.
Every writer must make its own ids first. Connect as a user who can see every table that
refers to these, since MySQL hides the others.

The exit status is 1, and nothing is printed but the causes, if a key is no integer, if it or
a column that refers to it is too narrow, or if a key is above today's ids. A column refers to
it through a foreign key, or by a name such as order_id.

With --check, give only the work that is left, and exit with status 1 if there is any. That
includes a function that is more than a minute ahead of the clock.`,
		Example: `  idmint adopt orders --db "$DATABASE_URL" --namespace orders > migration.sql
  idmint adopt orders billing.invoices --namespace orders --check`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, tables []string) error {
			if url = cmp.Or(url, os.Getenv("DATABASE_URL")); url == "" {
				return cli.Usagef("give the database's URL with --db, or in DATABASE_URL")
			}
			if err := t.Resolve(cmd, kind, kinds.Leased); err != nil {
				return err
			}
			plan, err := planAdoption(cmd, url, &function, t.Kind.Library, tables, unrelated)
			switch {
			case err != nil:
				return err
			case check:
				for _, finding := range append(plan.Obstacles, plan.Findings...) {
					env.Out.Printf("%s\n", cli.Printable(finding))
					env.Fail()
				}
				return nil
			case len(plan.Obstacles) == 0:
				return plan.Write(env.Out)
			}
			for _, cause := range plan.Obstacles {
				env.ReportBad(errors.New(cause))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&url, "db", "", "the database's `URL`, postgres:// or mysql:// (default: $DATABASE_URL)")
	cmd.Flags().StringVar(&kind, "kind", "lustid", "the `kind` of the new keys: lustid or snowflake")
	cmd.Flags().BoolVar(&check, "check", false, "give findings instead of a migration")
	cmd.Flags().StringArrayVar(&unrelated, "unrelated", nil, "a narrow `column` that holds none of the keys, although its name suggests so")
	function.add(cmd, "in PostgreSQL")
	t.Layout.AddFlags(cmd)
	leases.HideURLs(cmd, "db")
	return cmd
}

func planAdoption(cmd *cobra.Command, url string, function *minterFlags, library *kinds.Library, tables, unrelated []string) (_ *schema.Plan, err error) {
	ctx, cancel := context.WithTimeout(cmd.Context(), adoptTimeout)
	defer cancel()
	db, err := leases.OpenDatabase(ctx, url)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	database, minter := schema.MySQL, schema.Minter{Format: &library.Format}
	if db.Dialect == sqlstore.Postgres {
		database = schema.Postgres
		minter, err = function.minter(cmd, library, "PostgreSQL's function")
	} else {
		err = cli.OnlyFor(cmd, false, "postgres", "function", "worker")
	}
	if err != nil {
		return nil, err
	}
	plan, err := schema.Adopt(ctx, db.DB, database, minter, tables, unrelated)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", db.Name, err)
	}
	return plan, nil
}
