package traceid

import (
	"log/slog"
	"reflect"
)

// snapshot returns attrs as they are now, for a handler that will format them later.
//
// It copies values, and does not format them, because a handler may go by a value's type
// to redact a secret. Text or JSON would get the secret past it.
func snapshot(attrs []slog.Attr) []slog.Attr {
	copies := make([]slog.Attr, len(attrs))
	for i, a := range attrs {
		switch a.Value = a.Value.Resolve(); a.Value.Kind() {
		case slog.KindGroup:
			a.Value = slog.GroupValue(snapshot(a.Value.Group())...)
		case slog.KindAny:
			v := a.Value.Any()
			copier{}.detach(reflect.ValueOf(&v).Elem())
			a.Value = slog.AnyValue(v)
		default:
		}
		copies[i] = a
	}
	return copies
}

// A copier remembers its copies, so that it can follow a cycle.
type copier map[reference]reflect.Value

type reference struct {
	typ     reflect.Type
	address uintptr
	length  int
}

// detach replaces all that v refers to, through exported fields, with copies.
func (c copier) detach(v reflect.Value) {
	if !v.CanSet() && v.Kind() != reflect.Struct || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		v.Set(c.copyOf(v.Elem()))
	case reflect.Struct:
		for i := range v.NumField() {
			c.detach(v.Field(i))
		}
	case reflect.Array:
		c.detachElements(v)
	case reflect.Slice:
		if old := v.Slice(0, v.Len()); c.replace(v, v.Len(), reflect.MakeSlice(v.Type(), v.Len(), v.Len())) {
			reflect.Copy(v, old)
			c.detachElements(v)
		}
	case reflect.Map:
		if entry := reflect.ValueOf(v.Interface()).MapRange(); c.replace(v, 0, reflect.MakeMap(v.Type())) {
			for entry.Next() {
				v.SetMapIndex(entry.Key(), c.copyOf(entry.Value()))
			}
		}
	case reflect.Pointer:
		if old := v.Elem(); !opaque(v.Type()) && c.replace(v, 0, reflect.New(old.Type())) {
			v.Elem().Set(old)
			c.detach(v.Elem())
		}
	default:
	}
}

func (c copier) detachElements(v reflect.Value) {
	for i := range v.Len() {
		c.detach(v.Index(i))
	}
}

func (c copier) copyOf(v reflect.Value) reflect.Value {
	twin := reflect.New(v.Type()).Elem()
	twin.Set(v)
	c.detach(twin)
	return twin
}

// replace sets v to the copy that was made of it before, or else to empty, which the caller
// must then fill.
func (c copier) replace(v reflect.Value, length int, empty reflect.Value) (fill bool) {
	key := reference{v.Type(), v.Pointer(), length}
	if _, known := c[key]; !known {
		c[key], fill = empty, true
	}
	v.Set(c[key])
	return fill
}

// opaque reports whether a pointer's type has both methods and private state. A copy could
// hold a lock that is never released, or be an error that no longer matches.
func opaque(pointer reflect.Type) bool {
	if t := pointer.Elem(); pointer.NumMethod() > 0 && t.Kind() == reflect.Struct {
		for i := range t.NumField() {
			if !t.Field(i).IsExported() {
				return true
			}
		}
	}
	return false
}
