package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/fleet/filestore"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/snowflake"
	"github.com/idmint/idmint/uuid"
)

func (a *app) newCommand() *cobra.Command {
	var (
		t      target
		count  int64 = 1
		worker int
		store  storeFlag
	)
	cmd := &cobra.Command{
		Use:   "new [KIND]",
		Short: "Mint ids",
		Long: `Mint ids, one a line. KIND is short (the default), lustid, snowflake, uuidv7 or guid.

Without --worker, a Snowflake's worker is leased from a folder, so that parallel
runs that share the folder never clash.`,
		Example: `  idmint new -n 3
  idmint new uuidv7 --format uuid
  idmint new lustid --prefix usr
  idmint new snowflake --worker 7 --layout twitter --format int`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeArgs(kindNames(false)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := t.resolve(cmd, append(args, catalog.Short.String())[0]); err != nil {
				return err
			}
			if count < 0 {
				return usagef("-n is %d, want 0 or more", count)
			}
			switch t.kind { // with nil options, no constructor fails
			case catalog.Short:
				return stream(a, count, codec.Must(short.NewGenerator(nil)).Fill, integerWriter[short.ID](&t))
			case catalog.LUSTID:
				return stream(a, count, codec.Must(lustid.NewGenerator(nil)).Fill, integerWriter[lustid.ID](&t))
			case catalog.UUIDv7:
				return stream(a, count, codec.Must(uuid.NewV7Generator(nil)).Fill, t.appendUUID)
			case catalog.GUID:
				return stream(a, count, codec.Must(uuid.NewV4Generator(nil)).Fill, t.appendUUID)
			case catalog.Snowflake:
			}
			g, err := snowflake.NewGenerator(worker, &snowflake.Options{Layout: t.snowflakeLayout()})
			switch {
			case errors.Is(err, idmint.ErrTimeRange):
				return usageError{err}
			case err != nil:
				return err
			case cmd.Flags().Changed("worker"):
				return stream(a, count, g.Fill, integerWriter[snowflake.ID](&t))
			}
			return a.streamLeased(&t, count, store)
		},
	}
	cmd.Flags().VarP(decimal[int64]{&count}, "count", "n", "how many ids")
	cmd.Flags().Var(decimal[int]{&worker}, "worker", "Snowflake worker, which nothing else may be using (default: lease one)")
	store.add(cmd)
	cmd.MarkFlagsMutuallyExclusive("worker", "store")
	t.addFlags(cmd)
	return cmd
}

func stream[T any](a *app, count int64, fill func([]T) error, appendID func([]byte, T) []byte) error {
	var line []byte
	for ids := make([]T, 256); count > 0; count -= int64(len(ids)) {
		ids = ids[:min(count, int64(len(ids)))]
		if err := fill(ids); err != nil {
			return err
		}
		for _, id := range ids {
			line = appendID(line[:0], id)
			if err := a.out.Line(line); err != nil {
				return err
			}
		}
	}
	return nil
}

// streamLeased hands back its worker however the run ends.
func (a *app) streamLeased(t *target, count int64, flag storeFlag) error {
	dir, err := flag.dir()
	if err != nil {
		return err
	}
	store, err := filestore.Open(dir)
	if err != nil {
		return err
	}
	interrupted, stop := signal.NotifyContext(context.Background(), interrupts...)
	defer stop()
	// Joining is brief, and cutting it short could leave a lease that nobody hands back.
	g, err := fleet.Snowflake(context.Background(), store, namespaceOf(&t.format), &fleet.Options{
		Layout: t.snowflakeLayout(),
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})),
	})
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- stream(a, count, g.Fill, integerWriter[snowflake.ID](t)) }()
	select {
	case err := <-done:
		return cmp.Or(err, g.Close())
	case <-interrupted.Done():
	}
	err = g.Close()
	select {
	case <-done: //nolint:errcheck // It failed because of the Close.
		_ = a.out.Close() // the status already says that the output is incomplete
		if err != nil {
			a.out.Warn(err.Error())
		}
	case <-time.After(time.Second / 4): // the reader has stopped reading
	}
	return errInterrupted
}
