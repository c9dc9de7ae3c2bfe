//go:build unix

package integration

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/column"
	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/fleet/sqlstore"
	"github.com/idmint/idmint/integration/schema"
	"github.com/idmint/idmint/integration/testserver"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/snowflake"
	"github.com/idmint/idmint/uuid"
)

// createTable returns the name of a new table with one key column, id.
func createTable(t *testing.T, c client, kind catalog.Kind, storage schema.Storage) string {
	table := uniqueName()
	definition := schema.Column{Database: c.database, Kind: kind, Storage: storage}.Definition("id", "NOT NULL PRIMARY KEY")
	check(t, c.exec(t, "CREATE TABLE "+table+" ("+definition+")"))
	return table
}

func insertAll[K key](t *testing.T, c client, into string, ids []K) {
	args := make([]any, len(ids))
	for i, id := range ids {
		args[i] = id
	}
	check(t, c.exec(t, into+" VALUES (?)"+strings.Repeat(", (?)", len(ids)-1), args...))
}

// The default collations do harm, and ours do not.
func TestCollation(t *testing.T) {
	ids := make([]column.Text[snowflake.ID], 4096)
	for i := range ids {
		ids[i].ID = snowflake.MustParse("16H5DYNq4BA") + snowflake.ID(i)
	}
	for kind, insert := range map[schema.Database]string{schema.Postgres: "INSERT INTO ", schema.MySQL: "INSERT IGNORE INTO "} {
		t.Run(string(kind), func(t *testing.T) {
			c := client{database: kind, db: open(t, kind, newDatabase(t, kind))}
			check(t, c.exec(t, "CREATE TABLE plain (id VARCHAR(11) PRIMARY KEY)"))
			for table, sound := range map[string]bool{"plain": false, createTable(t, c, catalog.Snowflake, schema.Text): true} {
				insertAll(t, c, insert+table, ids)
				got := must(values[column.Text[snowflake.ID]](t, c, "SELECT id FROM "+table+" ORDER BY id"))(t)
				if slices.Equal(got, ids) != sound {
					t.Errorf("%s kept %d of %d ids; want all of them in order: %v", table, len(got), len(ids), sound)
				}
			}
		})
	}
}

func TestTextThatLooksLikeANumber(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		id := lustid.ID(0x0390000000000010)
		table := createTable(t, c, catalog.LUSTID, schema.Native)
		check(t, c.exec(t, "INSERT INTO "+table+" VALUES (?)", id))
		wantEqual(t, "the integer", must(values[int64](t, c, "SELECT id FROM "+table))(t), []int64{int64(id)})

		u := column.Text[uuid.UUID]{ID: uuid.MustParse("01900000000070008000000000000001")}
		table = createTable(t, c, catalog.UUIDv7, schema.Text)
		check(t, c.exec(t, "INSERT INTO "+table+" VALUES (?)", u))
		wantEqual(t, "the digits", must(values[string](t, c, "SELECT id FROM "+table))(t), []string{u.ID.Hex()})
		if c.exec(t, "INSERT INTO "+createTable(t, c, catalog.Short, schema.Native)+" VALUES (?)", "0d6salhsREG") == nil {
			t.Error("an integer column took an id's text")
		}
	})
}

func TestShortPast2089(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		late := short.MinAt(idtest.T0.AddDate(100, 0, 0))
		err := c.exec(t, "INSERT INTO "+createTable(t, c, catalog.Short, schema.Native)+" VALUES (?)", late)
		if err == nil || !strings.Contains(err.Error(), idmint.ErrRange.Error()) {
			t.Errorf("storing %v in a BIGINT: %v", late, err)
		}
		ids := []column.Binary[short.ID]{{ID: short.New()}, {ID: late}}
		table := createTable(t, c, catalog.Short, schema.Binary)
		insertAll(t, c, "INSERT INTO "+table, ids)
		wantEqual(t, "as bytes", must(values[column.Binary[short.ID]](t, c, "SELECT id FROM "+table+" ORDER BY id"))(t), ids)
	})
}

