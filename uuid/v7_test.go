package uuid_test

import (
	"io"
	"testing"

	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/uuid"
)

// Among 600 tails of 48 random bits, two are equal less than once in a billion runs.
func TestEveryV7HasATailOfItsOwn(t *testing.T) {
	seen := map[[6]byte]bool{{}: true}
	for _, random := range []io.Reader{nil, idtest.Random(1)} {
		g := idtest.Must(uuid.NewV7Generator(&uuid.Options{Clock: idtest.NewClock(idtest.T0).Now, Random: random}))
		ids := make([]uuid.UUID, 100)
		if err := g.Fill(ids); err != nil {
			t.Fatal(err)
		}
		for range 100 {
			ids = append(ids, idtest.Must(g.Next()), uuid.NewV7())
		}
		for _, u := range ids {
			tail := [6]byte(u[10:])
			if seen[tail] {
				t.Fatalf("the tail of %v is zero, or another id's", u)
			}
			seen[tail] = true
		}
	}
}
