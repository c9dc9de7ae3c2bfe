package recognise

import (
	"bufio"
	"errors"
	"io"
	"unicode/utf8"
)

const (
	// MaxPiece is the size in bytes of the longest line that is searched in one piece.
	MaxPiece = 1 << 20

	// overlap is more than the length of any id, or of the text before one that says something about it.
	overlap = 512
)

// A Piece is a line with its end or, if that is too long, a part of one that cuts no id.
type Piece struct {
	Text    string
	Matches []Match
	Whole   bool // whether it is all of its line

	Line   int
	before int // characters of its line
}

// Columns returns the column of each match, in characters from 1.
func (p *Piece) Columns() (columns []int) {
	counted, column := 0, p.before+1
	for _, m := range p.Matches {
		counted, column = m.Start, column+characters(p.Text[counted:m.Start])
		columns = append(columns, column)
	}
	return columns
}

// characters counts a character that is cut in two with its first part.
func characters(s string) (n int) {
	for i := range len(s) {
		if utf8.RuneStart(s[i]) {
			n++
		}
	}
	return n
}

// Scan searches all of r in flat memory. It calls each with every piece in turn, until that fails.
func (f *Finder) Scan(r io.Reader, each func(*Piece) error) error {
	in, p := bufio.NewReaderSize(r, MaxPiece), Piece{Line: 1}
	for carried, from := "", 0; ; {
		read, err := in.ReadSlice('\n')
		text, unfinished := carried+string(read), errors.Is(err, bufio.ErrBufferFull)
		limit := len(text)
		if unfinished {
			limit -= overlap
		}
		cut := f.search(text, from, limit)
		for i := range f.matches {
			f.matches[i].Start -= from
			f.matches[i].End -= from
		}
		p.Text, p.Matches, p.Whole = text[from:cut], f.matches, from == 0 && !unfinished
		switch failure := each(&p); {
		case failure != nil, errors.Is(err, io.EOF):
			return failure
		case unfinished:
			carried, from, p.before = text[cut-overlap:], overlap, p.before+characters(p.Text)
			f.lastEnd -= cut - overlap
		case err != nil:
			return err
		default:
			carried, from, p.before, p.Line = "", 0, 0, p.Line+1
		}
	}
}
