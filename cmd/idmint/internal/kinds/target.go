package kinds

import (
	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/internal/prefixed"
)

// A Target is the ids that a subcommand makes: their kind, and how they are written.
type Target struct {
	Layout LayoutFlags
	Prefix string

	// If Form is empty, a UUID is written with dashes, and anything else as its text.
	Form Form

	Kind *Kind // set by Resolve
}

// TargetForms are the forms that a Target can have.
func TargetForms() []Form { return []Form{Text, Int, Hex, UUID} }

// AddFlags adds --format, --prefix and the layout's flags.
func (t *Target) AddFlags(cmd *cobra.Command) {
	cli.ChoiceFlag(cmd, &t.Form, "format", "how to write ids (default: a UUID with dashes, and other kinds as text)", TargetForms()...)
	cmd.Flags().StringVar(&t.Prefix, "prefix", "", "write typed ids with this `prefix`, for lustid and the UUIDs")
	t.Layout.AddFlags(cmd)
}

// Resolve sets t.Kind to the named kind, which must pass the test, and checks the flags
// against it.
func (t *Target) Resolve(cmd *cobra.Command, name string, test Test) (err error) {
	if _, t.Kind, err = t.Layout.Resolve(cmd, name, test); err != nil {
		return err
	}
	if t.Prefix == "" && cmd.Flags().Changed("prefix") { // more likely an unset variable than a wish
		return prefixed.Check(prefixed.LUSTID, t.Prefix)
	}
	return t.Check()
}

// Check returns a usage error unless t.Kind can be written in t.Form with t.Prefix.
func (t *Target) Check() error {
	switch {
	case !t.Kind.Has(t.Form):
		return cli.Usagef("a %s has no format %s", t.Kind.Name, t.Form)
	case t.Prefix == "" && t.Kind == typedLUSTID:
		return cli.Usagef("the kind %s needs --prefix", t.Kind.Name)
	case t.Prefix == "":
		return nil
	case t.Kind.Typed == nil:
		return cli.Usagef("a prefix is only for lustid and the UUIDs")
	case t.Form != "" && t.Form != Text:
		return cli.Usagef("a prefix is only for the format text")
	}
	return prefixed.Check(prefixed.LUSTID, t.Prefix)
}

// Append appends an id of t.Kind in t's form.
func (t *Target) Append(b []byte, v Value) []byte {
	id, form := ID{Kind: t.Kind, Value: v}, t.Form
	if t.Prefix != "" {
		id.Kind, id.Prefix = t.Kind.Typed, t.Prefix
	} else if form == "" && t.Kind.IsUUID() {
		form = UUID
	}
	return id.Append(b, form)
}
