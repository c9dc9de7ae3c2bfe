package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/cmd/idmint/internal/recognise"
	"github.com/idmint/idmint/cmd/idmint/internal/records"
	"github.com/idmint/idmint/internal/prefixed"
)

const (
	aboutForms = `All ids of a column or a list must be in one form, such as text or integers. A value
such as 4440746623872838 could be a LUSTID's hex text or its decimal integer. It is read
in the only form that gives a plausible time. If both do, give --from. Integers with
leading zeros, as from ZEROFILL, need --from int.`

	aboutResults = `The results replace the cells of each --column or, with --into, go into new columns.
An empty cell, NULL and \N stay as they are. Outside a table, a bad or blank line gives
an empty one, so that the output stays aligned with the input.

` + records.Help
)

func convertCommand(env *cli.Env) *cobra.Command {
	var (
		reader recognise.Reader
		f      = records.Filter{IsValue: reader.IsID}
		to     kinds.Form
		prefix string
	)
	write := func(dst []byte, id kinds.ID) (_ []byte, err error) {
		if prefix != "" {
			if id, err = id.WithPrefix(prefix); err != nil {
				return dst, err
			}
		}
		if !id.Kind.Has(to) {
			return dst, fmt.Errorf("a %s has %d bits, and no %s form", id.Kind.Name, 8*id.Kind.Size, to)
		}
		return id.Append(dst, to), nil
	}
	f.NewConvert = func(int) records.Convert {
		return (&recognise.Stream{Reader: &reader, Now: env.Now, Answer: write, ByBits: to != kinds.Text}).Append
	}
	cmd := &cobra.Command{
		Use:   "convert --to FORM [ID…]",
		Short: "Write ids in another form",
		Long: `Write each id in another form: int, text (the kind's own), hex, base62 (64 bits only) or
uuid (128 bits only). --from reads each of them back, and hex after 0x or psql's \x needs no
flag. If an id could be of several kinds that give different answers, choose one with --as.

` + aboutForms + "\n\n" + aboutResults,
		Example: `  idmint convert --to int 0d6salhsREG
  idmint convert --to text --as lustid 64160436591777511
  idmint convert --to uuid --column id < orders.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(
				reader.Resolve(cmd),
				cli.OnlyFor(cmd, to == kinds.Text, "--to text", "prefix"),
				prefixed.Check(prefixed.UUID, prefix),
			); err != nil {
				return err
			}
			return f.Run(env, args)
		},
	}
	cli.ChoiceFlag(cmd, &to, "to", "the form to write", kinds.Forms()...)
	cli.Require(cmd, "to")
	cmd.Flags().StringVar(&prefix, "prefix", "", "with --to text, write typed ids with this `prefix`")
	cli.Once(cmd, "to", "prefix")
	reader.AddFlags(cmd)
	f.AddFlags(cmd)
	return cmd
}
