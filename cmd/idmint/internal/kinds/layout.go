package kinds

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/input"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/snowflake"
)

// LayoutFlags are the flags that choose a Snowflake layout.
type LayoutFlags struct{ layout, epoch string }

func layoutNames() []string {
	names := []string{"default"}
	for _, l := range Layouts() {
		names = append(names, l.Name)
	}
	return names
}

// AddFlags adds --layout and --epoch.
func (f *LayoutFlags) AddFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.layout, "layout", "", "Snowflake `layout`: a name such as twitter, or bits as TIME/WORKER/SEQUENCE[/TICK]")
	cmd.Flags().StringVar(&f.epoch, "epoch", "", "Snowflake epoch, as a fixed `time` (default: the layout's, or 2020-01-01)")
	cli.CompleteFlag(cmd, "layout", layoutNames())
}

func (f *LayoutFlags) format() (format.Format, error) {
	l, err := parseLayout(cmp.Or(f.layout, "default"))
	if err != nil {
		return format.Format{}, err
	}
	if f.epoch != "" {
		// An epoch that moves with the clock would make every run repeat the last one's ids.
		epoch := input.Clean(f.epoch)
		if strings.EqualFold(epoch, "now") || strings.IndexAny(epoch, "+-") == 0 {
			return format.Format{}, cli.Usagef("--epoch: want a fixed time, not %s", codec.Quote(epoch))
		}
		if l.Epoch, err = input.ParseTime(epoch, time.Time{}); err != nil {
			return format.Format{}, cli.Usagef("--epoch: %w", err)
		}
	}
	return format.Snowflake(format.Layout(l))
}

func parseLayout(s string) (l snowflake.Layout, err error) {
	parts := strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("/,:", r) })
	if len(parts) < 2 {
		name, err := cli.OneOf("layout", s, layoutNames()...)
		if i := slices.Index(layoutNames(), name); i > 0 {
			l = Layouts()[i-1].Layout
		}
		return l, err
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
