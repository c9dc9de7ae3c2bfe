package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/filter"
	"github.com/idmint/idmint/cmd/idmint/internal/reading"
	"github.com/idmint/idmint/cmd/idmint/internal/view"
)

func inspectCommand(env *cli.Env) *cobra.Command {
	var (
		f      filter.Filter
		flags  reading.Flags
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "inspect [ID…]",
		Short: "Say what an id is",
		Long: `Show an id's kind, time, fields and integer. Without arguments, read standard input.
If an id fits several kinds, each reading is shown, and those with a plausible time
come first.

Besides idmint's own kinds, inspect knows every UUID version, typeid, ulid, ksuid,
xid, objectid and tsid. It also tries an integer as a twitter, discord, instagram,
mastodon and sonyflake id.

With --column, read a CSV or TSV table with a header, and write it back with two more
columns: the kind and the time of each id.`,
		Example: `  idmint inspect 0d6salhsREG
  idmint inspect --as discord 175928847299117063
  idmint inspect --json < ids.txt
  idmint inspect --as lustid --column id < orders.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := flags.Resolve(cmd)
			if err != nil {
				return err
			}
			if asJSON {
				inspectAsJSON(&f, r)
			} else {
				inspectAsReport(&f, r, view.NewReport(env.Out))
			}
			return f.Run(env, args)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write one JSON object for each id")
	flags.AddFlags(cmd)
	f.AddFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("json", "into")
	return cmd
}

// Each of these reads the clock for every id, because the input may be a log that is
// still being written.

func inspectAsReport(f *filter.Filter, r *reading.Reader, report *view.Report) {
	f.Apply = func(dst []byte, value string) ([]byte, error) {
		now := time.Now()
		readings, err := r.Ranked(value, now)
		if err != nil {
			return dst, err
		}
		return report.Append(dst, value, readings, now), nil
	}
	f.Instead = func(string, error) []byte { return nil }
	f.Suffixes = []string{"_kind", "_time"}
	f.Describe = func(value string) ([]string, error) {
		now := time.Now()
		readings, err := r.Ranked(value, now)
		if err != nil {
			return nil, err
		}
		readings = reading.Likeliest(readings, now)
		kind, at, agreed := view.Summary(readings)
		if !agreed {
			return nil, reading.Ambiguous(value, readings)
		}
		return []string{kind, at}, nil
	}
}

func inspectAsJSON(f *filter.Filter, r *reading.Reader) {
	var names, cells []string // of the current row, if the input is a table
	object := func(dst []byte, value string, readings []reading.Reading, now time.Time, err error) []byte {
		o := view.NewObject(dst)
		o.String("input", value)
		o.Readings(readings, now)
		if err != nil {
			o.String("error", err.Error())
		}
		if cells != nil {
			o.Row(names, cells)
		}
		return o.End()
	}
	f.SeeRow = func(rowNames, rowCells []string) { names, cells = rowNames, rowCells }
	f.Apply = func(dst []byte, value string) ([]byte, error) {
		now := time.Now()
		readings, err := r.Ranked(value, now)
		return object(dst, value, readings, now, nil), err
	}
	f.Instead = func(value string, err error) []byte {
		if err == nil && cells == nil {
			return nil
		}
		return object(nil, value, nil, time.Time{}, err)
	}
}
