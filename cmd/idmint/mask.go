package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/recognise"
	"github.com/idmint/idmint/cmd/idmint/internal/records"
)

func maskCommand(env *cli.Env) *cobra.Command {
	var (
		reader recognise.Reader
		f      = records.Filter{IsValue: reader.IsID, Secret: true}
		flags  maskFlags
	)
	f.NewConvert = func(n int) records.Convert {
		return (&recognise.Stream{Reader: &reader, Now: env.Now, Answer: flags.masker(n).hide, ByBits: true}).Append
	}
	cmd := &cobra.Command{
		Use:   "mask [--label LABEL | --prefix PREFIX] [ID…]",
		Short: "Hide the time and order of ids",
		Long: `Write the masked form of 64-bit ids and UUIDs.

The label names the entity, so that one entity's text does not open as another's id.
With --prefix, the prefix is the label, and is written before the masked id. A typed
id such as usr_19Dk3Vz7Hqa needs neither flag, and keeps its prefix. A title above a
table's header is left out if it has a digit, since that could be a key.

` + aboutKeys + "\n\n" + aboutForms + "\n\n" + aboutResults,
		Example: `  idmint mask --label user --key-file mask.key 00e3f1a2b4c5d6e7
  idmint mask --column id --prefix ord --column user_id --prefix usr -o public.csv < orders.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(reader.Resolve(cmd), flags.resolve(f.Columns())); err != nil {
				return err
			}
			return f.Run(env, args)
		},
	}
	flags.add(env, cmd)
	reader.AddFlags(cmd)
	f.AddFlags(cmd)
	return cmd
}
