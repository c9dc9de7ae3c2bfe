//go:build go1.27

package bench

import (
	stduuid "uuid"

	"github.com/idmint/idmint/uuid"
)

func init() {
	// The conversions also show that the two types are interchangeable.
	newerPeers = []subject{
		{"std.NewV7", func() byte { return uuid.UUID(stduuid.NewV7())[15] }},
		{"std.NewV4", func() byte { return uuid.UUID(stduuid.NewV4())[15] }},
	}
}
