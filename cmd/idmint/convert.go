package main

import (
	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/filter"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/cmd/idmint/internal/reading"
	"github.com/idmint/idmint/internal/prefixed"
)

func convertCommand(env *cli.Env) *cobra.Command {
	var (
		f      filter.Filter
		flags  reading.Flags
		to     kinds.Form
		prefix string
	)
	cmd := &cobra.Command{
		Use:   "convert --to FORM [ID…]",
		Short: "Write ids in another form",
		Long: `Write each id in another form. Without arguments, read standard input.

If an id could be of several kinds that give different answers, choose one with --as.

A value such as 4440746623872838 could be a LUSTID's hex text or its decimal integer.
It is read in the form that earlier values had. If there were none, --to int reads it
as text, and --to text as an integer. The run fails if later values show that this was
wrong. To settle the question, give --from.

` + filter.AboutTables,
		Example: `  idmint convert --to int 0d6salhsREG
  idmint convert --to text --as lustid 64160436591777511
  idmint convert --to uuid --column id < orders.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := flags.Resolve(cmd)
			if err != nil {
				return err
			}
			if err := cli.OnlyFor(cmd, to == kinds.Text, "--to text", "prefix"); err != nil {
				return err
			}
			if err := prefixed.Check(prefixed.UUID, prefix); err != nil {
				return err
			}
			stream := &reading.Stream{Reader: r, Now: env.Now}
			stream.Preferred = map[kinds.Form]kinds.Form{kinds.Int: kinds.Text, kinds.Text: kinds.Int}[to]
			write := func(id kinds.ID) (text string, err error) {
				if prefix != "" {
					if id, err = id.WithPrefix(prefix); err != nil {
						return "", err
					}
				}
				return id.As(to)
			}
			f.Apply = func(dst []byte, value string) ([]byte, error) {
				text, err := stream.Answer(value, write)
				return append(dst, text...), err
			}
			return f.Run(env, args)
		},
	}
	cli.ChoiceFlag(cmd, &to, "to", "the form to write", kinds.Int, kinds.Text, kinds.Hex, kinds.Base62, kinds.UUID)
	cli.Require(cmd, "to")
	cmd.Flags().StringVar(&prefix, "prefix", "", "with --to text, write typed ids with this `prefix`")
	flags.AddFlags(cmd)
	f.AddFlags(cmd)
	return cmd
}
