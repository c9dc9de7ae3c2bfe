package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/input"
	"github.com/idmint/idmint/cmd/idmint/internal/reading"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/format"
)

// A filter turns each value of a command's input into output.
type filter struct {
	header bool

	// apply returns the output for a value, without the last newline.
	apply func(dst []byte, value string) ([]byte, error)

	// instead returns the output for a bad value, or for a blank line or the header,
	// for which err is nil. Nil means no output. If instead is not set, each of them
	// gives an empty line, so that rows stay aligned.
	instead func(value string, err error) []byte
}

func (f *filter) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.header, "header", false, "skip the first line of standard input")
}

func (a *app) reportBad(err error) {
	a.badInput = true
	a.out.Warn(err.Error())
}

// runFilter applies f to the arguments or, without any, to the lines of standard input.
func (a *app) runFilter(f *filter, args []string) error {
	var (
		out    []byte
		number int
		place  = "argument"
		first  = len(args) == 0 // the next value could be a header
	)
	each := func(line string, err error) error {
		number++
		value := input.Clean(line)
		blank, header := value == "" && err == nil, false
		if !blank {
			header, first = first, false
		}
		if blank || header && f.header {
			return a.writeInstead(f, value, nil)
		}
		if err == nil {
			out, err = f.apply(out[:0], value)
			// A word of 11 letters is also a Base62 id, but one from after 2083.
			if header && input.IsName(value) && (err != nil || len(value) == codec.RadixLen) {
				err = fmt.Errorf("%s looks like a header; skip it with --header", codec.Quote(value))
			}
		}
		if err != nil {
			err = input.Explain(value, err)
			a.reportBad(fmt.Errorf("%s %d: %w", place, number, err))
			return a.writeInstead(f, value, err)
		}
		return a.out.Line(out)
	}
	if len(args) == 0 {
		place = "line"
		return input.EachLine(a.out.FlushBeforeReads(a.in), each)
	}
	for _, arg := range args {
		var bad error
		if len(arg) > input.MaxLine {
			arg, bad = "", input.ErrTooLong
		}
		if err := each(arg, bad); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) writeInstead(f *filter, value string, err error) error {
	if f.instead == nil {
		return a.out.Line(nil)
	}
	if line := f.instead(value, err); line != nil {
		return a.out.Line(line)
	}
	return nil
}

// readerFlags say how to read ids.
type readerFlags struct {
	layoutFlags
	as   string
	from reading.Form
}

func (f *readerFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.as, "as", "", "read every id as this `kind`")
	completeFlag(cmd, "as", readableNames(reading.Kinds(codec.Must(format.Snowflake(format.Layout{})))))
	choiceFlag(cmd, &f.from, "from", "read every id in this form", reading.Text, reading.Int, reading.Hex, reading.Base62)
	f.add(cmd)
}

func readableNames(kinds []*reading.Kind) (names []string) {
	for _, k := range kinds {
		names = append(names, k.Name)
	}
	return names
}

func (f *readerFlags) reader(cmd *cobra.Command) (*reading.Reader, error) {
	snowflakes, err := f.layoutFormat()
	if err != nil {
		return nil, err
	}
	r := &reading.Reader{Kinds: reading.Kinds(snowflakes), From: f.from}
	if f.as == "" {
		return r, nil
	}
	if strings.EqualFold(f.as, "uuidv4") {
		f.as = "guid"
	}
	names := readableNames(r.Kinds)
	name, err := oneOf("kind", f.as, names...)
	if err != nil {
		return nil, err
	}
	r.As = r.Kinds[slices.Index(names, name)]
	return r, onlyFor(cmd, name == "snowflake", "snowflake", "layout", "epoch")
}
