package records

import (
	"errors"
	"regexp"
	"strings"
)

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