func TestBackfillOneCreatedAt(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		b, ids := must(short.NewBackfill(nil))(t), make([]short.ID, 10_000)
		for i := range ids {
			ids[i] = must(b.At(idtest.T0))(t)
		}
		table := createTable(t, c, catalog.Short, schema.Native)
		for chunk := range slices.Chunk(ids, 1000) {
			insertAll(t, c, "INSERT INTO "+table, chunk)
		}
		count := must(values[int](t, c, "SELECT count(*) FROM "+table+" WHERE id BETWEEN ? AND ?", short.MinAt(idtest.T0), short.MaxAt(idtest.T0)))(t)
		wantEqual(t, "rows in the millisecond", count, []int{len(ids)})
	})
}

// A binary column refuses an id of the other width, which MySQL's BINARY would pad.
func TestBinaryOfTheWrongLength(t *testing.T) {
	test := func(t *testing.T, c client) {
		for kind, size := range map[catalog.Kind]int{catalog.LUSTID: 8, catalog.UUIDv7: 16} {
			insert := "INSERT INTO " + createTable(t, c, kind, schema.Binary) + " VALUES (?)"
			for _, n := range []int{1, 7, 8, 15, 16, 17} {
				if err := c.exec(t, insert, bytes.Repeat([]byte{1}, n)); (err == nil) != (n == size) {
					t.Errorf("storing %d bytes as a %v: %v", n, kind, err)
				}
			}
			check(t, c.exec(t, insert, append([]byte{2}, make([]byte, size-1)...))) // trailing zeros count
		}
	}
	eachClient(t, test)
	t.Run("MySQL itself", func(t *testing.T) {
		server := own(t, func() (*testserver.Server, error) { return testserver.MySQL() })
		test(t, client{database: schema.MySQL, db: open(t, schema.MySQL, testserver.MariaDBDSN(server.Addr(), "test"))})
	})
}

// Each column suits a STRICT table, and refuses another storage's value in any table.
func TestSQLiteTypes(t *testing.T) {
	c := client{database: schema.SQLite, db: open(t, schema.SQLite, newDatabase(t, schema.SQLite))}
	for _, options := range []string{"", "STRICT", "STRICT, WITHOUT ROWID"} {
		for storage, literals := range map[schema.Storage][]string{ // the right one, and then wrong ones
			schema.Native: {"64160500833179367", "NULL", "'00e3f1a2b4c5d6e7'", "x'00e3f1a2b4c5d6e7'", "1.5"},
			schema.Text:   {"'00e3f1a2b4c5d6e7'", "x'00e3f1a2b4c5d6e700e3f1a2b4c5d6e7'"},
			schema.Binary: {"x'00e3f1a2b4c5d6e7'", "'00e3f1a2'", "12345678"},
		} {
			table, column := uniqueName(), schema.Column{Database: schema.SQLite, Kind: catalog.LUSTID, Storage: storage}
			check(t, c.exec(t, "CREATE TABLE "+table+" ("+column.Definition("id", "NOT NULL PRIMARY KEY")+") "+options))
			for i, literal := range literals {
				if err := c.exec(t, "INSERT INTO "+table+" VALUES ("+literal+")"); (err == nil) != (i == 0) {
					t.Errorf("storing %s as %s in a table with the options %q: %v", literal, storage, options, err)
				}
			}
		}
	}
}

func TestPrintedLeaseTable(t *testing.T) {
	for _, database := range databases {
		t.Run(string(database), func(t *testing.T) {
			db := open(t, database, newDatabase(t, database))
			must(db.Exec(schema.MustPrint(string(database), "leases")))(t)
			wantEqual(t, "rows", must(values[int](t, client{database: database, db: db}, "SELECT count(*) FROM idmint_leases"))(t), []int{0})
			check(t, must(fleet.LUSTID(t.Context(), must(sqlstore.New(t.Context(), db, dialects[database]))(t), "orders", &fleet.Options{Create: true}))(t).Close())
		})
	}
}
