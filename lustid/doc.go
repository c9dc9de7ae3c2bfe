// Package lustid makes 64-bit ids that sort by time and fit a BIGINT.
//
// One generator never repeats an id, but two without workers can: ten processes
// that each make 1,000 ids a second share about 1,850 a day. For several
// processes, set [Options.WorkerBits], or lease workers with
// [github.com/idmint/idmint/fleet]. An id shows when it was made, and is no secret.
//
// Ids and their text are interchangeable with those of serge.ax/go/lustid.
package lustid
