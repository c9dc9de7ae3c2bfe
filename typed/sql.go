package typed

import (
	"database/sql/driver"

	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/prefixed"
)

// Value implements [driver.Valuer]. It returns the plain id's int64.
func (id ID[P]) Value() (driver.Value, error) {
	v, err := id.id.Value()
	return ifValid[P](prefixed.LUSTID, v, err)
}

// Scan implements [database/sql.Scanner], as the plain id does. To keep the
// prefixed text in a column, use column.Text.
func (id *ID[P]) Scan(src any) error {
	var v ID[P]
	err := v.id.Scan(src)
	return codec.Assign(id)(ifValid[P](prefixed.LUSTID, v, err))
}

// GormDataType makes GORM choose a bigint column, without auto-increment.
func (id ID[P]) GormDataType() string { return id.id.GormDataType() }

// Value implements [driver.Valuer]. It returns the plain id's dashed form.
func (u UUID[P]) Value() (driver.Value, error) {
	v, err := u.id.Value()
	return ifValid[P](prefixed.UUID, v, err)
}

// Scan implements [database/sql.Scanner], as the plain id does. To keep the
// prefixed text in a column, use column.Text.
func (u *UUID[P]) Scan(src any) error {
	var v UUID[P]
	err := v.id.Scan(src)
	return codec.Assign(u)(ifValid[P](prefixed.UUID, v, err))
}

// GormDataType makes GORM choose a uuid column.
func (u UUID[P]) GormDataType() string { return u.id.GormDataType() }
