package fleet_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/fleet/filestore"
)

func Example() {
	dir, err := os.MkdirTemp("", "leases") // in a service, a folder that lasts
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := mint(context.Background(), dir); err != nil {
		fmt.Println(err)
	}
	// Output: true true held
}

func mint(ctx context.Context, dir string) error {
	store, err := filestore.Open(dir)
	if err != nil {
		return err
	}
	g, err := fleet.LUSTID(ctx, store, "orders", &fleet.Options{Create: true}) // nil, after the first start
	if err != nil {
		return err
	}
	defer g.Close()

	id, err := g.Next()
	if err != nil {
		return err
	}
	ns, err := fleet.Inspect(ctx, store, "orders", nil)
	if err != nil {
		return err
	}
	fmt.Println(id > 0, g.Health().Remaining > 0, ns.Workers[0].State)
	return nil
}
