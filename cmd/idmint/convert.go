package main

import (
	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/reading"
	"github.com/idmint/idmint/internal/prefixed"
)

func (a *app) convertCommand() *cobra.Command {
	var (
		f      filter
		flags  readerFlags
		to     reading.Form
		prefix string
	)
	cmd := &cobra.Command{
		Use:   "convert --to FORM [ID…]",
		Short: "Write ids in another form",
		Long: `Write ids in another form, a line for a line. Without arguments, read standard input.

If the kinds that an id could be give different answers, --as must choose. If one
kind could read it in two ways, as with 16 digits, --to int reads it as text and
--to text as a decimal; --from overrides that.`,
		Example: `  idmint convert --to int 0d6salhsREG
  idmint convert --to text --as lustid 64160436591777511
  idmint convert --to uuid --header < ids.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := flags.reader(cmd)
			if err != nil {
				return err
			}
			if err := onlyFor(cmd, to == reading.Text, "--to text", "prefix"); err != nil {
				return err
			}
			if err := prefixed.Check(prefixed.UUID, prefix); err != nil {
				return err
			}
			preferred := map[reading.Form]reading.Form{reading.Int: reading.Text, reading.Text: reading.Int}[to]
			f.apply = func(dst []byte, value string) ([]byte, error) {
				text, err := r.Agreed(value, preferred, func(id reading.Reading) (text string, err error) {
					if prefix != "" {
						if id, err = id.WithPrefix(prefix); err != nil {
							return "", err
						}
					}
					return id.As(to)
				})
				return append(dst, text...), err
			}
			return a.runFilter(&f, args)
		},
	}
	choiceFlag(cmd, &to, "to", "the form to write", reading.Int, reading.Text, reading.Hex, reading.Base62, reading.UUID)
	require(cmd, "to")
	cmd.Flags().StringVar(&prefix, "prefix", "", "with --to text, write typed ids with this `prefix`")
	flags.addFlags(cmd)
	f.addFlags(cmd)
	return cmd
}
