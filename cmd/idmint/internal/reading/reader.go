package reading

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/idmint/idmint/internal/codec"
)

// A Reader finds the readings of inputs.
type Reader struct {
	Kinds []*Kind
	As    *Kind // if set, the only kind
	From  Form  // if set, the only form
}

// Read returns each reading of s. If there is none, the error says what came closest.
func (r *Reader) Read(s string) ([]Reading, error) {
	var (
		readings []Reading
		closest  error
	)
	for _, k := range r.Kinds {
		if r.As != nil && k != r.As || r.As == nil && k.onDemand {
			continue
		}
		for _, form := range []Form{Text, Int, Hex, Base62} {
			if !r.tries(k, form, s) {
				continue
			}
			v, err := k.read(form, s)
			var reading Reading
			if err == nil {
				reading, err = k.check(s, form, v)
			}
			// Any small number is a UUID of no version, so that reading must be asked for.
			if err == nil && (reading.Kind != uuidKinds[0] || form == Text || r.As != nil) {
				readings = append(readings, reading)
			}
			closest = cmp.Or(closest, err)
		}
	}
	if len(readings) > 0 {
		return readings, nil
	}
	return nil, cmp.Or(closest, r.unknown(s))
}

func isDecimal(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// tries reports whether s could be an id of kind k in the given form.
func (r *Reader) tries(k *Kind, form Form, s string) bool {
	if form != Text && !k.numeric && r.As == nil {
		return false
	}
	switch form {
	case Text:
		// Text that can only be this kind gets its parser's own account of what is wrong.
		return (r.From == "" || r.From == Text) && (k.fits(s) || r.As != nil && !isDecimal(s))
	case Int:
		return r.From == Int || r.From == "" && isDecimal(s)
	case Hex:
		return r.From == Hex || r.From == "" && len(s) == 2+2*k.size && strings.HasPrefix(s, "0x")
	default:
		return r.From == form && k.size == 8
	}
}

func (k *Kind) read(form Form, s string) (Value, error) {
	switch {
	case form == Text:
		return k.parse(s)
	case k.Name == "typed":
		return Value{}, errors.New("only text has a prefix; read other forms --as lustid")
	case form == Hex:
		return numeral{hexDigits, 2 * k.size, 0, true}.parse(k.Name, strings.TrimPrefix(s, "0x"), k.size)
	case form == Base62:
		v, err := codec.ParseBase62(k.Name, s, 1<<64-1)
		return uint64Value(v), err
	case k.size == 8:
		v, err := codec.ParseDecimal(k.Name, s, 1<<64-1)
		return uint64Value(v), err
	}
	v, ok := new(big.Int).SetString(s, 10)
	if !ok || !isDecimal(s) || s[0] == '0' && s != "0" {
		return Value{}, codec.SyntaxError(k.Name, s, "want decimal digits with no leading zero")
	}
	return fit(k.Name, s, v, k.size)
}

func (r *Reader) unknown(s string) error {
	if r.As != nil {
		return fmt.Errorf("%s is no %s as %s", codec.Quote(s), r.As.Name, cmp.Or(r.From, Text))
	}
	return fmt.Errorf("%s is no id of a known kind (its length is %d)", codec.Quote(s), len(s))
}

// Agreed returns the answer that all readings of s give, leaving out those that have
// none. If one kind reads s both as text and as a decimal, only the reading in the
// preferred form counts, if there is a preference.
func (r *Reader) Agreed(s string, preferred Form, answer func(Reading) (string, error)) (string, error) {
	readings, err := r.Read(s)
	if err != nil {
		return "", err
	}
	var (
		answers  []string
		answered []Reading
	)
	for _, reading := range readings {
		if reading.From != preferred && slices.ContainsFunc(readings, func(other Reading) bool {
			return other.Kind.Name == reading.Kind.Name && other.From == preferred
		}) {
			continue
		}
		a, failure := answer(reading)
		if err = cmp.Or(err, failure); failure == nil {
			answers, answered = append(answers, a), append(answered, reading)
		}
	}
	switch {
	case len(answers) == 0:
		return "", err
	case len(slices.Compact(answers)) == 1:
		return answers[0], nil
	}
	return "", ambiguous(s, answered)
}

// ambiguous lists readings that disagree, and names the flag that chooses among them.
func ambiguous(s string, readings []Reading) error {
	flag, sources := "--from", make([]string, len(readings))
	for i, r := range readings {
		sources[i] = r.Kind.Name + " as " + string(r.From)
		if r.Kind != readings[0].Kind {
			flag = "--as"
		}
	}
	return fmt.Errorf("%s is ambiguous (%s); choose with %s", codec.Quote(s), strings.Join(sources, ", "), flag)
}
