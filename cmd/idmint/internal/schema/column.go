// Package schema holds the SQL that the command prints: column definitions, the lease
// table, and functions for PostgreSQL that make and convert ids.
package schema

import (
	"fmt"
	"strings"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/internal/leasetable"
	"github.com/idmint/idmint/internal/prefixed"
)

// A Database is a SQL dialect.
type Database string

// The databases. MySQL serves MariaDB too.
const (
	Postgres Database = "postgres"
	MySQL    Database = "mysql"
	SQLite   Database = "sqlite"
)

// LeaseTable returns the migration that creates the table of package sqlstore.
func (d Database) LeaseTable() string {
	return "-- +goose Up\n" + d.pick(leasetable.Postgres(), leasetable.MySQL(), leasetable.SQLite()) + ";"
}

// A Storage is the form in which a column holds an id.
type Storage string

// The storages: the id type's own, column.Text and column.Binary.
const (
	Native Storage = "native"
	Text   Storage = "text"
	Binary Storage = "binary"
)

// A Column holds ids of one kind.
type Column struct {
	Database Database
	Kind     catalog.Kind
	Storage  Storage
	Prefix   string // of a typed LUSTID or UUID; it matters only to Text
}

// Definition returns the column for CREATE TABLE. The name must be quoted if it
// needs to be. Constraints, such as "NOT NULL PRIMARY KEY", may be empty.
func (c Column) Definition(name, constraints string) string {
	return strings.TrimSpace(name+" "+c.Type()+" "+constraints) + " CHECK (" + c.Check(name) + ")"
}

// wide reports whether the kind is a UUID, which is so if its text is the hex of 16 bytes.
func (c Column) wide() bool { return c.Kind.Len() == 2*16 }

func (c Column) size() int {
	if c.wide() {
		return 16
	}
	return 8
}

// zeroText returns the zero id as a character column holds it.
func (c Column) zeroText() string {
	switch {
	case c.Storage == Native:
		return "00000000-0000-0000-0000-000000000000"
	case c.Prefix == "":
		return strings.Repeat("0", c.Kind.Len())
	case c.wide():
		return string(prefixed.AppendUUID(nil, c.Prefix, [16]byte{}))
	}
	return string(prefixed.AppendLUSTID(nil, c.Prefix, 0))
}

// Type returns the column's type, with a collation that compares bytes.
func (c Column) Type() string {
	switch {
	case c.Storage == Binary:
		// MySQL's BINARY would pad a short value with zeros before the check saw it.
		return c.Database.pick("bytea", fmt.Sprintf("VARBINARY(%d)", c.size()), "BLOB")
	case c.Storage == Native && !c.wide():
		// In SQLite an INTEGER key would invent a value for a forgotten id, and a STRICT
		// table refuses the name BIGINT.
		return c.Database.pick("bigint", "BIGINT", "INT")
	case c.Storage == Native && c.Database == Postgres:
		return "uuid"
	}
	// SQLite would give any name but TEXT's kin a numeric affinity, and turn an id that
	// has only digits into a float.
	n := len(c.zeroText())
	return c.Database.pick(fmt.Sprintf(`varchar(%d) COLLATE "C"`, n), fmt.Sprintf("CHAR(%d) CHARACTER SET ascii COLLATE ascii_bin", n), "TEXT")
}

// Check returns a condition that refuses the zero id, and another storage's form.
func (c Column) Check(name string) string {
	switch {
	case c.Storage == Binary:
		zeros := strings.Repeat("00", c.size())
		zero := c.Database.pick(`'\x`+zeros+"'", "x'"+zeros+"'", "x'"+zeros+"'")
		return c.holds(name, "blob") + fmt.Sprintf("length(%s) = %d AND %[1]s <> %[3]s", name, c.size(), zero)
	case c.Storage == Native && !c.wide():
		return c.holds(name, "integer") + name + " > 0"
	case c.Storage == Native && c.Database == Postgres:
		return fmt.Sprintf("%s <> '%s'", name, c.zeroText())
	}
	return c.holds(name, "text") + fmt.Sprintf("length(%s) = %d AND %[1]s <> '%[3]s'", name, len(c.zeroText()), c.zeroText())
}

// holds starts a check in SQLite, where a column keeps a value of any type unless its
// table is STRICT.
func (c Column) holds(name, sqliteType string) string {
	return c.Database.pick("", "", fmt.Sprintf("typeof(%s) IN ('%s', 'null') AND ", name, sqliteType))
}

func (d Database) pick(postgres, mysql, sqlite string) string {
	switch d {
	case Postgres:
		return postgres
	case MySQL:
		return mysql
	default:
		return sqlite
	}
}
