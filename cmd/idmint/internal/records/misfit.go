package records

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// checkWidth refuses a header that does not fit most of the first rows. A row that it does fit may
// then be one with a cell too many or too few.
func (t *table) checkWidth() (first error) {
	misfits := 0
	for _, r := range t.header.below {
		if err := t.widthFault(&r, r.used()); err != nil && !isRowCount(r.cells[0]) {
			misfits, first = misfits+1, cmp.Or(first, fmt.Errorf("line %d: %w", r.line, err))
		}
	}
	if 2*misfits > len(t.header.below) {
		return first
	}
	return nil
}

// widthFault returns why a row's cells may not be under the columns that they seem to be under.
func (t *table) widthFault(r *row, used int) error {
	n, width := len(r.cells), len(t.header.cells)
	if n == width {
		return nil
	}
	// Extra empty cells may be the sign of a separator that has pushed a key out of its column, unless that is the first.
	raggedFits := used <= width && (n < width || !t.Secret || slices.Max(t.indexes) == 0)
	hint := "a cell with a separator in it needs quotes"
	switch {
	case t.ragged && raggedFits:
		return nil
	case strings.Count(strings.Join(r.cells, ""), t.header.separator) == width-n:
		hint = quotesOff
	case n < width:
		hint = "if rows may lack their last cells, give --ragged"
	case raggedFits:
		hint += "; if there is none, and rows may end in more empty cells, give --ragged"
	}
	return fmt.Errorf("the header has %d cells, and this row has %d; %s", width, n, hint)
}

// hidesRow reports whether one of r's lines is a row with a value of its own, as it is when two stray
// quotes have joined rows. If values are secret, that row may also lack a cell, or have too many.
func (t *table) hidesRow(r *row) bool {
	quoted := slices.Clone(r.cells)
	for i, cell := range quoted {
		if !strings.ContainsAny(cell, "\r\n") {
			quoted[i] = ""
		}
	}
	for line := range strings.FieldsFuncSeq(strings.Join(quoted, t.header.separator), t.rows.lines.endsLine) {
		cells := strings.Split(line, t.header.separator)
		extra := len(cells) - len(t.header.cells)
		if extra != 0 && (!t.Secret || extra < -1 || len(cells) == 1) {
			continue
		}
		for _, i := range t.indexes {
			places := cells[max(i+min(extra, 0), 0):min(i+max(extra, 0)+1, len(cells))]
			if slices.ContainsFunc(places, func(cell string) bool { return t.IsValue(clean(cell)) }) {
				return true
			}
		}
	}
	return false
}

// isSecondHeader reports whether a row that lacks a value has a chosen column's name, and is no mere repeat of the
// header. The rows after it would be read under the wrong columns. If the row is not bad, its value may
// only be NULL, so it then counts only if values are secret and it has no digit.
func (t *table) isSecondHeader(r *row, bad bool) bool {
	same := func(cell, name string) bool { return sameName(cell, unquote(name)) }
	if !bad && (!t.Secret || strings.ContainsAny(strings.Join(r.cells, ""), "0123456789")) || slices.EqualFunc(r.cells, t.header.cells, same) {
		return false
	}
	return slices.ContainsFunc(t.indexes, func(i int) bool {
		return slices.ContainsFunc(r.cells, func(cell string) bool { return clean(cell) != "" && same(cell, t.header.cells[i]) })
	})
}
