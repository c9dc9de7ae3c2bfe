package records

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

// The limits of a row. They bound the memory that reading one takes.
const (
	maxRowBytes      = 16 << 20
	maxRowSeparators = 1_000_000 // those between quotes too
)

// A row is one record of a table.
type row struct {
	cells     []string // as the file has them, with their quotes
	end       string   // of its last line
	line      int      // where it starts
	multiline bool
}

// unquote returns the text that a cell stands for.
func unquote(cell string) string {
	if s := strings.TrimSpace(cell); len(s) >= 2 && s[0] == '"' && s[len(s)-1] == '"' {
		return strings.ReplaceAll(s[1:len(s)-1], `""`, `"`)
	}
	return cell
}

// used returns the number of cells, less the empty ones at the end.
func (r *row) used() int {
	n := len(r.cells)
	for n > 0 && trim(unquote(r.cells[n-1])) == "" {
		n--
	}
	return n
}

// A rowReader reads rows with one separator.
type rowReader struct {
	lines     *lineReader
	separator string
	quotes    bool // whether a cell can be quoted
	row       row  // the last one

	// Only a row with a separator or a line break between quotes needs the csv.Reader. It is
	// given one line at a time, so that it takes no more than that row.
	csv        *csv.Reader
	text       []byte // of the row so far
	starts     []int  // of its lines in text
	separators int
	unread     string
}

func newRowReader(in io.Reader, separator string, quotes bool) *rowReader {
	r := &rowReader{lines: newLineReader(in, maxRowBytes), separator: separator, quotes: quotes}
	r.csv = csv.NewReader(r)
	r.csv.Comma, r.csv.FieldsPerRecord, r.csv.TrimLeadingSpace, r.csv.ReuseRecord = rune(separator[0]), -1, separator != "\t", true
	return r
}

// next reads the next row into r.row, or returns io.EOF. After an error, nothing tells where
// the next row starts, and r.row is the first line, split as if it had no quotes.
func (r *rowReader) next() error {
	line, end, err := r.lines.next()
	if err != nil {
		return err
	}
	r.row, r.separators = row{cells: r.row.cells[:0], end: end, line: r.lines.number}, 0
	if err := r.checkLimits(line, 0); err != nil {
		return err
	}
	open := false
	for cell := range strings.SplitSeq(line, r.separator) {
		r.row.cells = append(r.row.cells, cell)
		open = open || strings.HasPrefix(strings.TrimLeft(cell, " "), `"`) && strings.Count(cell, `"`)%2 == 1
	}
	if !open || !r.quotes {
		return nil
	}
	r.text, r.starts, r.unread = append(r.text[:0], line...), append(r.starts[:0], 0), line+"\n"
	return r.splitQuoted()
}

func (r *rowReader) checkLimits(line string, before int) error {
	for separator := range strings.SplitSeq(strings.Replace(r.separator, noSeparator, separators, 1), "") { // one column may hold any
		r.separators += strings.Count(line, separator)
	}
	if r.separators > maxRowSeparators || before+len(line) > maxRowBytes {
		return fmt.Errorf("line %d: the row is over the limit of %d MB or %d separators, or a quote in it is never closed",
			r.row.line, maxRowBytes>>20, maxRowSeparators)
	}
	return nil
}

// Read gives r.csv the lines of the current row.
func (r *rowReader) Read(p []byte) (int, error) {
	if r.unread == "" {
		line, end, err := r.lines.next()
		if err == nil {
			err = r.checkLimits(line, len(r.text))
		}
		if err != nil {
			return 0, err
		}
		r.text = append(r.text, r.row.end...)
		r.text, r.starts, r.unread, r.row.end = append(r.text, line...), append(r.starts, len(r.text)), line+"\n", end
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// splitQuoted cuts the row's own bytes where r.csv finds its cells. Writing those back keeps what
// csv.Writer would lose, such as the difference between NULL and "" in PostgreSQL's CSV.
func (r *rowReader) splitQuoted() error {
	cells, err := r.csv.Read()
	if errors.Is(err, csv.ErrQuote) || errors.Is(err, csv.ErrBareQuote) {
		return fmt.Errorf("line %d: a quote is out of place, or is never closed; %s", r.row.line, quotesOff)
	} else if err != nil {
		return err
	}
	text, start := string(r.text), 0
	first, _ := r.csv.FieldPos(0)
	r.row.cells, r.row.multiline = r.row.cells[:0], len(r.starts) > 1
	for i := 1; i < len(cells); i++ {
		line, column := r.csv.FieldPos(i)
		end := strings.LastIndex(text[:min(r.starts[line-first]+column-1, len(text))], r.separator)
		r.row.cells, start = append(r.row.cells, text[start:end]), end+1
	}
	r.row.cells = append(r.row.cells, text[start:])
	return nil
}

const quotesOff = "if quotes are plain text, as from mysql --batch or psql -A, give --quotes off"
