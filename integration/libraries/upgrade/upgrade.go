// Package upgrade converts the lists that commit a6d46a8 left in DynamoDB, and in MongoDB through
// version 1 of its driver. Copy it into your migration.
//
// Declare a copy of your record's struct in which each id field has the type that its function
// here takes. For a column wrapper, put that in a struct{ ID … }. Read each record into the copy,
// convert the ids, and write it back through your own struct. A record that has been converted
// no longer decodes into the copy, so a migration that stopped can be run again.
package upgrade

import (
	"encoding/binary"

	"github.com/idmint/idmint/typed"
)

// unscramble undoes the multiplication by which a masked id kept its key in memory.
const unscramble = 0xf1de83e19937733d

// Masked converts a stored typed.Masked.
func Masked[P typed.MaskedPrefix](old [1]uint64) typed.Masked[P] {
	return typed.FromMasked[P](int64(old[0] * unscramble))
}

// MaskedUUID converts a stored typed.MaskedUUID.
func MaskedUUID[P typed.MaskedPrefix](old [1][16]byte) typed.MaskedUUID[P] {
	u := old[0]
	for _, half := range [][]byte{u[:8], u[8:]} {
		binary.BigEndian.PutUint64(half, binary.BigEndian.Uint64(half)*unscramble)
	}
	return typed.FromMaskedUUID[P](u)
}

// UUID converts a stored typed.UUID. Only DynamoDB needs it.
func UUID[P typed.Prefix](old [1][16]byte) typed.UUID[P] { return typed.FromUUID[P](old[0]) }
