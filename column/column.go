// Package column stores an id in another type of column than its default, which is
// BIGINT for a 64-bit id and UUID for a UUID. Only the stored value changes: a
// wrapper marshals and prints as its id does.
//
// Text in Base62 or Base58 needs a column that compares bytes: COLLATE "C" in
// PostgreSQL, and ascii_bin in MySQL and MariaDB. Under their defaults ids sort out
// of order, and in MySQL and MariaDB distinct ids count as equal.
// "idmint schema" prints the right definition.
package column

import (
	"encoding"
	"fmt"

	"github.com/idmint/idmint"
)

const name = "column"

// id is satisfied by every id type in this module.
type id interface {
	fmt.Stringer
	fmt.Formatter
	encoding.TextAppender
	encoding.BinaryMarshaler
	IsZero() bool
}

// unmarshaler is satisfied by a pointer to every id type in this module. A
// constraint could say so only with a second type parameter for users to spell out.
type unmarshaler interface {
	encoding.TextUnmarshaler
	encoding.BinaryUnmarshaler
}

func unmarshal[T id](dst *T, method func(unmarshaler, []byte) error, b []byte) error {
	u, ok := any(dst).(unmarshaler)
	if !ok {
		return fmt.Errorf("%s: %w: %T is not an id type; for a nullable column, point to the wrapper", name, idmint.ErrOption, *dst)
	}
	return method(u, b)
}
