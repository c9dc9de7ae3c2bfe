// Package idmint holds what its id formats share: the [Generator] interface
// and the errors. Each format has a package of its own.
//
// # Limits
//
// No id here is a secret or a capability, and all but a GUID show when they
// were made. One time-ordered generator never repeats an id. Two generators
// of a 64-bit format can, unless they have different workers: ten processes
// that each make 1,000 ids a second share about 1,850 LUSTIDs or 930 Shorts
// a day.
//
// # Choosing a format
//
//	Kind       Package    Bits  Text       Order    Many processes
//	lustid     lustid     63    16 hex     strict   safe with workers
//	short      short      64    11 Base62  to 1 ms  can clash
//	snowflake  snowflake  63    11 Base62  strict   safe with workers
//	uuidv7     uuid       128   32 hex     strict   safe in practice
//	guid       uuid       128   32 hex     none     safe in practice
//
// If many processes write to a table and 16 bytes are acceptable, take
// [github.com/idmint/idmint/uuid.NewV7]. For a BIGINT key, take
// [github.com/idmint/idmint/lustid.New] in a single process, and let
// [github.com/idmint/idmint/fleet] hand out workers in several. Short is the
// briefest text that needs no set-up. Snowflake fits systems that already use
// it, and a GUID reveals nothing, at the price of a scattered index.
//
// [github.com/idmint/idmint/catalog] picks a format by name at run time.
//
// # Clocks and randomness
//
// Two options recur in the format packages.
//
// Clock, if nil, is the machine's real clock, also inside a [testing/synctest]
// bubble, whose own clock starts before most epochs here. Waiting for the real
// clock takes real time. To follow a bubble, pass [time.Now] shifted past the
// epoch. A Clock must be safe to call from every goroutine that shares the
// generator.
//
// Random, if nil, is [crypto/rand]. A generator never reads it from two
// goroutines at once. With both fixed, one goroutine gets the same ids in every
// run of one release.
package idmint
