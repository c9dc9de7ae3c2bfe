package records

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// bufferSize is the size in bytes of a read, and of the start of a table that must hold its header.
const bufferSize = 64 << 10

var errNotText = errors.New("the input has NUL bytes, so it is not text; " +
	"unpack a compressed file, as with zcat, and convert UTF-16 that has no byte order mark, as with iconv")

// A Text reads an input as UTF-8 with no byte order mark. It refuses one that is not text.
type Text struct {
	decoded io.Reader
	start   string
}

// NewText returns the text of r.
func NewText(r io.Reader) *Text {
	in := bufio.NewReaderSize(r, bufferSize)
	start, _ := in.Peek(len("\ufeff")) // an error comes again at the next read
	return &Text{transform.NewReader(in, unicode.BOMOverride(transform.Nop)), string(start)}
}

func (t *Text) Read(p []byte) (int, error) {
	n, err := t.decoded.Read(p)
	if bytes.IndexByte(p[:n], 0) >= 0 {
		return 0, errNotText
	}
	return n, err
}

// Writer returns a writer to w with the byte order mark and the encoding that the input has.
func (t *Text) Writer(w io.Writer) io.Writer {
	for mark, e := range map[string]encoding.Encoding{
		"\ufeff":   encoding.Nop,
		"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if strings.HasPrefix(t.start, mark) {
			_, _ = io.WriteString(w, mark) // the next write fails too
			return e.NewEncoder().Writer(w)
		}
	}
	return w
}

// A lineReader reads lines with their ends, which are LF or CRLF. If the first line ends in a CR
// alone, that ends later ones too. Otherwise it is part of its line, as in mysql's output.
type lineReader struct {
	scanner *bufio.Scanner
	limit   int // of a line, in bytes
	number  int // of the last line

	onlyLF   bool
	searched int // bytes of the unfinished line that hold no end
}

func newLineReader(r io.Reader, limit int) *lineReader {
	l := &lineReader{scanner: bufio.NewScanner(r), limit: limit}
	l.scanner.Buffer(make([]byte, bufferSize), limit)
	l.scanner.Split(l.split)
	return l
}

func (l *lineReader) split(data []byte, atEOF bool) (n int, line []byte, err error) {
	if l.onlyLF {
		n = bytes.IndexByte(data[l.searched:], '\n')
	} else {
		n = bytes.IndexAny(data[l.searched:], "\r\n")
	}
	switch end := l.searched + n; {
	case n < 0 || data[end] == '\r' && end+1 == len(data):
		if n = len(data); !atEOF || n == 0 {
			l.searched = max(n-1, 0)
			return 0, nil, nil
		}
		if err := l.scanner.Err(); err != nil { // the line may be cut short
			return 0, nil, err
		}
	case data[end] == '\r' && data[end+1] == '\n':
		n = end + 2
	default:
		n = end + 1
	}
	if l.number++; l.number == 1 {
		l.onlyLF = data[n-1] == '\n'
	}
	l.searched = 0
	return n, data[:n], nil
}

func (l *lineReader) endsLine(c rune) bool { return c == '\n' || c == '\r' && !l.onlyLF }

// next returns the next line and its end, or io.EOF.
func (l *lineReader) next() (line, end string, err error) {
	if l.scanner.Scan() {
		whole := l.scanner.Text()
		line = strings.TrimSuffix(strings.TrimSuffix(whole, "\n"), "\r")
		return line, whole[len(line):], nil
	}
	switch err = l.scanner.Err(); {
	case err == nil:
		err = io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		err = fmt.Errorf("line %d is over the limit of %d KB", l.number+1, l.limit>>10)
	}
	return "", "", err
}
