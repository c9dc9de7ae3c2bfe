package reading

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
)

// Flags say how to read ids.
type Flags struct {
	Layout kinds.LayoutFlags
	As     string
	From   kinds.Form
}

// AddFlags adds --as, --from and the layout's flags.
func (f *Flags) AddFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.As, "as", "", "read every id as this `kind`")
	cli.CompleteFlag(cmd, "as", kinds.Names(nil))
	cli.ChoiceFlag(cmd, &f.From, "from", "read every id in this form", kinds.Text, kinds.Int, kinds.Hex, kinds.Base62, kinds.UUID)
	f.Layout.AddFlags(cmd)
}

// Resolve returns the reader that the flags describe.
func (f *Flags) Resolve(cmd *cobra.Command) (*Reader, error) {
	table, as, err := f.Layout.Resolve(cmd, f.As, nil)
	return &Reader{Kinds: table, As: as, From: f.From}, err
}

// Several is the flags that name any number of kinds.
type Several struct {
	layout kinds.LayoutFlags
	names  []string
}

// AddFlags adds --as and the layout's flags.
func (f *Several) AddFlags(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.names, "as", nil, "look for these `kinds` alone, with commas between them")
	cli.CompleteFlag(cmd, "as", kinds.Names(nil))
	f.layout.AddFlags(cmd)
}

// Resolve returns the table of kinds, and those in it that were named.
func (f *Several) Resolve(cmd *cobra.Command) (table, named []*kinds.Kind, err error) {
	if table, _, err = f.layout.Resolve(cmd, "", nil); err != nil {
		return nil, nil, err
	}
	for _, name := range f.names {
		k, err := kinds.Lookup(table, strings.TrimSpace(name), nil)
		if err != nil {
			return nil, nil, err
		}
		named = append(named, k)
	}
	usesLayout := named == nil || slices.ContainsFunc(named, func(k *kinds.Kind) bool { return k.Library != nil && k.Library.NeedsWorker })
	return table, named, cli.OnlyFor(cmd, usesLayout, "snowflake", "layout", "epoch")
}
