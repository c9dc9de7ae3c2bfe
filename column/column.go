// Package column stores an id as text or as bytes. Without it, a 64-bit id is stored as a
// BIGINT, and a UUID as a uuid. A wrapper changes only what is stored: it marshals and prints
// as its id does. A masked id is stored as the typed id that it hides, and never in its masked
// form.
//
// Text in Base62 or Base58 needs a column that compares bytes: COLLATE "C" in PostgreSQL, and
// ascii_bin in MySQL and MariaDB. Under their default collations ids sort out of order, and
// MySQL and MariaDB take different ids for equal. The command "idmint schema" prints the right
// definition.
package column

import (
	"encoding"
	"fmt"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/hook"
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

// unmarshal calls a method of dst. A constraint could say that dst has it only with a
// second type parameter for users to spell out.
func unmarshal[T id, S codec.Text](dst *T, read func(hook.Unmarshaler, S) error, s S) error {
	u, ok := any(dst).(hook.Unmarshaler)
	if !ok {
		return fmt.Errorf("%s: %w: %T is not an id type; for a nullable column, point to the wrapper", name, idmint.ErrOption, *dst)
	}
	return read(u, s)
}
