package typed

import (
	"github.com/idmint/idmint/internal/hook"
	"github.com/idmint/idmint/uuid"
)

// An [ID] and a [UUID] are arrays of one of these. Their type parameter keeps a conversion from
// changing an id's prefix.
type (
	word[P Prefix] int64

	// dashed is a UUID's usual text, or empty for the zero UUID. gorilla/schema and Fiber skip
	// an array unless its element is a number, a string or a struct, and GORM takes a struct
	// for a model.
	dashed[P Prefix] string
)

func (d dashed[P]) parse() (uuid.UUID, error) {
	if d == "" {
		return uuid.UUID{}, nil
	}
	u, err := uuid.Parse(string(d))
	if err != nil {
		return uuid.UUID{}, err
	}
	return u, nil
}

// GORM, when asked for a single id, takes the array for a list and scans into its element.

func (w *word[P]) Scan(src any) error {
	id := ID[P]{*w}
	err := id.Scan(src)
	*w = id[0]
	return err
}

func (d *dashed[P]) Scan(src any) error { return d.set(scanUUID(src)) }

func (d *dashed[P]) set(key uuid.UUID, err error) error {
	u := UUID[P]{*d}
	err = u.set(key, err)
	*d = u[0]
	return err
}

// Version 1 of the MongoDB driver stores the array as a list. In stored lists the element is
// 16 bytes, and queries must go on matching them.

func (d dashed[P]) ProxyBSON() (any, error) {
	u, err := d.parse()
	return u[:], err
}

func (d *dashed[P]) UnmarshalBSON(data []byte) error { return d.set(hook.UntypedUUID(name, data)) }
