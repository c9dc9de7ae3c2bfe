package main

import (
	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/filter"
	"github.com/idmint/idmint/cmd/idmint/internal/masks"
	"github.com/idmint/idmint/cmd/idmint/internal/reading"
)

func maskCommand(env *cli.Env) *cobra.Command {
	var (
		f       filter.Filter
		readers reading.Flags
		m       masks.Masker
	)
	cmd := &cobra.Command{
		Use:   "mask [--label LABEL | --prefix PREFIX] [ID…]",
		Short: "Hide the time and order of ids",
		Long: `Write the masked form of 64-bit ids and UUIDs. Without arguments, read standard input.

The label names the entity, so that one entity's text does not open as another's id.
With --prefix, the prefix is the label, and is written before the masked id. A typed
id such as usr_19Dk3Vz7Hqa needs neither flag, and keeps its prefix.

` + filter.AboutTables + "\n\n" + masks.AboutKeys,
		Example: `  idmint mask --label user --key-file mask.key 00e3f1a2b4c5d6e7
  idmint mask --prefix usr --column user_id < orders.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := readers.Resolve(cmd)
			if err != nil {
				return err
			}
			if err := m.Resolve(cmd); err != nil {
				return err
			}
			stream := &reading.Stream{Reader: r, Now: env.Now}
			f.Apply = func(dst []byte, value string) ([]byte, error) {
				text, err := stream.Answer(value, m.Hide)
				return append(dst, text...), err
			}
			return f.Run(env, args)
		},
	}
	m.AddFlags(cmd)
	readers.AddFlags(cmd)
	f.AddFlags(cmd)
	return cmd
}
