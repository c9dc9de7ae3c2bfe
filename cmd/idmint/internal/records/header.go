package records

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/idmint/idmint/internal/codec"
)

const (
	separators  = ",;\t|"
	noSeparator = "\x1f" // reads a table of one column, in whose cells a comma needs no quotes

	sampleRows = 100 // among which the header must be
)

// A header is the row that names a table's columns, under one separator.
type header struct {
	row
	separator string
	below     []row // the first rows after it
	doubt     error // why it may not be the header after all
}

// findHeader returns the only row that can be the header of a table that starts with sample.
func (f *Filter) findHeader(sample string) (header, error) {
	var (
		found, sound []header
		widest       row
	)
	for separator := range strings.SplitSeq(cmp.Or(f.separator, separators+noSeparator), "") {
		rows := f.readSample(sample, separator)
		for _, r := range rows {
			if r.used() > widest.used() {
				widest = r
			}
		}
		i := f.headerIndex(rows, separator == noSeparator || f.separator != "")
		if i < 0 {
			continue
		}
		h := header{rows[i], separator, rows[i+1:], f.doubt(rows[:i], rows[i])}
		if found = append(found, h); h.doubt == nil && separator != noSeparator {
			sound = append(sound, h)
		}
	}
	var h header
	switch {
	case len(sound) > 1:
		h, h.doubt = sound[0], fmt.Errorf("both %q and %q could separate the cells; choose with --separator", sound[0].separator, sound[1].separator)
	case len(sound) == 1:
		h = sound[0]
	case len(found) > 0:
		h = slices.MinFunc(found, func(a, b header) int { return a.line - b.line })
	case widest.used() == 0:
		h.doubt = fmt.Errorf("the input has no header in its first %d rows and %d KB", sampleRows, bufferSize>>10)
	default:
		h.doubt = noColumn(f.Columns[max(f.firstName(), 0)], widest)
	}
	return h, cmp.Or(refuseDrawn(sample, max(h.line, 2)+1), h.doubt)
}

// readSample returns the first rows that are not empty, from --header-line on.
func (f *Filter) readSample(sample, separator string) (rows []row) {
	r := newRowReader(strings.NewReader(sample), separator, f.quotes != off)
	for err := error(nil); err == nil && len(rows) < sampleRows; {
		if r.lines.number+1 < f.headerLine {
			_, _, err = r.lines.next()
			continue
		}
		r.row = row{} // the rows keep their cells
		// A row with an error may only be cut short by the sample's end. As a header, it gives that error later.
		if err = r.next(); r.row.used() > 0 && (err == nil || rows == nil) {
			rows = append(rows, r.row)
		}
	}
	return rows
}

// firstName returns the index of the first --column that is no number, or -1.
func (f *Filter) firstName() int {
	return slices.IndexFunc(f.Columns, func(c string) bool { return strings.Trim(c, "0123456789") != "" })
}

// headerIndex returns the first row that has a column's name or, if only numbers were given, that is
// as wide as most of the rows after it. It returns -1 if there is none.
func (f *Filter) headerIndex(rows []row, mayBeOneCell bool) int {
	name := f.firstName()
	for i, r := range rows {
		alike := len(slices.DeleteFunc(slices.Clone(rows[i:]), func(o row) bool { return len(o.cells) != len(r.cells) }))
		switch {
		case f.headerLine > 0 && i > 0, len(r.cells) == 1 && !mayBeOneCell:
		case name >= 0:
			if slices.ContainsFunc(r.cells, func(cell string) bool { return sameName(cell, f.Columns[name]) }) {
				return i
			}
		case f.headerLine > 0, 2*alike > len(rows)-i && r.used() >= min(len(r.cells), 2):
			return i
		}
	}
	return -1
}

// pieces cuts a row at everything that could end a cell, under any separator or line end.
func (r *row) pieces() []string {
	return strings.FieldsFunc(strings.Join(r.cells, ","), func(c rune) bool { return strings.ContainsRune(separators+"\r\n\"", c) })
}

// doubt returns why a row may be data and no header, or why one above it may be no title.
func (f *Filter) doubt(above []row, h row) error {
	if f.headerLine > 0 {
		return nil
	}
	isValue := func(cell string) bool { return f.IsValue(clean(cell)) }
	for _, title := range above {
		if pieces := title.pieces(); title.used() >= max(h.used(), 2) || len(pieces) > 0 && isValue(pieces[0]) {
			return fmt.Errorf("line %d could be the header, but line %d is no title: it is as wide, or starts with data. "+
				"Check --column, or give the header's line as --header-line", h.line, title.line)
		}
	}
	var suspects []string
	// A header may have a number in it, such as a year. That is safe only where it can be no key.
	if f.Secret || len(above) > 0 || strings.ContainsAny(strings.Join(h.cells, ""), "\r\n") {
		suspects = slices.DeleteFunc(h.pieces(), func(piece string) bool { return !isValue(piece) && !longNumber.MatchString(piece) })
	}
	for _, column := range f.Columns {
		if n, err := strconv.Atoi(column); err == nil && n <= len(h.cells) {
			if name := clean(h.cells[n-1]); isValue(name) || isNull(name) || !wordsAndFewDigits.MatchString(name) {
				suspects = append(suspects, name)
			}
		}
	}
	if len(suspects) > 0 {
		return fmt.Errorf("line %d: %s is no column's name, so the table seems to have no header; --column needs one, as psql --csv writes. "+
			"If this is the header, give --header-line %[1]d", h.line, codec.Quote(suspects[0]))
	}
	return nil
}

// wordsAndFewDigits matches a name such as "Date/Time 2", but no id or time, even a damaged one.
var wordsAndFewDigits = regexp.MustCompile(`^\D*\pL\D*(?:\d+\D*)?$`)

// longNumber matches a key that is joined to the last name, as it is if the header lacks its line end.
var longNumber = regexp.MustCompile(`\d{5}`)

var nameSeparators = strings.NewReplacer(" ", "", "_", "", "-", "")

// sameName reports whether a cell has a name, but for letter case, spaces, dashes and underscores.
func sameName(cell, name string) bool {
	return strings.EqualFold(nameSeparators.Replace(trim(unquote(cell))), nameSeparators.Replace(trim(name)))
}

// index returns the place, from 0, of the column with the given name or number.
func (h *header) index(column string) (int, error) {
	if n, err := strconv.Atoi(column); err == nil && n <= len(h.cells) {
		return n - 1, nil
	}
	var exact, similar []int
	for i, cell := range h.cells {
		if trim(unquote(cell)) == column {
			exact = append(exact, i)
		} else if sameName(cell, column) {
			similar = append(similar, i)
		}
	}
	if exact == nil {
		exact = similar
	}
	switch len(exact) {
	case 0:
		return 0, noColumn(column, h.row)
	case 1:
		return exact[0], nil
	}
	return 0, fmt.Errorf("columns %d and %d are both named %s; give --column a number", exact[0]+1, exact[1]+1, codec.Quote(column))
}

func noColumn(column string, h row) error {
	const most = 12
	var names []string
	for _, cell := range h.cells[:min(len(h.cells), most)] {
		names = append(names, codec.Quote(unquote(cell)))
	}
	if len(h.cells) > most {
		names = append(names, "and more")
	}
	return fmt.Errorf("there is no column %s; the header seems to have %s. Give one --column for each, and check that the table has a header",
		codec.Quote(column), strings.Join(names, ", "))
}
