// Package short makes 64-bit ids of 11 characters that sort to the millisecond.
//
// One generator never repeats an id, but two can: ten processes that each make
// 1,000 ids a second share about 930 a day. Where that matters, use
// [github.com/idmint/idmint/uuid] or [github.com/idmint/idmint/fleet]. An id shows
// when it was made, and is no secret.
//
// The text is case-sensitive, and a database's default collation may not be.
// Store the integer, or use a column that compares bytes.
//
// Ids are interchangeable with the Short ids of Groundwork and Elsa.
package short
