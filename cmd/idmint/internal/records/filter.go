// Package records runs the subcommands that turn each value of their input into output. The values
// are arguments, lines, or some columns of a table. It keeps three rules:
//
//  1. A doubtful input is refused, with its cause and the flag that settles it.
//  2. What was not understood is never written.
//  3. No row disappears without an error, and what is not changed comes out byte for byte.
package records

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/internal/codec"
)

// Help is the help text on lines and tables.
const Help = `Without arguments, the values are the lines of standard input, each of at most 64 KB.
Spaces, quotes and a trailing comma around a value are dropped. A bad line is reported.

With --column, the input is a table with a header in its first 100 rows and 64 KB. Its
cells are separated by commas, semicolons, tabs or |. A column's name matches in any letter
case, with or without spaces, dashes and underscores. A row that cannot be read is reported
and left out. A misplaced quote ends the run, and so do another table's header and a row of
over 16 MB or a million separators. The rest is copied byte for byte, but for psql's "(3 rows)".

The input is UTF-8, or UTF-16 with a byte order mark. Errors after the first 100 are only
counted. Use -o to get a file only if every value was read.`

// A Convert appends the result for a value.
type Convert func(dst []byte, value string) ([]byte, error)

// A Filter turns each value of a subcommand's input into output.
type Filter struct {
	// NewConvert returns the Convert for the nth --column, from 0. Lines count as one column.
	NewConvert func(n int) Convert

	// IsValue reports whether s is data of the kind that is converted, and so no name or title.
	IsValue func(s string) bool

	// Into names a new column for the results of each chosen one. If Suffixes is set, a result has
	// a line for each suffix, which ends a new column's name. With neither, results replace their cells.
	Into, Suffixes []string

	// NeedsValue makes an empty input an error, and an empty or NULL value too.
	NeedsValue bool

	// Secret says that no value may reach the output.
	Secret bool

	// Instead returns the output for a bad value, or for a blank line or the header, for
	// which err is nil. If it returns nil, nothing is written. If Instead is nil, each of
	// them gives an empty line, so that the output stays aligned with the input.
	Instead func(value string, err error) []byte

	// SeeRow, if set, is called with each row of a table before its Convert or Instead is.
	// The output is then theirs alone, and no table.
	SeeRow func(names, cells []string)

	// Columns are the values of --column. Without any, the input is no table.
	Columns []string

	cmd               *cobra.Command
	separator, quotes string
	headerLine        int
	skipFirst, ragged bool
}

// The values of --quotes.
const on, off = "on", "off"

// AddFlags adds the flags that describe the input.
func (f *Filter) AddFlags(cmd *cobra.Command) {
	f.cmd = cmd
	flags, names := cmd.Flags(), []string{"comma", "semicolon", "tab", "pipe"}
	flags.BoolVar(&f.skipFirst, "header", false, "skip the first line of standard input")
	flags.StringArrayVar(&f.Columns, "column", nil, "read a CSV or TSV table, and use the column with this `name` or number")
	flags.StringArrayVar(&f.Into, "into", f.Into, "the `name` of a new column for the results, one for each --column")
	flags.Var(cli.Decimal(&f.headerLine), "header-line", "the number of the table's line that is its header")
	flags.BoolVar(&f.ragged, "ragged", false, "accept rows that lack their last cells, or end in extra empty ones (in mask, only for the first column)")
	cli.ChoiceFlag(cmd, &f.quotes, "quotes", "whether a cell that starts with a quote is quoted, as in CSV, or is plain text", on, off)
	flags.Func("separator", "the `name` of what separates cells: "+strings.Join(names, ", "), func(s string) error {
		if f.separator = strings.ReplaceAll(s, `\t`, "\t"); len(f.separator) == 1 && strings.Contains(separators, f.separator) {
			return nil
		}
		name, err := cli.OneOf("separator", s, names...)
		f.separator = string(separators[max(slices.Index(names, name), 0)])
		return err
	})
	cli.CompleteFlag(cmd, "separator", names)
}

