package recognise

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/internal/codec"
)

// A Stream gives one answer for each id of a column or a list. They must all be in the form of the
// first, because one in another form has most likely been damaged, as by a spreadsheet.
type Stream struct {
	*Reader
	Now time.Time

	// Answer appends the answer for an id. If ByBits is set, any two kinds that have an answer for
	// the same bits have the same one.
	Answer func(dst []byte, id kinds.ID) ([]byte, error)
	ByBits bool

	form  kinds.Form
	first string
}

// Append appends the answer that all readings of s give, leaving out those that have none.
func (st *Stream) Append(dst []byte, s string) ([]byte, error) {
	if s[0] > '9' && st.from == "" && !strings.ContainsAny(s, "0123456789") && !st.IsID(s) {
		return dst, fmt.Errorf("%s is a word, and no id; if it is one, give --from text", codec.Quote(s))
	}
	readings, err := st.read(s)
	if err == nil {
		readings, err = st.inOneForm(s, readings)
	}
	if err != nil {
		return dst, err
	}
	start, answered := len(dst), -1
	for i, r := range readings {
		if st.ByBits && answered >= 0 && r.Value == readings[answered].Value && r.Kind.Size == readings[answered].Kind.Size {
			continue
		}
		switch next, failure := st.Answer(dst, r.ID); {
		case failure != nil:
			err = cmp.Or(err, failure)
		case answered < 0:
			dst, answered = next, i
		case string(next[len(dst):]) != string(dst[start:]):
			return dst[:start], Ambiguous(s, readings)
		}
	}
	if answered < 0 {
		return dst, err
	}
	if st.form == "" {
		st.form, st.first = readings[0].form(), s
	}
	return dst, nil
}

// form returns how the value was written, with typed ids as text.
func (r Reading) form() kinds.Form {
	if r.From == kinds.Prefixed {
		return kinds.Text
	}
	return r.From
}

// inOneForm keeps the readings of one form. A value such as 4440746623872838 could be a LUSTID's hex
// text or its decimal integer. Its form is then the only one in which it is possible, or else the stream's.
// Failing that, digits that cannot be hex text are an integer.
func (st *Stream) inOneForm(s string, readings []Reading) ([]Reading, error) {
	// Of all texts, only hex is likely to have nothing but digits.
	isHex := func(r Reading) bool { return r.From != kinds.Int && len(s) == 2*r.Kind.Size }
	if st.from == "" && st.form != kinds.Text && isPadded(s) &&
		!slices.ContainsFunc(readings, func(r Reading) bool { return isHex(r) && r.Plausible(st.Now) }) {
		return nil, fmt.Errorf("%s could be a padded integer, as from ZEROFILL, or the text of a %s; give --from int or --from %s",
			codec.Quote(s), readings[0].Kind.Name, readings[0].form())
	}
	form := readings[0].form()
	if other := func(r Reading) bool { return r.form() != form }; slices.ContainsFunc(readings, other) {
		var possible []kinds.Form
		for _, r := range readings {
			if r.possible(st.Now) && !slices.Contains(possible, r.form()) {
				possible = append(possible, r.form())
			}
		}
		if form = st.form; len(possible) == 1 {
			form = possible[0]
		} else if form == "" && !slices.ContainsFunc(readings, isHex) {
			form = kinds.Int
		}
		if !slices.ContainsFunc(readings, func(r Reading) bool { return !other(r) }) {
			return nil, Ambiguous(s, readings)
		}
		readings = slices.DeleteFunc(readings, other)
	}
	if st.form != "" && form != st.form {
		return nil, fmt.Errorf("%s reads as %s, but the first id, %s, as %s; all must be in one form (--from), so a spreadsheet may have changed one",
			codec.Quote(s), form, codec.Quote(st.first), st.form)
	}
	return readings, nil
}

// Ambiguous returns an error that lists readings which disagree, and names the flag that chooses among them.
func Ambiguous(s string, readings []Reading) error {
	flag, sources := "--as", make([]string, len(readings))
	for i, r := range readings {
		sources[i] = r.Kind.Name + " as " + string(r.From)
		if r.From != readings[0].From {
			flag = "--from"
		}
	}
	return fmt.Errorf("%s is ambiguous (%s); choose with %s", codec.Quote(s), strings.Join(sources, ", "), flag)
}
