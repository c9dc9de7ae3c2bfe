package main

import (
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/recognise"
	"github.com/idmint/idmint/cmd/idmint/internal/records"
)

func inspectCommand(env *cli.Env) *cobra.Command {
	var (
		reader recognise.Reader
		f      = records.Filter{IsValue: reader.IsID}
		asJSON bool
		show   view
	)
	f.NewConvert = func(int) records.Convert {
		return func(dst []byte, value string) ([]byte, error) {
			now := time.Now() // the input may be a log that is still being written
			readings, err := reader.Ranked(value, now)
			if err != nil {
				return dst, err
			}
			return show(dst, value, readings, now)
		}
	}
	cmd := &cobra.Command{
		Use:   "inspect [ID…]",
		Short: "Say what an id is",
		Long: `Show an id's kind, time, fields and integer. If an id fits several kinds, each reading
is shown, and those with a plausible time come first. A time is plausible if it is in 1990
or later, after its format's first day, and at most a day ahead. A key as small as a serial
has no time.

Besides idmint's own kinds, inspect knows every UUID version, typeid, ulid, ksuid,
xid, objectid and tsid. It also tries an integer as a twitter, discord, instagram,
mastodon and sonyflake id.

With --json, each value gives an object with its input and readings, and an error if it is
bad. A reading has kind, time (if any, up to the year 9999), plausible, from, its fields, int,
text and, for 128 bits, uuid. Fields of up to 32 bits are numbers, and the rest are strings.

A table is written back with two more columns for each --column: the kind and the time.
With --json, each row gives an object instead, with its cells in row.

` + records.Help,
		Example: `  idmint inspect 0d6salhsREG
  idmint inspect --as discord 175928847299117063
  idmint inspect --json < ids.txt
  idmint inspect --as lustid --column id < orders.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := reader.Resolve(cmd); err != nil {
				return err
			}
			switch {
			case asJSON && len(f.Columns) > 1:
				return cli.Usagef("--json takes one --column")
			case asJSON:
				show = jsonView(&f)
			case len(f.Columns) > 0:
				show, f.Suffixes = cellsView, []string{"_kind", "_time"}
			default:
				show, f.Instead = reportView(env.Out), func(string, error) []byte { return nil }
			}
			return f.Run(env, args)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write one JSON object for each id")
	reader.AddFlags(cmd)
	f.AddFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("json", "into")
	return cmd
}

// A view appends what is shown of a value's readings.
type view func(dst []byte, value string, readings []recognise.Reading, now time.Time) ([]byte, error)

func reportView(out *cli.Output) view {
	gap := "" // before the next report
	return func(dst []byte, value string, readings []recognise.Reading, now time.Time) ([]byte, error) {
		dst, gap = append(dst, gap...), "\n"
		return recognise.AppendReport(dst, out, value, readings, now), nil
	}
}

func cellsView(dst []byte, value string, readings []recognise.Reading, now time.Time) ([]byte, error) {
	readings = recognise.Likeliest(readings, now)
	kind, at, agreed := recognise.Summary(readings)
	if !agreed {
		return dst, recognise.Ambiguous(value, readings)
	}
	return append(dst, kind+"\n"+at...), nil
}

// jsonView also makes f write an object for a bad value, and in place of a table's row.
func jsonView(f *records.Filter) view {
	var names, cells []string // of the current row, if the input is a table
	object := func(value string, readings []recognise.Reading, now time.Time, err error) string {
		var o, row recognise.Object
		o.Add("input", value, false)
		if o.AddReadings(readings, now); err != nil {
			o.Add("error", err.Error(), false)
		}
		for i, cell := range cells {
			if i == len(names) { // a cell past the last name goes under its number
				names = append(names, strconv.Itoa(i+1))
			}
			row.Add(names[i], cell, false)
		}
		if cells != nil {
			o.Add("row", row.JSON(), true)
		}
		return o.JSON()
	}
	f.SeeRow = func(rowNames, rowCells []string) { names, cells = rowNames, rowCells }
	f.Instead = func(value string, err error) []byte {
		if err == nil && cells == nil {
			return nil
		}
		return []byte(object(value, nil, time.Time{}, err))
	}
	return func(dst []byte, value string, readings []recognise.Reading, now time.Time) ([]byte, error) {
		return append(dst, object(value, readings, now, nil)...), nil
	}
}
