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
	if n == width || t.ragged && used <= width {
		return nil
	}
	hint := "if rows may lack their last cells or have more empty ones, give --ragged"
	if strings.Count(strings.Join(r.cells, ""), t.header.separator) == width-n {
		hint = quotesOff
	} else if used > width {
		hint = "a cell with a separator in it needs quotes"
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
