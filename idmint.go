package idmint

import "errors"

// A Generator makes ids as text. Every generator in this module is one, and
// is safe for concurrent use.
type Generator interface {
	Generate() (string, error)
}

// The format packages wrap these errors with the details. Match them with
// [errors.Is].
var (
	// ErrSyntax reports input of the wrong length, alphabet or type.
	ErrSyntax = errors.New("invalid syntax")

	// ErrRange reports a well-formed value that the type or column cannot hold.
	ErrRange = errors.New("value out of range")

	// ErrTimeRange reports a time for which there is no id, such as one outside a format's dates.
	ErrTimeRange = errors.New("time out of range")

	// ErrClockBackwards reports that the clock shows an earlier time than a Snowflake
	// generator's last id.
	ErrClockBackwards = errors.New("clock moved backwards")

	// ErrClockStalled reports that a Snowflake generator made all the ids that fit in
	// one unit of time, and the clock did not move on to the next.
	ErrClockStalled = errors.New("clock stalled")

	// ErrOption reports an option or argument that is not allowed.
	ErrOption = errors.New("invalid option")
)
