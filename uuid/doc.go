// Package uuid makes and reads the UUIDs of RFC 9562.
//
// Version 7 sorts by time, and is the one to use for keys. It shows when it was
// made, and its low bits are not meant to resist guessing. Version 4, which .NET
// calls a GUID, reveals nothing but scatters an index. Any number of processes
// can make either without a clash in practice.
//
// Ids are interchangeable with the UUIDv7s and GUIDs of Groundwork and Elsa.
package uuid
