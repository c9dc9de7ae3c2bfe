// Package snowflake makes 64-bit ids from a time, a worker and a sequence.
//
// Ids never repeat as long as no two generators have the same worker, and no
// process restarts with its clock behind its last id.
// [github.com/idmint/idmint/fleet] removes both conditions. An id is easy to
// guess, and shows its time, its worker and how busy that worker was.
//
// The text is case-sensitive, and a database's default collation may not be.
// Store the integer, or use a column that compares bytes.
//
// In the default layout, ids are interchangeable with the Snowflakes of
// Groundwork and Elsa.
package snowflake
