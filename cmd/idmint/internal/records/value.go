package records

import (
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
	if s == "" || isAlphanumeric(s[0]) && isAlphanumeric(s[len(s)-1]) {
		return s
	}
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

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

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
