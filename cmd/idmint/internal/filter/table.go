package filter

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/input"
	"github.com/idmint/idmint/cmd/idmint/internal/table"
	"github.com/idmint/idmint/internal/codec"
)

// separatorNames name the characters of table.Separators.
var separatorNames = []string{"comma", "semicolon", "tab", "pipe"}

// A separator is a flag that takes one of table.Separators, or its name.
type separator string

func (s *separator) String() string { return string(*s) }
func (s *separator) Type() string   { return strings.Join(separatorNames, "|") }

func (s *separator) Set(text string) error {
	text = strings.ReplaceAll(text, `\t`, "\t")
	if len(text) != 1 || !strings.ContainsAny(text, table.Separators) {
		name, err := cli.OneOf("separator", text, separatorNames...)
		if err != nil {
			return err
		}
		text = string(table.Separators[slices.Index(separatorNames, name)])
	}
	*s = separator(text)
	return nil
}

// plainName matches the names that need no quotes, and that no spreadsheet takes for a formula.
var plainName = regexp.MustCompile(`^[\pL_][\pL\d_ ]*$`)

// wordsAndFewDigits matches a name such as "Date/Time 2", but no id or time, even a damaged one.
var wordsAndFewDigits = regexp.MustCompile(`^\D*\pL\D*(?:\d+\D*)?$`)

// A tableRun is a Filter at work on one column of a table.
type tableRun struct {
	*Filter
	env   *cli.Env
	table *table.Table
	added []string // the names of the new columns

	toTerminal bool
	out        []byte
}

func (f *Filter) runTable(env *cli.Env) error {
	number, notNumber := strconv.Atoi(f.column)
	switch {
	case strings.TrimSpace(f.column) == "" || notNumber == nil && number < 1:
		return cli.Usagef("--column is %s, want a name, or a number from 1", codec.Quote(f.column))
	case f.cmd.Flags().Changed("into") && !plainName.MatchString(f.Into):
		return cli.Usagef("--into is %s, want a name of letters, digits and underscores", codec.Quote(f.Into))
	}
	t, err := table.Open(env.Out.FlushBeforeReads(env.In), f.column, cmp.Or(string(f.separator), table.Separators))
	r := &tableRun{Filter: f, env: env, table: t, toTerminal: env.Out.Terminal()}
	if err == nil && notNumber == nil {
		err = r.checkHasHeader()
	}
	if err == nil && f.SeeRow == nil {
		err = r.writeHeader()
	}
	for err == nil {
		var row table.Row
		if row, err = t.Next(); err == nil {
			err = r.row(row)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (r *tableRun) columnName() string { return input.Clean(r.table.Header.Cells[r.table.Column]) }

// checkHasHeader refuses a table whose first row is data, which would go unconverted.
func (r *tableRun) checkHasHeader() error {
	name := r.columnName()
	_, err := r.Apply(nil, name)
	if !input.IsNull(name) && (isHeader(name, err) || err != nil && wordsAndFewDigits.MatchString(name)) {
		return nil
	}
	return fmt.Errorf("%s: %s is no column's name, so the table seems to have no header; --column needs one, as psql --csv writes",
		r.table.Header.Place(), codec.Quote(name))
}

func (r *tableRun) writeHeader() error {
	switch {
	case r.Describe != nil:
		start := r.Into
		if start == "" && plainName.MatchString(r.columnName()) {
			start = r.columnName()
		}
		for _, suffix := range r.Suffixes {
			r.added = append(r.added, cmp.Or(start, "id")+suffix)
		}
	case r.Into != "":
		r.added = []string{r.Into}
	}
	for _, name := range r.added {
		if slices.ContainsFunc(r.table.Header.Cells, func(cell string) bool { return table.SameName(cell, name) }) {
			return fmt.Errorf("the table already has a column named %q; name the new one with --into", name)
		}
	}
	return r.write(r.table.Header, r.added)
}

func (r *tableRun) write(row table.Row, more []string) error {
	if r.out = r.table.Append(r.out[:0], row, more...); r.toTerminal {
		r.out = []byte(cli.Printable(string(r.out)))
	}
	return r.env.Out.Line(r.out)
}

var errNoValue = errors.New("the cell is empty or NULL")

func (r *tableRun) row(row table.Row) error {
	if r.SeeRow != nil {
		r.SeeRow(r.table.Header.Cells, row.Cells)
	}
	if row.Fault != nil {
		r.env.ReportBad(fmt.Errorf("%s: %w; the row is copied as it is", row.Place(), row.Fault))
		if r.SeeRow != nil {
			return r.writeInstead(r.env, "", row.Fault)
		}
		return r.write(row, nil)
	}
	value := input.Clean(row.Cells[r.table.Column])
	results, err := r.results(value)
	if endsRun(err) {
		return fmt.Errorf("%s: %w", row.Place(), err)
	}
	if err != nil {
		err = input.Explain(value, err)
		r.env.ReportBad(fmt.Errorf("%s: %w", row.Place(), err))
	}
	switch {
	case r.SeeRow != nil && results == nil:
		return r.writeInstead(r.env, value, err)
	case r.SeeRow != nil:
		return r.env.Out.Line([]byte(results[0]))
	case r.added != nil && results == nil:
		return r.write(row, make([]string, len(r.added)))
	case r.added != nil:
		return r.write(row, results)
	case err != nil: // the old value would pass for a converted one, or give away a plain id
		row.Replace(r.table.Column, "")
	case results != nil:
		row.Replace(r.table.Column, results[0])
	}
	return r.write(row, nil)
}

// results returns the new cells for a value, or nil for a NULL or a bad value.
func (r *tableRun) results(value string) (cells []string, err error) {
	switch {
	case input.IsNull(value) && r.NeedsValue:
		return nil, errNoValue
	case input.IsNull(value):
		return nil, nil
	case r.Describe != nil:
		return r.Describe(value)
	}
	if r.out, err = r.Apply(r.out[:0], value); err != nil {
		return nil, err
	}
	return []string{string(r.out)}, nil
}
