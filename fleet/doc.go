// Package fleet leases workers from a shared store, so that any number of processes
// with the same configuration make Snowflakes or LUSTIDs that never clash.
//
// The guarantee has three conditions: the store keeps every write that it has
// acknowledged; everything that writes ids to one table uses one namespace; and no
// process's memory is cloned while it holds a lease. It does not depend on clocks.
// Ids rise within one generator only, so they are no fencing tokens and no cursors
// for a change feed.
//
// # How it works
//
// A lease is a worker together with a window of ticks. The store keeps a mark for
// each worker, and whoever moves that mark up, by compare-and-swap, is granted the
// ticks in between. A generator makes an id only if the id's own tick is one that it
// was granted, so nothing has to expire, and a process that is paused, restarted or
// wrong about the time cannot make another's id.
//
// A goroutine renews the window ahead of need, and takes another worker if this one
// is lost. Making an id does no I/O.
//
// The stores are [github.com/idmint/idmint/fleet/filestore] for one host,
// [github.com/idmint/idmint/fleet/sqlstore] and
// [github.com/idmint/idmint/fleet/etcdstore].
package fleet
