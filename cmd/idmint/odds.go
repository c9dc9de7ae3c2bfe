package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/format"
)

type odds struct {
	Rate      float64    `json:"rate"`
	Processes int        `json:"processes"`
	Kinds     []kindOdds `json:"kinds"`
	Advice    string     `json:"advice"`
}

type kindOdds struct {
	Kind             catalog.Kind `json:"kind"`
	DuplicatesPerDay float64      `json:"duplicates_per_day"`
}

func oddsCommand(env *cli.Env) *cobra.Command {
	var (
		o      = odds{Processes: 1}
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "odds --rate R [--processes G]",
		Short: "Show how many duplicates to expect from each kind",
		Long: `Show how many duplicates to expect in a day from each kind, if each of G processes
makes R ids a second. The figures assume an even rate. If the processes have bursts
at the same moments, there will be more duplicates.`,
		Example: "  idmint odds --rate 1000 --processes 10",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if inRange := o.Rate > 0 && o.Rate <= 1e9; !inRange { // NaN is in no range
				return cli.Usagef("--rate is %v, want above 0 and at most 1e9", o.Rate)
			}
			if o.Processes < 1 {
				return cli.Usagef("--processes is %d, want 1 or more", o.Processes)
			}
			for _, k := range catalog.Kinds() {
				o.Kinds = append(o.Kinds, kindOdds{k, k.DuplicatesPerDay(o.Processes, o.Rate)})
			}
			o.Advice = o.advice()
			if asJSON {
				return json.NewEncoder(env.Out).Encode(o)
			}
			env.Out.Printf("%-10s %18s\n", "KIND", "DUPLICATES A DAY")
			for _, k := range o.Kinds {
				env.Out.Printf("%s\n", k.row())
			}
			env.Out.Printf("\n%s\n", o.Advice)
			return nil
		},
	}
	cmd.Flags().Float64Var(&o.Rate, "rate", 0, "ids a second from each process")
	cmd.Flags().Var(cli.Decimal(&o.Processes), "processes", "how many processes write to the same table")
	cmd.Flags().BoolVar(&asJSON, "json", false, "write a JSON object")
	cli.Require(cmd, "rate")
	return cmd
}

func (k kindOdds) row() string {
	n := k.DuplicatesPerDay
	figure, note := fmt.Sprintf("%.3g", n), ""
	switch kind := codec.Must(kinds.Lookup(kinds.Default(), k.Kind.String(), nil)); {
	case kind.Library.NeedsWorker:
		note = "  with distinct workers"
	case kind.Grid == nil:
		note = "  among one day's ids"
	case n >= 100:
		figure = fmt.Sprintf("%.0f", n)
	case n > 0 && n < 1.0/730:
		note = fmt.Sprintf("  one in %.3g years", 1/n/365.25)
	case n > 0 && n < 0.5:
		note = fmt.Sprintf("  one in %.0f days", 1/n)
	}
	return fmt.Sprintf("%-10v %18s%s", k.Kind, figure, note)
}

func (o *odds) advice() string {
	// What the defaults of package fleet offer. A LUSTID's random steps leave most of its counter unused.
	const lustidRate = 227e3
	f := codec.Must(format.Snowflake(format.Layout{}))
	workers, snowflakeRate := f.MaxWorker()+1, float64(f.MaxCounter()+1)/f.Tick.Seconds()
	const uuids = "Use uuidv7, which needs no coordination. "
	switch {
	case o.Processes == 1:
		return "One process never repeats a time-ordered id, so lustid will do. For more, give --processes."
	case o.Processes > workers || o.Rate > snowflakeRate:
		return uuids + "A 64-bit key would need a Snowflake layout of its own."
	case o.Rate > lustidRate:
		return uuids + "For a 64-bit key, use snowflake with workers from package fleet."
	}
	return uuids + "For a 64-bit key, use lustid with workers from package fleet."
}
