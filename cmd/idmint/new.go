package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/cmd/idmint/internal/leases"
	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/snowflake"
)

func newCommand(env *cli.Env) *cobra.Command {
	var (
		t      kinds.Target
		count  int64 = 1
		worker int
		lease  leaseFlags
	)
	cmd := &cobra.Command{
		Use:   "new [KIND]",
		Short: "Mint ids",
		Long: `Mint ids, one a line. KIND is short (the default), lustid, snowflake, uuidv7 or guid.

Without --worker, a Snowflake's worker is leased from a folder, so that parallel
runs that share the folder never clash. To make Snowflakes or LUSTIDs that never clash
with those of a fleet of Go processes, give its --store and --namespace.`,
		Example: `  idmint new -n 3
  idmint new uuidv7 --format uuid
  idmint new lustid --prefix usr
  idmint new snowflake --worker 7 --layout twitter --format int
  idmint new lustid --store postgres://db.example/shop --namespace orders --format int`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cli.CompleteArgs(kinds.Names(kinds.Minted)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := t.Resolve(cmd, append(args, catalog.Short.String())[0], kinds.Minted); err != nil {
				return err
			}
			library, given := t.Kind.Library, cmd.Flags().Changed
			leased := library.NeedsWorker && !given("worker") || given("store") || given("namespace")
			if err := cmp.Or(
				cli.OnlyFor(cmd, library.NeedsWorker, "snowflake", "worker"),
				cli.OnlyFor(cmd, leases.Has(library), "lustid and snowflake", "store", "namespace"),
				cli.OnlyFor(cmd, leased, "a leased worker, as with --namespace", "worker-bits", "must-exist"),
			); err != nil {
				return err
			}
			if count < 0 {
				return cli.Usagef("-n is %d, want 0 or more", count)
			}
			generate, err := library.NewGenerator(worker)
			switch {
			case errors.Is(err, idmint.ErrTimeRange):
				return cli.Usagef("%w", err)
			case err != nil:
				return err
			case !leased:
				return stream(env, &t, count, generate)
			}
			return streamLeased(cmd, env, &t, count, &lease)
		},
	}
	cmd.Flags().VarP(cli.Decimal(&count), "count", "n", "how many ids")
	cmd.Flags().Var(cli.Decimal(&worker), "worker", "Snowflake worker, which nothing else may be using (default: lease one)")
	lease.store.Add(cmd)
	lease.namespace.AddFlag(cmd, "lease a worker in this namespace (default: one for each layout)")
	lease.workerBits.AddFlag(cmd)
	cmd.Flags().BoolVar(&lease.mustExist, "must-exist", false, "fail if the namespace does not exist, instead of creating it")
	cmd.MarkFlagsMutuallyExclusive("worker", "store")
	cmd.MarkFlagsMutuallyExclusive("worker", "namespace")
	t.AddFlags(cmd)
	return cmd
}

func stream(env *cli.Env, t *kinds.Target, count int64, fill kinds.Generator) error {
	var line []byte
	for ids := make([]kinds.Value, 256); count > 0; count -= int64(len(ids)) {
		ids = ids[:min(count, int64(len(ids)))]
		if err := fill(ids); err != nil {
			return err
		}
		for _, id := range ids {
			line = t.Append(line[:0], id)
			if err := env.Out.Line(line); err != nil {
				return err
			}
		}
	}
	return nil
}

// leaseFlags say where a worker is leased.
type leaseFlags struct {
	store      leases.Flag
	namespace  leases.Namespace
	workerBits leases.WorkerBits
	mustExist  bool
}

// join leases a worker for the format f. Joining is brief, and cutting it short could
// leave a lease that nobody hands back, so it takes no context.
func (l *leaseFlags) join(env *cli.Env, store *leases.Store, f *format.Format) (kinds.Generator, io.Closer, error) {
	namespace := l.namespace.Or(f)
	o := fleet.Options{MustExist: true, Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))}
	join := func() (kinds.Generator, io.Closer, error) {
		if f.Name == format.LUSTID.Name {
			o.WorkerBits = f.WorkerBits
			g, err := fleet.LUSTID(context.Background(), store.Records, namespace, &o)
			return kinds.IntegerGenerator(g.Fill), g, err
		}
		o.Layout = snowflake.Layout(f.Layout())
		g, err := fleet.Snowflake(context.Background(), store.Records, namespace, &o)
		return kinds.IntegerGenerator(g.Fill), g, err
	}
	fill, g, err := join()
	if errors.Is(err, fleet.ErrNoNamespace) && !l.mustExist {
		if l.namespace != "" || store.Server { // the user may have meant one that exists
			env.Out.Warn(fmt.Sprintf("creating the namespace %q in %s", namespace, store.Name))
		}
		o.MustExist = false
		return join()
	}
	return fill, g, err
}

// streamLeased hands back its worker however the run ends.
func streamLeased(cmd *cobra.Command, env *cli.Env, t *kinds.Target, count int64, l *leaseFlags) error {
	f, err := l.workerBits.Format(cmd, t.Kind.Library)
	if err != nil {
		return err
	}
	open := l.store.Open
	if l.mustExist {
		open = l.store.OpenExisting
	}
	store, err := open(cmd.Context())
	if err != nil {
		return err
	}
	defer store.Close()
	interrupted, stop := signal.NotifyContext(context.Background(), cli.Interrupts...)
	defer stop()
	fill, g, err := l.join(env, store, f)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- stream(env, t, count, fill) }()
	select {
	case err := <-done:
		return cmp.Or(err, g.Close())
	case <-interrupted.Done():
	}
	err = g.Close()
	select {
	case <-done: //nolint:errcheck // It failed because of the Close.
		_ = env.Out.Close() // the status already says that the output is incomplete
		if err != nil {
			env.Out.Warn(err.Error())
		}
	case <-time.After(time.Second / 4): // the reader has stopped reading
	}
	return cli.ErrInterrupted
}
