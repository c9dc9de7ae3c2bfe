package short

import (
	"database/sql/driver"

	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/scalar"
)

// Value implements [driver.Valuer]. It returns an int64, for a BIGINT column.
// An id from 2089-09-06 on does not fit one, and gives
// [github.com/idmint/idmint.ErrRange].
func (id ID) Value() (driver.Value, error) { return scalar.Value(name, id) }

// Scan implements [database/sql.Scanner]. It takes an integer or its plain decimal
// digits. NULL is an error: scan a nullable column into a *ID or a sql.Null[ID].
func (id *ID) Scan(src any) error { return codec.Assign(id)(scalar.Scan[ID](name, src)) }

// GormDataType makes GORM choose a bigint column, without auto-increment.
func (ID) GormDataType() string { return "bigint" }
