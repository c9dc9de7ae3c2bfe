// Package ids declares id types as an application would.
package ids

import (
	"github.com/idmint/idmint/column"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/mask"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/typed"
	"github.com/idmint/idmint/uuid"
)

var keys = codec.Must(mask.ParseKeys("000102030405060708090a0b0c0d0e0f"))

// User is the prefix of every typed id here.
type User struct{}

// Prefix implements [typed.Prefix].
func (User) Prefix() string { return "usr" }

// Keys implements [typed.MaskedPrefix].
func (User) Keys() *mask.Keys { return keys }

// These are the generic types, under names that a code generator's configuration can use.
//
//nolint:revive // One comment serves them all.
type (
	UserID         = typed.ID[User]
	UserUUID       = typed.UUID[User]
	MaskedUserID   = typed.Masked[User]
	MaskedUserUUID = typed.MaskedUUID[User]
	TextID         = column.Text[short.ID]
	BinaryID       = column.Binary[uuid.UUID]
)
