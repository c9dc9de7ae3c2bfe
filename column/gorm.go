package column

import "runtime"

// GORM takes a bare key, as in db.Delete(&Row{}, key), by its shape, and has no interface that
// a package without its import can implement. Two shapes would match other rows.
//
// It takes a slice of structs for models, and builds a condition from their fields. The tag on
// a wrapper's field names no real serializer, so GORM logs that the struct is not a model, and
// goes on to use it as a value.
//
// It takes a value whose Value is a slice for a list of keys, one for each byte. For any other
// Value it sends the key itself, so that one caller is given a string.

// inGORMCondition reports whether its caller was called by GORM, to learn a bare key's shape.
func inGORMCondition() bool {
	var pc [1]uintptr
	runtime.Callers(3, pc[:])
	frame, _ := runtime.CallersFrames(pc[:]).Next()
	return frame.Function == "gorm.io/gorm.(*Statement).BuildCondition"
}

// GormDataType makes GORM choose a character column. Its collation needs a type tag.
func (Text[T]) GormDataType() string { return "string" }

// GormDataType makes GORM choose a binary column. A key in MySQL or MariaDB needs a
// type tag.
func (Binary[T]) GormDataType() string { return "bytes" }
