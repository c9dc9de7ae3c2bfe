// Package recognise works out what a value may be an id of, finds ids in running text, and shows
// what it has found to a person or as JSON.
package recognise

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/masking"
)

// A Reading is one thing that an input may mean.
type Reading struct {
	kinds.ID
	From kinds.Form // how the input was read
}

// possible reports whether a value may have been meant as this reading. An integer that is too
// small for a plausible time may be an old key.
func (r Reading) possible(now time.Time) bool {
	t, _ := r.Time()
	return r.From == kinds.Int && t.Before(now) || r.Plausible(now)
}

// rank sorts readings: the plausible first, and then by their nearness to now. Nearly
// every integer is plausible under some other system's layout, so those readings come
// after the other plausible ones, in the order of the table.
func rank(readings []Reading, now time.Time) {
	distance := func(r Reading) time.Duration {
		const far = 100 * 365 * 24 * time.Hour
		d := far
		if t, ok := r.Time(); ok && !r.Kind.Decimal {
			d = min(now.Sub(t).Abs(), far)
		}
		if !r.Plausible(now) {
			d += far + 1
		}
		return d
	}
	slices.SortStableFunc(readings, func(a, b Reading) int { return cmp.Compare(distance(a), distance(b)) })
}

// Likeliest returns the plausible readings or, if there is none, all of them.
func Likeliest(readings []Reading, now time.Time) []Reading {
	if kept := slices.DeleteFunc(slices.Clone(readings), func(r Reading) bool { return !r.Plausible(now) }); len(kept) > 0 {
		return kept
	}
	return readings
}

// A Reader finds the readings of values. Set it up with [Reader.AddFlags] and [Reader.Resolve].
type Reader struct {
	layout kinds.LayoutFlags
	name   string

	table []*kinds.Kind
	as    *kinds.Kind // if set, the only kind
	from  kinds.Form  // if set, the only form

	readings []Reading // of the last value
}

// AddFlags adds --as, --from and the layout's flags.
func (r *Reader) AddFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.name, "as", "", "read every id as this `kind`")
	cli.CompleteFlag(cmd, "as", kinds.Names(nil))
	cli.ChoiceFlag(cmd, &r.from, "from", "read every id in this form", kinds.Forms()...)
	r.layout.AddFlags(cmd)
	cli.Once(cmd, "as", "from")
}

// Resolve checks the flags.
func (r *Reader) Resolve(cmd *cobra.Command) error {
	var names []string
	if r.name != "" {
		names = []string{r.name}
	}
	table, named, err := r.layout.Resolve(cmd, nil, names...)
	r.table, r.as = table, cmp.Or(named...)
	return err
}

// isPadded reports whether s is a decimal number with a leading zero, as MySQL's ZEROFILL writes one.
func isPadded(s string) bool { return len(s) > 1 && s[0] == '0' && kinds.IsDecimal(s) }

// unpadded drops the leading zeros of s, if the user has said that it is an integer.
func (r *Reader) unpadded(s string) string {
	if r.from == kinds.Int && isPadded(s) {
		return cmp.Or(strings.TrimLeft(s, "0"), "0")
	}
	return s
}

// read returns each reading of s, until the next call. If there is none, the error says what came closest.
func (r *Reader) read(s string) ([]Reading, error) {
	var (
		closest error
		fitted  bool
	)
	s = r.unpadded(s)
	forms := []kinds.Form{kinds.Text, kinds.Int, kinds.Hex}
	if r.from != "" {
		forms = []kinds.Form{r.from}
	} else if r.as != nil {
		forms = append(forms, kinds.UUID)
	}
	if r.as != nil && r.as.IsPrefixed(s) && forms[0] == kinds.Text {
		forms[0] = kinds.Prefixed
	}
	r.readings = r.readings[:0]
	for _, k := range r.table {
		if k != r.as && (r.as != nil || !k.GuessText) {
			continue
		}
		for _, form := range forms {
			if !r.tries(k, form, s) {
				continue
			}
			switch id, err := k.Parse(form, s); {
			case err != nil:
				if closest == nil || !fitted && fits(k, form, s) {
					closest, fitted = err, fits(k, form, s)
				}
			// Any small number is a UUID of no version, so that reading must be asked for.
			case id.Kind != kinds.AnyUUID() || form != kinds.Int || r.as != nil:
				r.readings = append(r.readings, Reading{id, form})
			}
		}
	}
	if len(r.readings) == 0 {
		return nil, r.explain(s, closest)
	}
	return r.readings, nil
}

