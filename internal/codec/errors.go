// Package codec holds the text forms of ids. Each decoder is a fast pass that
// only says no, followed on failure by a slow one that says why. None allocates
// on success. The name that a decoder takes starts its error messages.
package codec

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/idmint/idmint"
)

// Text is input in either of its usual types.
type Text interface{ string | []byte }

// Quote quotes s for an error message, cut short if it is longer than any id.
func Quote[S Text](s S) string {
	const whole, start = 48, 24
	if len(s) > whole {
		return strconv.Quote(string(s[:start])) + "…"
	}
	return strconv.Quote(string(s))
}

// SyntaxError returns an [idmint.ErrSyntax] that shows s.
func SyntaxError[S Text](name string, s S, cause string) error {
	return fmt.Errorf("%s: %w in %s: %s", name, idmint.ErrSyntax, Quote(s), cause)
}

// RangeError returns an [idmint.ErrRange] that shows s.
func RangeError[S Text](name string, s S, cause string) error {
	return fmt.Errorf("%s: %w in %s: %s", name, idmint.ErrRange, Quote(s), cause)
}

// LengthError reports that s does not have the wanted number of characters.
func LengthError[S Text](name string, s S, want string) error {
	return SyntaxError(name, s, fmt.Sprintf("length is %d, want %s", len(s), want))
}

// CharError reports that s[i] is not what is wanted there.
func CharError[S Text](name string, s S, i int, want string) error {
	char := fmt.Sprintf("byte %#02x", s[i])
	if s[i] < 0x80 {
		char = strconv.QuoteRune(rune(s[i]))
	}
	return SyntaxError(name, s, fmt.Sprintf("%s at position %d is not %s", char, i+1, want))
}

// An alphabet lists digits in rising order.
type alphabet struct {
	digits string
	what   string     // one digit, for error messages
	values [256]uint8 // notDigit for any other byte
}

const notDigit = 0xff

func newAlphabet(digits, what string) (a alphabet) {
	a.digits, a.what = digits, what
	for c := range a.values {
		a.values[c] = uint8(strings.IndexByte(digits, byte(c))) // -1 becomes notDigit
	}
	return a
}

// checkDigits returns an error for the first byte of s[from:to] outside a, if any.
func checkDigits[S Text](a *alphabet, name string, s S, from, to int) error {
	for i := from; i < to; i++ {
		if a.values[s[i]] == notDigit {
			return CharError(name, s, i, a.what)
		}
	}
	return nil
}

// Must returns v, or panics with err.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Assign returns a function that takes a decoder's results, and stores the value
// in dst only if there is no error.
func Assign[T any](dst *T) func(T, error) error {
	return func(v T, err error) error {
		if err == nil {
			*dst = v
		}
		return err
	}
}

// ScanError reports that a driver's value has a type that cannot hold an id.
func ScanError(name string, src any, want string) error {
	if src == nil {
		return fmt.Errorf("%s: %w: cannot scan NULL; use a pointer or sql.Null for a nullable column", name, idmint.ErrSyntax)
	}
	return fmt.Errorf("%s: %w: cannot scan %T, want %s", name, idmint.ErrSyntax, src, want)
}
