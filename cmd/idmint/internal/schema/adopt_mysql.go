package schema

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"
)

type mysqlReader struct{ tx *sql.Tx }

func (r mysqlReader) columns(ctx context.Context, condition string, args ...any) ([]column, error) {
	return collect(ctx, r.tx, scanColumn, `
		SELECT table_schema, table_name, column_name, column_type,
		  CASE WHEN data_type = 'bigint' THEN 'wide' WHEN data_type IN ('int', 'mediumint', 'smallint', 'tinyint') THEN 'narrow' ELSE 'no integer' END
		FROM information_schema.columns WHERE `+condition+" ORDER BY 1, 2, 3", args...)
}

// mysqlName quotes an identifier. MySQL has no escapes for one.
func mysqlName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (mysqlReader) quote(name string) string { return mysqlName(name) }

// MySQLTable leaves out the database, whose name differs from one environment to the next.
func (t *table) MySQLTable() string {
	if t.elsewhere {
		return mysqlName(t.Key.Schema) + "." + mysqlName(t.Key.Table)
	}
	return mysqlName(t.Key.Table)
}

// prepare also makes SHOW CREATE TABLE write in one way. The connection serves nothing else.
func (r mysqlReader) prepare(ctx context.Context, p *Plan) error {
	if _, err := r.tx.ExecContext(ctx, "SET sql_mode = '', sql_quote_show_create = 1"); err != nil {
		return err
	}
	var now int64
	err := r.tx.QueryRowContext(ctx, "SELECT unix_timestamp()").Scan(&now)
	p.now = time.Unix(now, 0)
	return err
}

func (r mysqlReader) key(ctx context.Context, name string) (column, error) {
	// A table's own name may have a dot.
	places := [][2]string{{"", name}}
	if schema, table, ok := strings.Cut(strings.ReplaceAll(name, "`", ""), "."); ok {
		places = append(places, [2]string{schema, table})
	} else {
		places = append(places, [2]string{"", schema})
	}
	for _, place := range places {
		const table = "table_schema = coalesce(nullif(?, ''), database()) AND table_name = ? AND "
		for _, condition := range []string{"extra LIKE '%auto_increment%'", "column_key = 'PRI'", "true"} {
			keys, err := r.columns(ctx, table+condition, place[0], place[1])
			switch {
			case err != nil:
				return column{}, err
			case len(keys) == 0:
			case len(keys) > 1 || condition == "true":
				return column{}, obstaclef("%s has no AUTO_INCREMENT column, and no primary key of one column", plain(name))
			case strings.ContainsFunc(keys[0].Schema+keys[0].Table+keys[0].Name, unicode.IsControl):
				return column{}, obstaclef("%v has a control character in its name, which migration tools would misread", keys[0])
			default:
				return keys[0], nil
			}
		}
	}
	return column{}, obstaclef("there is no table %s; for one in another database, write DATABASE.TABLE", plain(name))
}

func (r mysqlReader) related(ctx context.Context, c column) (referring, referred []column, err error) {
	const own, other = "table_schema, table_name, column_name", "referenced_table_schema, referenced_table_name, referenced_column_name"
	follow := func(from, to string) (found []column, err error) {
		// One query with a join would read every table's columns.
		ends, err := collect(ctx, r.tx, func(rows *sql.Rows, c *column) error { return rows.Scan(&c.Schema, &c.Table, &c.Name) },
			"SELECT "+to+" FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL AND ("+from+") = (?, ?, ?) ORDER BY 1, 2, 3",
			c.Schema, c.Table, c.Name)
		for _, end := range ends {
			columns, err := r.columns(ctx, "table_schema = ? AND table_name = ? AND column_name = ?", end.Schema, end.Table, end.Name)
			if err != nil {
				return nil, err
			}
			found = append(found, columns...)
		}
		return found, err
	}
	if referring, err = follow(other, own); err == nil {
		referred, err = follow(own, other)
	}
	return referring, referred, err
}

func (r mysqlReader) nearby(ctx context.Context, key column) ([]column, error) {
	return r.columns(ctx, `table_schema = ? AND lower(column_name) LIKE '%id'
		AND table_name IN (SELECT table_name FROM information_schema.tables WHERE table_schema = ? AND table_type <> 'VIEW')`, key.Schema, key.Schema)
}

// definition returns c's table as SHOW CREATE TABLE gives it, and the part of that after c's name.
func (r mysqlReader) definition(ctx context.Context, c column) (table, column string, err error) {
	var name string
	if err := r.tx.QueryRowContext(ctx, "SHOW CREATE TABLE "+mysqlName(c.Schema)+"."+mysqlName(c.Table)).Scan(&name, &table); err != nil {
		return "", "", err
	}
	_, column, found := strings.Cut(table, "\n  "+mysqlName(c.Name)+" ")
	if !found {
		return "", "", fmt.Errorf("SHOW CREATE TABLE does not show %v", c)
	}
	column, _, _ = strings.Cut(column, "\n")
	return table, strings.TrimSuffix(column, ","), nil
}

func (r mysqlReader) widen(ctx context.Context, c column) (string, error) {
	_, definition, err := r.definition(ctx, c)
	return fmt.Sprintf("This widens it, but rewrites the table, and blocks its writes meanwhile. Drop its foreign keys first, and add them "+
		"again when both sides are wide:\n  ALTER TABLE %s.%s MODIFY %s %s;", mysqlName(c.Schema), mysqlName(c.Table), mysqlName(c.Name),
		regexp.MustCompile(`^\w+(\(\d+\))?`).ReplaceAllString(definition, "bigint")), err
}

func (r mysqlReader) describe(ctx context.Context, t *table, _ *Plan) error {
	table, definition, err := r.definition(ctx, t.Key)
	if err != nil {
		return err
	}
	name := mysqlName(t.Key.Name)
	if attributes, _, _ := strings.Cut(definition, " COMMENT "); strings.Contains(attributes, " AUTO_INCREMENT") {
		t.Counter, t.Definition = "has AUTO_INCREMENT", name+" "+strings.Replace(definition, " AUTO_INCREMENT", "", 1)
	}
	if !regexp.MustCompile(`CHECK \(+` + regexp.QuoteMeta(name) + ` (>|<>) 0\)`).MatchString(table) {
		t.Check = Column{Database: MySQL, Storage: Native}.Check(name)
	}
	return r.tx.QueryRowContext(ctx, "SELECT database() <> ?", t.Key.Schema).Scan(&t.elsewhere)
}
