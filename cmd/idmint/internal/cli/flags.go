package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/idmint/idmint/internal/codec"
)

// OneOf returns the choice that s names, in any letter case, or an error with a suggestion.
func OneOf[T ~string](what, s string, choices ...T) (T, error) {
	finder := &cobra.Command{SuggestionsMinimumDistance: 2} // for its spelling suggestions
	for _, choice := range choices {
		if strings.EqualFold(s, string(choice)) {
			return choice, nil
		}
		finder.AddCommand(&cobra.Command{Use: string(choice), Run: func(*cobra.Command, []string) {}})
	}
	hint := "want one of " + strings.Join(Strings(choices), ", ")
	if near := finder.SuggestionsFor(s); s != "" && len(near) > 0 {
		hint = fmt.Sprintf("did you mean %s? (%s)", strings.Join(near, " or "), hint)
	}
	return "", Usagef("unknown %s %s; %s", what, codec.Quote(s), hint)
}

// Strings converts each choice to a string.
func Strings[T ~string](choices []T) (out []string) {
	for _, c := range choices {
		out = append(out, string(c))
	}
	return out
}

// Parsed returns a flag that stores what parse makes of its text. The help calls that text typeName.
func Parsed[T ~string | ~int | ~int64](value *T, typeName string, parse func(string) (T, error)) pflag.Value {
	return parsed[T]{value, typeName, parse}
}

type parsed[T ~string | ~int | ~int64] struct {
	value    *T
	typeName string
	parse    func(string) (T, error)
}

func (p parsed[T]) String() string     { return fmt.Sprint(*p.value) }
func (p parsed[T]) Type() string       { return p.typeName }
func (p parsed[T]) Set(s string) error { return codec.Assign(p.value)(p.parse(s)) }

// ChoiceFlag adds a flag that takes one of the choices.
func ChoiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, choices ...T) {
	parse := func(s string) (T, error) { return OneOf(name, s, choices...) }
	cmd.Flags().Var(Parsed(value, strings.Join(Strings(choices), "|"), parse), name, usage)
	CompleteFlag(cmd, name, Strings(choices))
}

// CompleteFlag offers words to a shell that completes the named flag.
func CompleteFlag(cmd *cobra.Command, name string, words []string) {
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // fails only for a missing flag
}

// Require makes the named flag required.
func Require(cmd *cobra.Command, name string) {
	_ = cmd.MarkFlagRequired(name) // fails only for a missing flag
}

// CompleteArgs completes each argument from its own list.
func CompleteArgs(lists ...[]string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(lists) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return lists[len(args)], cobra.ShellCompDirectiveNoFileComp
	}
}

// OnlyFor refuses the named flags unless they apply.
func OnlyFor(cmd *cobra.Command, applies bool, where string, names ...string) error {
	for _, name := range names {
		if !applies && cmd.Flags().Changed(name) {
			return Usagef("--%s is only for %s", name, where)
		}
	}
	return nil
}

// Once refuses a second use of the named flags, which would silently replace the first.
func Once(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		flag := cmd.Flag(name)
		first := flag.Value
		flag.Value = Parsed(new(first.String()), first.Type(), func(s string) (string, error) {
			if flag.Changed {
				return s, errors.New("the flag applies to the whole run, so give it once")
			}
			return s, first.Set(s)
		})
	}
}

// Decimal returns an integer flag that stores to value. Package pflag's would read 010
// as octal, and so give a host named web-010 the worker of web-8.
func Decimal[T ~int | ~int64](value *T) pflag.Value {
	return Parsed(value, "int", func(s string) (T, error) {
		n, err := strconv.ParseInt(strings.ReplaceAll(s, "_", ""), 10, 64)
		if err != nil || int64(T(n)) != n {
			return 0, errors.New("want a whole number in decimal")
		}
		return T(n), nil
	})
}

// CheckColumn refuses a SQL column name that would need quoting, since quotes differ by database.
// One that the user has quoted will do.
func CheckColumn(flag, name string) error {
	const part = "([A-Za-z_]\\w*|\"[\\w -]+\"|`[\\w -]+`)"
	if !regexp.MustCompile(`^` + part + `(\.` + part + `)*$`).MatchString(name) {
		return Usagef(`--%s: %s is no plain column name; want one like id, orders.id or "order id" with its quotes`, flag, codec.Quote(name))
	}
	return nil
}
