package fleet

import (
	"context"
	"time"
)

// A Store keeps small records by namespace and key. It must be safe for concurrent
// use, and linearizable for each record: a read sees every write that finished
// before it began. An acknowledged write must survive a crash. A record is never
// deleted and never expires.
//
// A namespace is 1 to 80 bytes of UTF-8 without control characters, and is compared
// byte by byte. A key is 1 to 32 of a-z and 0-9. A value is 1 to 1,024 printable
// ASCII characters, and no record ever has the same value twice.
//
// Package [github.com/idmint/idmint/fleet/storetest] tests an implementation. This
// interface will never gain a method.
type Store interface {
	// Get returns a record's value, and whether the record exists.
	Get(ctx context.Context, namespace, key string) (value string, found bool, err error)

	// List returns the values of a namespace's records by key. It need not read
	// them all at the same instant.
	List(ctx context.Context, namespace string) (map[string]string, error)

	// CompareAndSwap sets a record to value if it now has the value old, or, for
	// an empty old, if it does not exist. After an error the write may have
	// happened, or may still happen.
	CompareAndSwap(ctx context.Context, namespace, key, old, value string) (swapped bool, err error)
}

// A ClockStore is a [Store] with a clock of its own, which lets a generator notice
// that its host's is far ahead.
type ClockStore interface {
	Store

	// Now returns the store's time, or [errors.ErrUnsupported] if it has none after all.
	Now(ctx context.Context) (time.Time, error)
}
