// Inserter leases a worker, and inserts its ids into the table "ids" until it is killed.
// Its arguments are a PostgreSQL URL and a kind. It prints a line for each commit.
package main

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/fleet/sqlstore"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/snowflake"
)

func main() {
	ctx := context.Background()
	db, err := sql.Open("pgx", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	store, err := sqlstore.New(ctx, db, sqlstore.Postgres)
	if err != nil {
		log.Fatal(err)
	}
	if os.Args[2] == "lustid" {
		g, err := fleet.LUSTID(ctx, store, "orders", &fleet.Options{Create: true, Window: time.Second, WorkerBits: 4})
		log.Fatal(insert(db, g, err))
	}
	layout := snowflake.Layout{TimeBits: 41, WorkerBits: 4, SequenceBits: 12}
	g, err := fleet.Snowflake(ctx, store, "orders", &fleet.Options{Create: true, Window: time.Second, Layout: layout})
	log.Fatal(insert(db, g, err))
}

// insert returns only if joining failed. The generator lives through every later failure.
func insert[T interface {
	lustid.ID | snowflake.ID
	String() string
}](db *sql.DB, g *fleet.Generator[T], joining error) error {
	for ids := make([]int64, 2000); joining == nil; time.Sleep(5 * time.Millisecond) {
		var err error
		for i := 0; err == nil && i < len(ids); i++ {
			var id T
			if id, err = g.Next(); i%100 == 0 {
				time.Sleep(time.Millisecond) // to be in many ticks, and so meet any rival
			}
			ids[i] = int64(id)
		}
		if err == nil {
			_, err = db.Exec("INSERT INTO ids (id) SELECT unnest($1::bigint[])", ids)
		}
		if err == nil {
			fmt.Println("INSERT", len(ids))
		} else {
			log.Print(err)
		}
	}
	return joining
}
