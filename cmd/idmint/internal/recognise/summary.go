package recognise

import (
	"slices"
	"strings"
	"time"

	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
)

// eachProperty calls f for what both views show after a reading's kind and time.
func eachProperty(r Reading, f func(name, value string, number bool)) {
	if r.Prefix != "" {
		f("prefix", r.Prefix, false)
	}
	r.FieldValues(f)
	for _, form := range []kinds.Form{kinds.Int, kinds.Text, kinds.UUID} {
		if r.Kind.Has(form) {
			f(string(form), string(r.Append(nil, form)), false)
		}
	}
}

// Summary returns the kinds of some readings, such as "short or snowflake", and their
// time. The time is empty if they have none. If their times differ, agreed is false.
func Summary(readings []Reading) (kind, at string, agreed bool) {
	var names, times []string
	for _, r := range readings {
		names = append(names, r.Kind.Name)
		if t, ok := rfc3339Time(r); ok {
			times = append(times, t)
		}
	}
	if times = slices.Compact(times); len(times) == 1 {
		at = times[0]
	}
	return strings.Join(slices.Compact(names), " or "), at, len(times) < 2
}

// rfc3339Time returns the id's time, if it has one up to the year 9999, where RFC 3339 ends.
func rfc3339Time(r Reading) (string, bool) {
	t, ok := r.Time()
	return t.Format(time.RFC3339Nano), ok && t.Year() <= 9999
}

// AppendNote appends the kind and time of each reading, such as
// "[short or snowflake 2024-01-01T00:00:00Z]".
func AppendNote(b []byte, readings []Reading) []byte {
	b = append(b, '[')
	for i, r := range readings {
		if i > 0 {
			b = append(b, " or "...)
		}
		b = append(b, r.Kind.Name...)
		t, ok := r.Time()
		if i+1 < len(readings) {
			if next, _ := readings[i+1].Time(); next.Equal(t) {
				continue
			}
		}
		if ok {
			b = t.AppendFormat(append(b, ' '), time.RFC3339Nano)
		}
	}
	return append(b, ']')
}
