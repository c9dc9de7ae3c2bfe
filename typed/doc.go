// Package typed gives ids a prefix that says what they name, such as "usr" for a user. The
// prefix is in the id's text and in its Go type. So the compiler stops you from passing an
// order's id as a user's, and parsing stops the same mistake in a request.
//
//	type user struct{}
//
//	func (user) Prefix() string { return "usr" }
//
//	type UserID = typed.ID[user]
//
// An [ID] holds a 64-bit key, and a [UUID] holds a UUID. Their prefix hides nothing: the rest
// of the text is the plain key. [Masked] and [MaskedUUID] hold only an encrypted text. For all
// four, SQL stores the plain key.
//
// # Kinds of key
//
// A prefix type also says what its 64-bit keys are, so that an id's time is right or absent.
// They are LUSTIDs, unless the type embeds [Integers] or is a [SnowflakePrefix].
//
// A key in the lowest millionth of its format's range has no time, because it is far more
// likely a serial number. So the default also suits a column with old serials and new LUSTIDs.
package typed
