package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/cmd/idmint/internal/input"
	"github.com/idmint/idmint/cmd/idmint/internal/reading"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/snowflake"
)

// oneOf returns the choice that s names, in any letter case, or an error with a suggestion.
func oneOf[T ~string](what, s string, choices ...T) (T, error) {
	finder := &cobra.Command{SuggestionsMinimumDistance: 2} // for its spelling suggestions
	for _, choice := range choices {
		if strings.EqualFold(s, string(choice)) {
			return choice, nil
		}
		finder.AddCommand(&cobra.Command{Use: string(choice), Run: func(*cobra.Command, []string) {}})
	}
	hint := "want one of " + strings.Join(asStrings(choices), ", ")
	if near := finder.SuggestionsFor(s); s != "" && len(near) > 0 {
		hint = fmt.Sprintf("did you mean %s? (%s)", strings.Join(near, " or "), hint)
	}
	return "", usagef("unknown %s %s; %s", what, codec.Quote(s), hint)
}

func asStrings[T ~string](choices []T) (out []string) {
	for _, c := range choices {
		out = append(out, string(c))
	}
	return out
}

// A choice is a flag that takes one of some words.
type choice[T ~string] struct {
	value   *T
	what    string
	choices []T
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return strings.Join(asStrings(c.choices), "|") }

func (c choice[T]) Set(s string) error { return codec.Assign(c.value)(oneOf(c.what, s, c.choices...)) }

func choiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, choices ...T) {
	cmd.Flags().Var(choice[T]{value, name, choices}, name, usage)
	completeFlag(cmd, name, asStrings(choices))
}

func completeFlag(cmd *cobra.Command, name string, words []string) {
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // fails only for a missing flag
}

func require(cmd *cobra.Command, name string) {
	_ = cmd.MarkFlagRequired(name) // fails only for a missing flag
}

// completeArgs completes each argument from its own list.
func completeArgs(lists ...[]string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(lists) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return lists[len(args)], cobra.ShellCompDirectiveNoFileComp
	}
}

// onlyFor refuses the named flags unless they apply.
func onlyFor(cmd *cobra.Command, applies bool, where string, names ...string) error {
	for _, name := range names {
		if !applies && cmd.Flags().Changed(name) {
			return usagef("--%s is only for %s", name, where)
		}
	}
	return nil
}

func kindNames(timeOrdered bool) (names []string) {
	for _, k := range catalog.Kinds() {
		if !timeOrdered || k.Order() != catalog.Unordered {
			names = append(names, k.String())
		}
	}
	return names
}

func parseKind(s string) (catalog.Kind, error) {
	k, err := catalog.ParseKind(s)
	if err != nil {
		_, err = oneOf("kind", s, kindNames(false)...)
	}
	return k, err
}

func (a *app) timeFlag(name, s string) (time.Time, error) {
	t, err := input.ParseTime(input.Clean(s), a.now)
	if err != nil {
		return t, usagef("--%s: %w", name, err)
	}
	return t, nil
}

// layoutFlags choose a Snowflake layout.
type layoutFlags struct{ layout, epoch string }

func layoutNames() []string {
	names := []string{"default"}
	for _, l := range reading.Layouts() {
		names = append(names, l.Name)
	}
	return names
}

func (f *layoutFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.layout, "layout", "", "Snowflake `layout`: a name such as twitter, or bits as TIME/WORKER/SEQUENCE[/TICK]")
	cmd.Flags().StringVar(&f.epoch, "epoch", "", "Snowflake epoch, as a fixed `time` (default: the layout's, or 2020-01-01)")
	completeFlag(cmd, "layout", layoutNames())
}

func (f *layoutFlags) layoutFormat() (format.Format, error) {
	l, err := parseLayout(cmp.Or(f.layout, "default"))
	if err != nil {
		return format.Format{}, err
	}
	if f.epoch != "" {
		// An epoch that moves with the clock would make every run repeat the last one's ids.
		epoch := input.Clean(f.epoch)
		if strings.EqualFold(epoch, "now") || strings.IndexAny(epoch, "+-") == 0 {
			return format.Format{}, usagef("--epoch: want a fixed time, not %s", codec.Quote(epoch))
		}
		if l.Epoch, err = input.ParseTime(epoch, time.Time{}); err != nil {
			return format.Format{}, usagef("--epoch: %w", err)
		}
	}
	return format.Snowflake(format.Layout(l))
}

func parseLayout(s string) (l snowflake.Layout, err error) {
	parts := strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("/,:", r) })
	if len(parts) < 2 {
		name, err := oneOf("layout", s, layoutNames()...)
		if i := slices.Index(layoutNames(), name); i > 0 {
			l = reading.Layouts()[i-1].Layout
		}
		return l, err
	}
	wrong := usagef("--layout: want bits such as 41/10/12, or 39/16/8/10ms with a tick, not %s", codec.Quote(s))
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

// A decimal is an integer flag. Package pflag's would read 010 as octal, and so give a
// host named web-010 the worker of web-8.
type decimal[T int | int64] struct{ value *T }

func (d decimal[T]) String() string { return fmt.Sprint(*d.value) }
func (d decimal[T]) Type() string   { return "int" }

func (d decimal[T]) Set(s string) error {
	n, err := strconv.ParseInt(strings.ReplaceAll(s, "_", ""), 10, 64)
	if err != nil || int64(T(n)) != n {
		return errors.New("want a whole number in decimal")
	}
	*d.value = T(n)
	return nil
}
