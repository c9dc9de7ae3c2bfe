package schema

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/idmint/idmint/internal/format"
)

// A Plan is the migration that gives tables with rows idmint's keys.
type Plan struct {
	Obstacles []string // why there can be no migration
	Findings  []string // the work that is left to do

	// The rest is for the templates.
	Tables []*table
	Notes  []string
	Script mintScript // only for PostgreSQL

	database  Database
	format    *format.Format
	unrelated []string  // columns that hold none of the keys, whatever their names suggest
	now       time.Time // by the database's clock
}

// A table is one that a plan changes.
type table struct {
	Key     column
	Counter string // what makes its keys today, or "" if that needs no change
	Check   string // the condition to add, or ""
	Notes   []string

	Identity  bool     // whether the key is an identity column of PostgreSQL
	Sequences []string // to drop there

	Definition string // of the key in MySQL, where changing a column restates all of it
	elsewhere  bool   // whether the table is outside the database of the MySQL connection
}

// A column is a key, or refers to one. Its names are as the catalog has them.
type column struct {
	Schema, Table, Name string
	Type                string
	width               width
}

// String names c in a message or a comment.
func (c column) String() string { return plain(c.Schema + "." + c.Table + "." + c.Name) }

// plain returns a name for a message or a comment.
func plain(name string) string { return escape(name, `\u%04X`) }

// A width says whether a column's type can hold an id.
type width string

const (
	wide      width = "wide"
	narrow    width = "narrow"
	noInteger width = "no integer"
)

// A catalogReader reads one database's catalog.
type catalogReader interface {
	// prepare is called first. It sets p.now.
	prepare(ctx context.Context, p *Plan) error

	// key returns the key of the named table, or an obstacle.
	key(ctx context.Context, name string) (column, error)
	// related returns the columns that have a foreign key to c, and those that c has one to.
	related(ctx context.Context, c column) (referring, referred []column, err error)
	// nearby returns the columns whose names end in "id", and that could refer to key without a foreign key.
	nearby(ctx context.Context, key column) ([]column, error)
	// describe fills in what t needs. It leaves t.Check empty if there is such a constraint.
	describe(ctx context.Context, t *table, p *Plan) error

	quote(name string) string
	// widen tells the user how to make c a bigint.
	widen(ctx context.Context, c column) (string, error)
}

// An obstacle is a reason why a table cannot be adopted.
type obstacle struct{ error }

func obstaclef(format string, args ...any) error { return obstacle{fmt.Errorf(format, args...)} }

// Adopt reads the catalog, changes nothing, and plans the migration of the named tables.
// MySQL has no function, and uses only m.Format.
func Adopt(ctx context.Context, db *sql.DB, d Database, m Minter, names, unrelated []string) (_ *Plan, err error) {
	p := &Plan{database: d, format: m.Format, unrelated: unrelated}
	if p.Script, err = m.script(); err != nil && d == Postgres {
		return nil, err
	}
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }() // nothing was written
	var reader catalogReader = postgresReader{tx}
	if d == MySQL {
		reader = mysqlReader{tx}
	}
	if err := p.note(reader.prepare(ctx, p)); err != nil {
		return nil, err
	}
	for _, name := range names {
		if err := p.note(p.add(ctx, tx, reader, name)); err != nil {
			return nil, fmt.Errorf("reading %s: %w", plain(name), err)
		}
	}
	return p, nil
}

// note records an obstacle, and returns any other error.
func (p *Plan) note(err error) error {
	if !errors.As(err, &obstacle{}) {
		return err
	}
	p.Obstacles = append(p.Obstacles, err.Error())
	return nil
}

func (p *Plan) findf(format string, args ...any) {
	p.Findings = append(p.Findings, fmt.Sprintf(format, args...))
}

func (t *table) notef(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

func (p *Plan) add(ctx context.Context, tx *sql.Tx, reader catalogReader, name string) error {
	key, err := reader.key(ctx, name)
	if err != nil || slices.ContainsFunc(p.Tables, func(t *table) bool { return t.Key == key }) {
		return err
	}
	if key.width == noInteger {
		return obstaclef("%v is of type %s, which is no integer", key, plain(key.Type))
	}
	t := &table{Key: key}
	if err := p.checkWidths(ctx, reader, key); err != nil {
		return err
	}
	if err := reader.describe(ctx, t, p); err != nil {
		return err
	}
	if err := p.checkKeys(ctx, tx, reader, t); err != nil {
		return err
	}
	if t.Counter != "" {
		p.findf("%v %s", key, t.Counter)
	}
	if t.Check != "" {
		p.findf("%v has no CHECK against a zero id", key)
	}
	for _, sequence := range t.Sequences {
		p.findf("%v still has the sequence %s", key, sequence)
	}
	p.Tables = append(p.Tables, t)
	return nil
}

// checkKeys looks at the rows, through the key's index.
func (p *Plan) checkKeys(ctx context.Context, tx *sql.Tx, reader catalogReader, t *table) error {
	key, from := reader.quote(t.Key.Name), reader.quote(t.Key.Schema)+"."+reader.quote(t.Key.Table)
	var lowest, zeros int64
	var largest uint64
	err := tx.QueryRowContext(ctx, fmt.Sprintf("SELECT least(coalesce(min(%s), 0), 0), greatest(coalesce(max(%[1]s), 0), 0), (SELECT count(*) FROM %s WHERE %[1]s = 0) FROM %[2]s",
		key, from)).Scan(&lowest, &largest, &zeros)
	if err != nil {
		return err
	}
	_, today := p.format.Bounds(p.now.Add(time.Minute))
	if t.Counter != "" && largest > today {
		return obstaclef("%v has the key %d, which is above today's ids (%d), so a new id could meet an old key", t.Key, largest, today)
	} else if t.Counter != "" && largest >= p.format.FirstDated() {
		t.notef("Its keys reach %d. Any from %d up reads as an id with a time, even if a counter made it.", largest, p.format.FirstDated())
	}
	// A CHECK also holds when an old row is updated, so it must let those rows pass.
	switch {
	case t.Check == "":
	case zeros > 0:
		t.Check = ""
		t.notef("A row has the key 0, so there is no CHECK against it. A second such row is a duplicate.")
	case lowest < 0:
		t.Check = key + " <> 0"
	}
	return nil
}

// ChangesTables reports whether any table needs more than grants.
func (p *Plan) ChangesTables() bool {
	return slices.ContainsFunc(p.Tables, func(t *table) bool { return t.Counter != "" || t.Check != "" || len(t.Sequences) > 0 })
}

// Write writes the migration of a plan that has no obstacles.
func (p *Plan) Write(w io.Writer) error { return execute(w, "adopt_"+string(p.database)+".sql", p) }

// collect returns a query's rows.
func collect[Row any](ctx context.Context, tx *sql.Tx, scan func(*sql.Rows, *Row) error, query string, args ...any) (all []Row, err error) {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var row Row
		if err := scan(rows, &row); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

func scanString(rows *sql.Rows, s *string) error { return rows.Scan(s) }

func scanColumn(rows *sql.Rows, c *column) error {
	return rows.Scan(&c.Schema, &c.Table, &c.Name, &c.Type, &c.width)
}
