package fleet

import "errors"

// These errors come wrapped with the details. Match them with [errors.Is].
var (
	// ErrUnavailable reports that the store did not answer, or that no window was
	// granted in time. It wraps the cause. A generator recovers by itself.
	ErrUnavailable = errors.New("lease unavailable")

	// ErrNoWorker reports that every worker is taken, and says when one comes free.
	ErrNoWorker = errors.New("no free worker")

	// ErrMismatch reports a namespace that holds another format, layout or epoch.
	ErrMismatch = errors.New("format mismatch")

	// ErrNoNamespace reports a namespace that must exist and does not.
	ErrNoNamespace = errors.New("no such namespace")

	// ErrClockAhead reports a clock that is ahead of the store's by more than a
	// minute and a window. Its leases would keep workers from everyone else.
	ErrClockAhead = errors.New("clock too far ahead")

	// ErrBadRecord reports a record that is damaged, or from a newer protocol.
	ErrBadRecord = errors.New("unreadable record")

	// ErrClosed reports a call on a closed generator.
	ErrClosed = errors.New("generator closed")
)