// fits reports whether a value that is no id was more likely meant for this kind and form than for others:
// digits as an integer, text with an underscore as a typed id, and other text as any other kind.
func fits(k *kinds.Kind, form kinds.Form, s string) bool {
	return (form == kinds.Int) == kinds.IsDecimal(s) && (k.Typed == k) == strings.Contains(s, "_")
}

// IsID reports whether s could be a key, as opposed to a word that happens to parse as one.
func (r *Reader) IsID(s string) bool {
	readings, _ := r.read(s)
	return slices.ContainsFunc(readings, func(reading Reading) bool { return reading.possible(time.Now()) })
}

// Ranked returns the readings of s, the most likely first. Unless a kind was named, they
// include an integer's plausible readings under the layouts of other systems.
func (r *Reader) Ranked(s string, now time.Time) ([]Reading, error) {
	readings, err := r.read(s)
	if err == nil && r.as == nil {
		for _, k := range r.table {
			if !k.Decimal || cmp.Or(r.from, kinds.Int) != kinds.Int || !r.tries(k, kinds.Int, s) {
				continue
			}
			if id, err := k.Parse(kinds.Int, r.unpadded(s)); err == nil && id.Plausible(now) {
				readings = append(readings, Reading{id, kinds.Int})
			}
		}
	}
	rank(readings, now)
	return readings, err
}

// tries reports whether s could be an id of kind k in the given form.
func (r *Reader) tries(k *kinds.Kind, form kinds.Form, s string) bool {
	named, guessed := r.as != nil, k.GuessInt || k.Decimal
	switch {
	case !k.Has(form):
		return false
	case form == kinds.Text && named:
		// Text that can be no other form gets its parser's own account of what is wrong.
		return r.from == form || k.HasShape(s) || !kinds.IsDecimal(s)
	case form == kinds.Text:
		return k.HasShape(s)
	case r.from == form:
		return named || guessed
	case form == kinds.Int:
		// A 64-bit id's decimal can be as long as its text. A wider id's is much longer.
		return (named || guessed) && kinds.IsDecimal(s) && (k.Size == 8 || len(s) != k.TextLen())
	case form == kinds.Hex:
		digits, marked := kinds.CutHexMark(s)
		if len(digits) != 2*k.Size {
			return false
		}
		if marked { // 8 or 16 bytes go to the kinds that take integers, and other sizes to any
			return named || guessed || k.Size%8 != 0
		}
		return named && k.Size > 8 && !k.HasShape(s)
	}
	return form == kinds.Prefixed || !k.IsUUID() && strings.Count(s, "-") == 4
}

// maskedText matches a mask in Base62, with or without a prefix.
var maskedText = regexp.MustCompile(fmt.Sprintf(`^([a-z_]+_)?([[:alnum:]]{%d}|[[:alnum:]]{%d})$`, masking.Len64, masking.Len128))

// LooksMasked reports whether s has the shape of a masked id. It wants both letter cases, which tells
// a mask from a mistyped UUID or ULID.
func LooksMasked(s string) bool {
	mask := s[strings.LastIndexByte(s, '_')+1:]
	return maskedText.MatchString(s) && mask != strings.ToLower(mask) && mask != strings.ToUpper(mask)
}

// explain returns the error for s, which has no reading.
func (r *Reader) explain(s string, closest error) error {
	if digits, negative := strings.CutPrefix(s, "-"); negative && kinds.IsDecimal(digits) {
		return fmt.Errorf("%s is negative, and an id is 0 or more", codec.Quote(s))
	} else if r.from == "" && isPadded(s) {
		return fmt.Errorf("%s has a leading zero; if it is a padded integer, as from ZEROFILL, give --from int", codec.Quote(s))
	}
	if r.as == nil {
		if LooksMasked(s) {
			return fmt.Errorf(`%s is no id of a known kind, but looks like a masked id; "idmint unmask" reads those`, codec.Quote(s))
		}
		return cmp.Or(closest, fmt.Errorf("%s is no id of a known kind (its length is %d)", codec.Quote(s), len(s)))
	}
	err := cmp.Or(closest, fmt.Errorf("%s is no %s as %s", codec.Quote(s), r.as.Name, cmp.Or(r.from, kinds.Text)))
	if r.from != "" || r.as.Size != 8 {
		return err
	}
	for _, form := range []kinds.Form{kinds.Hex, kinds.Base62} {
		if _, notThat := r.as.Parse(form, s); notThat == nil {
			return fmt.Errorf("%w; if it is in %s, give --from %[2]s", err, form)
		}
	}
	return err
}
