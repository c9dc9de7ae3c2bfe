package records

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
)

// A table is a Filter at work on some columns of a table.
type table struct {
	*Filter
	env    *cli.Env
	header header
	rows   *rowReader
	out    io.Writer

	indexes    []int // of the chosen columns
	converters []Convert
	added      int // the number of new columns

	results, bytes []byte
}

func (f *Filter) runTable(env *cli.Env, text *Text) error {
	in := bufio.NewReaderSize(text, bufferSize)
	sample, err := in.Peek(bufferSize)
	switch {
	case err == nil: // its last line may be cut short
		if sample = sample[:strings.LastIndexAny(string(sample), "\r\n")+1]; len(sample) == 0 {
			return fmt.Errorf("line 1 is over %d KB, which is the limit for a header", bufferSize>>10)
		}
	case !errors.Is(err, io.EOF):
		return err
	case trim(string(sample)) == "":
		return errors.New("the input is empty, as it is when a query fails, or when mysql --batch finds no rows")
	}
	t := &table{Filter: f, env: env, out: env.Out}
	if t.header, err = f.findHeader(string(sample)); err != nil {
		return err
	}
	t.rows = newRowReader(in, t.header.separator, f.quotes != off)
	if err = t.start(text); err != nil {
		return err
	}
	for err == nil {
		if err = t.rows.next(); err == nil {
			err = t.row(&t.rows.row)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// plainName matches the names that need no quotes, and that no spreadsheet takes for a formula.
var plainName = regexp.MustCompile(`^[\pL_][\pL\d_ ]*$`)

// chooseColumns finds the columns, and returns the names of the new ones.
func (t *table) chooseColumns() (added []string, err error) {
	for n, column := range t.Columns {
		i, err := t.header.index(column)
		if err != nil {
			return nil, err
		} else if slices.Contains(t.indexes, i) {
			return nil, cli.Usagef("--column names column %d twice", i+1)
		}
		t.indexes, t.converters = append(t.indexes, i), append(t.converters, t.NewConvert(n))
		name := clean(t.header.cells[i])
		if len(t.Into) > 0 {
			name = t.Into[n]
		} else if !plainName.MatchString(name) {
			name = "id"
		}
		for _, suffix := range t.Suffixes {
			added = append(added, name+suffix)
		}
	}
	if t.Suffixes == nil {
		added = t.Into
	}
	for i, name := range added {
		if slices.ContainsFunc(slices.Concat(t.header.cells, added[:i]), func(cell string) bool { return sameName(cell, name) }) {
			return nil, fmt.Errorf("the table already has a column named %q; name the new one with --into", name)
		}
	}
	return added, nil
}

// start reads and writes the table up to the end of its header.
func (t *table) start(text *Text) error {
	added, err := t.chooseColumns()
	if err == nil {
		err = t.checkWidth()
	}
	var titles string
	for err == nil && t.rows.lines.number+1 < t.header.line {
		var line, end string
		line, end, err = t.rows.lines.next()
		titles += line + end
	}
	if err = cmp.Or(err, t.rows.next()); err != nil || t.SeeRow != nil {
		return err
	}
	if t.Secret && strings.ContainsAny(titles, "0123456789") {
		t.env.Out.Warn("the title above the header is left out, since its digits could be a key")
		titles = ""
	}
	if t.added = len(added); !t.env.Out.Terminal {
		t.out = text.Writer(t.out)
	}
	return cmp.Or(t.write([]byte(titles)), t.writeRow(&t.rows.row, []byte(strings.Join(added, "\n"))))
}

func (t *table) write(b []byte) error {
	if t.env.Out.Terminal {
		b = []byte(cli.Printable(strings.ReplaceAll(string(b), "\r\n", "\n")))
	}
	_, err := t.out.Write(b)
	return err
}

// writeRow writes a row, and its new cells, between which are newlines. They need no quotes.
func (t *table) writeRow(r *row, added []byte) error {
	b, separator := t.bytes[:0], t.header.separator[0]
	if t.added > 0 && added != nil {
		width := len(t.header.cells)
		if t.header.separator == noSeparator {
			if separator = ','; unquote(r.cells[0]) == r.cells[0] && strings.ContainsAny(r.cells[0], `,"`) {
				r.cells[0] = `"` + strings.ReplaceAll(r.cells[0], `"`, `""`) + `"`
			}
		}
		// Unlike the header's line, this one has a CR before its LF, which mysql --batch writes for a cell that ends in one.
		if last := &r.cells[len(r.cells)-1]; separator == '\t' && t.header.end == "\n" && r.end == "\r\n" && unquote(*last) == *last {
			*last, r.end = *last+"\r", "\n"
		}
		r.cells = append(r.cells, make([]string, max(width-len(r.cells), 0))...)
		r.cells = slices.Insert(r.cells, width, strings.Split(string(added), "\n")...)
	}
	for _, cell := range r.cells {
		b = append(append(b, cell...), separator)
	}
	t.bytes = b
	return t.write(append(b[:len(b)-1], r.end...))
}

var (
	errNoValue   = errors.New("the value is empty or NULL, and every row needs one")
	errHiddenRow = errors.New("a quoted cell holds what looks like another row; give --quotes on if that is its text, or, " + quotesOff)
)

// row writes a row with its results, or else reports it and writes none of it.
func (t *table) row(r *row) error {
	used, width := r.used(), len(t.header.cells)
	switch {
	case used == 1 && isRowCount(r.cells[0]), used == 0 && t.SeeRow != nil:
		return nil
	case used == 0 && len(r.cells) != width:
		return t.writeRow(r, nil)
	case t.SeeRow != nil:
		t.SeeRow(unquoteAll(t.header.cells), unquoteAll(r.cells))
	}
	value, err := "", t.widthFault(r, used)
	if err == nil && r.multiline && t.quotes != on && t.hidesRow(r) {
		err = errHiddenRow
	}
	t.results = append(t.results[:0], '\n')
	hasNull := false
	for n := 0; n < len(t.indexes) && err == nil; n++ {
		i, start := t.indexes[n], len(t.results)
		if value = ""; i < len(r.cells) {
			value = clean(r.cells[i])
		}
		switch {
		case !isNull(value):
			if t.results, err = t.converters[n](t.results, value); err == nil && t.added == 0 {
				r.cells[i] = replace(r.cells[i], value, string(t.results[start:]))
			}
		case t.NeedsValue && (used > 0 || width == 1):
			err = errNoValue
		default:
			hasNull = true
			t.results = append(t.results, strings.Repeat("\n", max(len(t.Suffixes)-1, 0))...)
		}
		t.results = append(t.results, '\n')
	}
	if (err != nil || hasNull) && t.isSecondHeader(r, err != nil) {
		return fmt.Errorf("line %d looks like the header of another table, with other columns; give each table to a run of its own", r.line)
	} else if err != nil {
		if err := reportBad(t.env, fmt.Sprint("line ", r.line), explain(value, err), "; the row is left out"); err != nil || t.SeeRow == nil {
			return err
		}
	}
	switch results := t.results[1:max(len(t.results)-1, 1)]; {
	case t.SeeRow == nil:
		return t.writeRow(r, results)
	case err == nil && len(results) > 0:
		return t.env.Out.Line(results)
	}
	return t.writeInstead(t.env, value, err)
}

// replace returns a cell with its value replaced, between the same spaces and quotes.
func replace(cell, value, result string) string {
	if len(cell) > len(value) && strings.Trim(cell, " \t\r\"") == value {
		return strings.Replace(cell, value, result, 1)
	}
	return result
}

func unquoteAll(cells []string) (texts []string) {
	for _, cell := range cells {
		texts = append(texts, unquote(cell))
	}
	return texts
}
