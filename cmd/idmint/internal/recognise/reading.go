// Package recognise works out what a value may be an id of, finds ids in running text, and shows
// what it has found to a person or as JSON.
package recognise

import (
	"cmp"
	"slices"
	"time"

	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
)

// A Reading is one thing that an input may mean.
type Reading struct {
	kinds.ID
	From kinds.Form // how the input was read
}

// possible reports whether a value may have been meant as this reading. An integer that is too
// small for a plausible time may be an old key.
func (r Reading) possible(now time.Time) bool {
	t, _ := r.Time()
	return r.From == kinds.Int && t.Before(now) || r.Plausible(now)
}

// rank sorts readings: the plausible first, and then by their nearness to now. Nearly
// every integer is plausible under some other system's layout, so those readings come
// after the other plausible ones, in the order of the table.
func rank(readings []Reading, now time.Time) {
	distance := func(r Reading) time.Duration {
		const far = 100 * 365 * 24 * time.Hour
		d := far
		if t, ok := r.Time(); ok && !r.Kind.Decimal {
			d = min(now.Sub(t).Abs(), far)
		}
		if !r.Plausible(now) {
			d += far + 1
		}
		return d
	}
	slices.SortStableFunc(readings, func(a, b Reading) int { return cmp.Compare(distance(a), distance(b)) })
}

// Likeliest returns the plausible readings or, if there is none, all of them.
func Likeliest(readings []Reading, now time.Time) []Reading {
	if kept := slices.DeleteFunc(slices.Clone(readings), func(r Reading) bool { return !r.Plausible(now) }); len(kept) > 0 {
		return kept
	}
	return readings
}
