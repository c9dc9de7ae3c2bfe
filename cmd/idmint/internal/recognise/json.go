package recognise

import (
	"fmt"
	"strconv"
	"time"
	"unicode/utf16"
)

// An Object is a JSON object that is being appended to a buffer. Its keys keep their order.
type Object struct {
	b     []byte
	empty bool
}

// NewObject starts an object at the end of b.
func NewObject(b []byte) *Object { return &Object{append(b, '{'), true} }

// End returns the buffer with the whole object.
func (o *Object) End() []byte { return append(o.b, '}') }

func (o *Object) key(name string) {
	if !o.empty {
		o.b = append(o.b, ',')
	}
	o.b, o.empty = append(appendString(o.b, name), ':'), false
}

// String adds a string.
func (o *Object) String(name, value string) { o.add(name, value, false) }

// Int adds a number.
func (o *Object) Int(name string, value int) { o.add(name, strconv.Itoa(value), true) }

func (o *Object) add(name, value string, bare bool) {
	if o.key(name); bare {
		o.b = append(o.b, value...)
	} else {
		o.b = appendString(o.b, value)
	}
}

// Row adds a table's row as an object. A cell past the last name goes under its number.
func (o *Object) Row(names, cells []string) {
	o.key("row")
	row := NewObject(o.b)
	for i, cell := range cells {
		name := strconv.Itoa(i + 1)
		if i < len(names) {
			name = names[i]
		}
		row.String(name, cell)
	}
	o.b = row.End()
}

// Readings adds an array with an object for each reading.
func (o *Object) Readings(readings []Reading, now time.Time) {
	o.key("readings")
	o.b = append(o.b, '[')
	for i, r := range readings {
		if i > 0 {
			o.b = append(o.b, ',')
		}
		item := NewObject(o.b)
		item.String("kind", r.Kind.Name)
		if t, ok := rfc3339Time(r); ok {
			item.String("time", t)
		}
		item.add("plausible", strconv.FormatBool(r.Plausible(now)), true)
		item.String("from", string(r.From))
		eachProperty(r, item.add)
		o.b = item.End()
	}
	o.b = append(o.b, ']')
}

// appendString appends a JSON string in printable ASCII. Package json would let through
// control characters from DEL up.
func appendString(b []byte, s string) []byte {
	b = append(b, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case ' ' <= r && r <= '~':
			b = append(b, byte(r))
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				b = fmt.Appendf(b, `\u%04x`, unit)
			}
		}
	}
	return append(b, '"')
}