func (f *Filter) checkFlags(args []string) error {
	for _, column := range f.Columns {
		if n, err := strconv.Atoi(column); strings.TrimSpace(column) == "" || err == nil && n < 1 {
			return cli.Usagef("--column is %s, want a name, or a number from 1", codec.Quote(column))
		}
	}
	switch {
	case f.Columns == nil:
		return cli.OnlyFor(f.cmd, false, "--column", "into", "separator", "header-line", "quotes", "ragged")
	case len(args) > 0:
		return cli.Usagef("--column reads a table from standard input; give a file as < FILE, and no values")
	case slices.ContainsFunc(f.Into, func(name string) bool { return !plainName.MatchString(name) }):
		return cli.Usagef("--into is %q, want names of letters, digits and underscores", f.Into)
	case f.Into != nil && len(f.Into) != len(f.Columns):
		return cli.Usagef("give one --into for each --column")
	case f.headerLine < 1 && f.cmd.Flags().Changed("header-line"):
		return cli.Usagef("--header-line is %d, want 1 or more", f.headerLine)
	}
	return nil
}

// Run applies f to the arguments or, without any, to standard input.
func (f *Filter) Run(env *cli.Env, args []string) error {
	if err := f.checkFlags(args); err != nil {
		return err
	}
	if len(args) > 0 {
		l := &list{Filter: f, env: env, convert: f.NewConvert(0), place: "argument", started: true}
		for i, arg := range args {
			if err := l.value(i+1, arg); err != nil {
				return err
			}
		}
		return nil
	}
	text := NewText(env.Out.FlushBeforeReads(env.In))
	if f.Columns != nil {
		return f.runTable(env, text)
	}
	return f.runLines(env, text)
}

func (f *Filter) writeInstead(env *cli.Env, value string, err error) error {
	if f.Instead == nil {
		return env.Out.Line(nil)
	}
	if line := f.Instead(value, err); line != nil {
		return env.Out.Line(line)
	}
	return nil
}

// A Fatal is an error of a Convert that ends the run. A usage error does that too.
type Fatal struct{ Err error }

func (f Fatal) Error() string { return f.Err.Error() }

// reportBad reports an error that is about one value, and returns any other.
func reportBad(env *cli.Env, place string, err error, outcome string) error {
	if fatal := (Fatal{}); errors.As(err, &fatal) || cli.IsUsage(err) {
		return cmp.Or(fatal.Err, fmt.Errorf("%s: %w", place, err))
	}
	env.ReportBad(fmt.Errorf("%s: %w%s", place, err, outcome))
	return nil
}

// A list is a Filter at work on arguments, or on one value a line.
type list struct {
	*Filter
	env     *cli.Env
	convert Convert
	place   string // what is counted

	started    bool // whether a line was not blank
	readAValue bool
	result     []byte
}

func (f *Filter) runLines(env *cli.Env, text io.Reader) error {
	l := &list{Filter: f, env: env, convert: f.NewConvert(0), place: "line"}
	for lines, previous := newLineReader(text, bufferSize), ""; ; {
		line, _, err := lines.next()
		switch {
		case errors.Is(err, io.EOF) && f.NeedsValue && lines.number == 0:
			return errors.New("the input is empty, as it is when the query that makes it fails")
		case errors.Is(err, io.EOF):
			return nil
		case !l.readAValue && isDrawn(previous, line):
			return errDrawn
		case err == nil:
			previous, err = line, l.value(lines.number, line)
		}
		if err != nil {
			return err
		}
	}
}

func (l *list) value(number int, line string) (err error) {
	value, first := clean(line), !l.started
	switch l.started = l.started || value != ""; {
	case value == "" && l.NeedsValue:
		err = errNoValue
	case value == "", isRowCount(value), first && l.skipFirst:
		return l.writeInstead(l.env, value, nil)
	case first && isName(value) && !l.IsValue(value):
		err = fmt.Errorf("%s looks like a header; skip it with --header", codec.Quote(value))
	default:
		if l.result, err = l.convert(l.result[:0], value); err == nil {
			l.readAValue = true
			return l.env.Out.Line(l.result)
		}
		if strings.ContainsAny(value, separators) {
			err = fmt.Errorf("%w; if the line has several columns, choose one with --column", err)
		}
		err = explain(value, err)
	}
	if err := reportBad(l.env, fmt.Sprint(l.place, " ", number), err, ""); err != nil {
		return err
	}
	return l.writeInstead(l.env, value, err)
}
