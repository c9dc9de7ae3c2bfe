package records

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/idmint/idmint/internal/codec"
)

// wrappers are what editors, spreadsheets and database shells put around a value.
var wrappers = [][2]string{
	{`"`, `"`}, {`'`, `'`}, {"`", "`"}, {"“", "”"}, {"‘", "’"}, {`="`, `"`}, {"ObjectId(", ")"},
}

func invisible(r rune) bool {
	const endOfFile = 0x1a // as DOS programs still write it
	return unicode.IsSpace(r) || r == endOfFile || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}

// trim strips spaces and byte order marks.
func trim(s string) string { return strings.TrimFunc(s, invisible) }

// clean strips spaces, byte order marks, quotes and trailing commas or semicolons.
func clean(s string) string {
	for before := ""; s != before; {
		before = s
		s = strings.TrimRight(trim(s), ",;")
		for _, w := range wrappers {
			if len(s) >= len(w[0])+len(w[1]) && strings.HasPrefix(s, w[0]) && strings.HasSuffix(s, w[1]) {
				s = s[len(w[0]) : len(s)-len(w[1])]
			}
		}
	}
	return s
}

// isName reports whether s could be a column's name: words, with no digit.
func isName(s string) bool {
	return strings.ContainsFunc(s, unicode.IsLetter) &&
		!strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("_-. ()#", r) })
}

var damages = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile(`^\d([.,]\d+[eE]\+?|[eE]\+)\d+$`), "was rounded by a spreadsheet, and its last digits are lost; export the column as text"},
	{regexp.MustCompile(`^\d+[.,]0+$`), "has been a floating-point number, and may have been rounded; export the column as text"},
	{regexp.MustCompile(`^\d{1,3}([,.' \x{a0}\x{202f}]\d{3}){2,}$`), "has thousands separators, so a spreadsheet may have rounded it; export the column as text"},
}

// explain returns a better error than err, if s shows how it came to be unreadable.
func explain(s string, err error) error {
	for _, d := range damages {
		if d.pattern.MatchString(s) {
			return fmt.Errorf("%s %s", codec.Quote(s), d.cause)
		}
	}
	return err
}

// errDrawn is the error for what psql and mysql print for people. Its cells are padded
// and wrapped, so their values cannot be told for certain.
var errDrawn = errors.New("the input is a table drawn for people; run psql with --csv or mysql with --batch, " +
	"and name a column with --column. For one column, psql -At or mysql -BN gives one value a line")

var (
	// rule matches the line above or below a header, if it has several columns or a frame.
	rule = regexp.MustCompile(`^(?:[+|][-+|=: ]{4,}|-+(?:[+ ]-+)+ ?|[┌├╔]?[─═]+[┬┼╦╪].*|[┌╔][─═]+[┐╗])$`)

	// recordStart matches the start of a row in psql's \x and mysql's \G.
	recordStart = regexp.MustCompile(`^(?:[-─+]+\[ RECORD 1 \]|\*+ 1\. row \*)`)

	rowCount = regexp.MustCompile(`^\(\d+ rows?\)$`)
)

// isDrawn reports whether a line, with the one before it, shows a table drawn for people.
func isDrawn(previous, line string) bool {
	// With one column, psql pads the header with spaces, and underlines it.
	underlined := strings.HasPrefix(previous, " ") && line != "" && strings.Trim(line, "-─") == ""
	return underlined || strings.ContainsAny(line, "-─═") && rule.MatchString(line) || recordStart.MatchString(line)
}

// refuseDrawn returns an error if the first n lines of text show a table drawn for people.
func refuseDrawn(text string, n int) error {
	previous := ""
	for _, line := range strings.SplitN(text, "\n", n+1)[:min(n, strings.Count(text, "\n"))] {
		if line = strings.TrimSuffix(line, "\r"); isDrawn(previous, line) {
			return errDrawn
		}
		previous = line
	}
	return nil
}

// isRowCount reports whether s is what psql prints after the last row.
func isRowCount(s string) bool { return strings.HasPrefix(s, "(") && rowCount.MatchString(s) }

// isNull reports whether a cell is empty, or is how psql or mysql writes NULL.
func isNull(cell string) bool {
	return cell == "" || cell == `\N` || len(cell) == len("NULL") && strings.EqualFold(cell, "NULL") ||
		cell == "0x" // from MariaDB with --binary-as-hex
}
