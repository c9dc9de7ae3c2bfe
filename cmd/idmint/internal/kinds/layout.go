package kinds

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/times"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/snowflake"
)

// LayoutFlags are the flags that choose a Snowflake layout.
type LayoutFlags struct{ layout, epoch string }

// layouts returns the layouts that have names.
func layouts() map[string]snowflake.Layout {
	named := map[string]snowflake.Layout{"default": {}, "js": snowflake.JavaScript()}
	for _, k := range Default() {
		if k.Decimal {
			named[k.Name] = k.layout
		}
	}
	return named
}

var layoutNames = slices.Sorted(maps.Keys(layouts()))

// AddFlags adds --layout and --epoch.
func (f *LayoutFlags) AddFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.layout, "layout", "", "Snowflake `layout`: a name such as js or twitter, or bits as TIME/WORKER/SEQUENCE[/TICK]")
	cmd.Flags().StringVar(&f.epoch, "epoch", "", "Snowflake epoch, as a fixed `time` in UTC (default: the layout's, or 2020-01-01)")
	cli.CompleteFlag(cmd, "layout", layoutNames)
}

func (f *LayoutFlags) format() (format.Format, error) {
	l, err := parseLayout(cmp.Or(f.layout, "default"))
	if err != nil {
		return format.Format{}, err
	}
	if f.epoch != "" {
		// An epoch that moves with the clock would make every run repeat the last one's ids.
		epoch := strings.TrimSpace(f.epoch)
		if strings.EqualFold(epoch, "now") || strings.IndexAny(epoch, "+-") == 0 {
			return format.Format{}, cli.Usagef("--epoch: want a fixed time, not %s", codec.Quote(epoch))
		}
		if l.Epoch, err = new(times.Parser).Parse(epoch, time.Now()); err != nil {
			return format.Format{}, cli.Usagef("--epoch: %w", err)
		}
	}
	return format.Snowflake(format.Layout(l))
}

func parseLayout(s string) (l snowflake.Layout, err error) {
	parts := strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("/,:", r) })
	if len(parts) < 2 {
		name, err := cli.OneOf("layout", s, layoutNames...)
		return layouts()[name], err
	}
	wrong := cli.Usagef("--layout: want bits such as 41/10/12, or 39/16/8/10ms with a tick, not %s", codec.Quote(s))
	if len(parts) == 4 {
		if l.Tick, err = time.ParseDuration(parts[3]); err != nil || l.Tick == 0 {
			return l, wrong
		}
	} else if len(parts) != 3 {
		return l, wrong
	}
	for i, bits := range []*int{&l.TimeBits, &l.WorkerBits, &l.SequenceBits} {
		if *bits, err = strconv.Atoi(parts[i]); err != nil || l.TimeBits == 0 {
			return l, wrong
		}
	}
	return l, nil
}

// Resolve returns the table of kinds for the chosen layout, and the kind in it that has the
// given name, if a name is given. Only a kind that passes the test may be named.
func (f *LayoutFlags) Resolve(cmd *cobra.Command, name string, test Test) (table []*Kind, k *Kind, err error) {
	snowflakes, err := f.format()
	if err != nil {
		return nil, nil, err
	}
	table = Table(snowflakes)
	if name == "" && test == nil {
		return table, nil, nil
	}
	if k, err = Lookup(table, name, test); err != nil {
		return nil, nil, err
	}
	return table, k, cli.OnlyFor(cmd, k.Name == snowflakes.Name, snowflakes.Name, "layout", "epoch")
}

// ResolveAll is like Resolve, for any number of names.
func (f *LayoutFlags) ResolveAll(cmd *cobra.Command, names []string) (table, named []*Kind, err error) {
	if table, _, err = f.Resolve(cmd, "", nil); err != nil {
		return nil, nil, err
	}
	usesLayout := names == nil
	for _, name := range names {
		k, err := Lookup(table, strings.TrimSpace(name), nil)
		if err != nil {
			return nil, nil, err
		}
		named, usesLayout = append(named, k), usesLayout || k.Library != nil && k.Library.NeedsWorker
	}
	return table, named, cli.OnlyFor(cmd, usesLayout, "snowflake", "layout", "epoch")
}
