package schema

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

type postgresReader struct{ tx *sql.Tx }

// pgColumns selects columns, as a. A domain has the output function of its base type.
const pgColumns = `
SELECT n.nspname, c.relname, a.attname, format_type(a.atttypid, a.atttypmod),
  CASE t.typoutput::text WHEN 'int8out' THEN 'wide' WHEN 'int4out' THEN 'narrow' WHEN 'int2out' THEN 'narrow' ELSE 'no integer' END
FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE a.attnum > 0 AND NOT a.attisdropped AND c.relkind IN ('r', 'p') AND `

// pgTable is the table whose schema and name are $1 and $2.
const pgTable = `format('%I.%I', $1::text, $2::text)::regclass`

// pgKey is that table's column $3, with its default.
const pgKey = `(SELECT attrelid, attnum, attname, attidentity, attgenerated, e.oid AS default_oid, adbin, adrelid
FROM pg_attribute LEFT JOIN pg_attrdef e ON (adrelid, adnum) = (attrelid, attnum) WHERE attrelid = ` + pgTable + ` AND attname = $3::text) AS key`

func (r postgresReader) columns(ctx context.Context, condition string, args ...any) ([]column, error) {
	return collect(ctx, r.tx, scanColumn, pgColumns+condition+" ORDER BY 1, 2, 3", args...)
}

// postgresName quotes an identifier.
func postgresName(name string) string {
	if escaped := escape(name, `\+%06X`); escaped != name {
		return `U&"` + escaped + `"`
	}
	return `"` + name + `"`
}

func (postgresReader) quote(name string) string { return postgresName(name) }

func (r postgresReader) widen(ctx context.Context, c column) (string, error) {
	views, err := collect(ctx, r.tx, scanString, `
		SELECT DISTINCT relname FROM `+pgKey+` JOIN pg_depend ON (classid, refobjid, refobjsubid) = ('pg_rewrite'::regclass, attrelid, attnum)
		JOIN pg_rewrite r ON r.oid = objid JOIN pg_class v ON v.oid = ev_class ORDER BY 1`, c.Schema, c.Table, c.Name)
	first := ""
	if len(views) > 0 {
		first = " Drop the views that use it first (" + plain(strings.Join(views, ", ")) + "), and create them again afterwards."
	}
	return fmt.Sprintf("This widens it, but rewrites the table, and blocks its reads and writes meanwhile.%s\n  ALTER TABLE %s ALTER %s TYPE bigint;",
		first, c.PostgresTable(), c.PostgresName()), err
}

func (c column) PostgresTable() string   { return postgresName(c.Schema) + "." + postgresName(c.Table) }
func (c column) PostgresName() string    { return postgresName(c.Name) }
func (c column) RegclassLiteral() string { return postgresString(c.regclass()) }

// regclass names c's table for a cast to regclass, which knows no escapes.
func (c column) regclass() string {
	quotes := strings.NewReplacer(`"`, `""`)
	return `"` + quotes.Replace(c.Schema) + `"."` + quotes.Replace(c.Table) + `"`
}

// Qualified returns the function's name with its schema, and with a suffix.
func (s mintScript) Qualified(suffix string) string {
	return postgresName(s.Schema) + "." + postgresName(s.Name+suffix)
}

// prepare finds the function's schema, and says what the function needs.
func (r postgresReader) prepare(ctx context.Context, p *Plan) error {
	s := &p.Script
	var home, source sql.NullString
	// Without row_security, a policy is an error instead of hiding keys.
	err := r.tx.QueryRowContext(ctx, `
		SELECT clock_timestamp(), coalesce(nullif($1, ''), n.nspname, current_schema()), prosrc
		FROM set_config('row_security', 'off', true)
		LEFT JOIN pg_proc p ON p.oid = to_regprocedure(concat(quote_ident(nullif($1::text, '')) || '.', quote_ident($2), '()'))
		LEFT JOIN pg_namespace n ON n.oid = p.pronamespace`, s.Schema, s.Name).Scan(&p.now, &home, &source)
	if err != nil {
		return err
	}
	if s.Schema = home.String; !home.Valid {
		return errors.New("search_path names no schema to install into")
	}
	function := plain(s.Schema+"."+s.Name) + "()"
	if !source.Valid {
		p.findf("%s is not installed", function)
		return nil
	}
	installed := submatch(s.PurposePattern(), source.String)
	worker := submatch(s.WorkerPattern(), installed)
	switch {
	case installed == "":
		return obstaclef("%s exists, and is not idmint's; choose another name with --function", function)
	case installed != s.Purpose(worker):
		return obstaclef("%s already makes %s; give that namespace and layout, or choose another name with --function", function, installed)
	case s.Worker != nil && strconv.Itoa(*s.Worker) != worker:
		p.findf("%s has worker %s, and not %d", function, worker, *s.Worker)
	case !strings.Contains(source.String, "Installed by idmint"):
		p.findf("%s needs an upgrade", function)
	}
	var state int64
	// Unlike a SELECT from the sequence, this needs only the right that inserting does.
	err = r.tx.QueryRowContext(ctx, "SELECT coalesce(pg_sequence_last_value("+pgTable+"), 0)", s.Schema, s.Name+"_seq").Scan(&state)
	if err != nil || state < 0 {
		return err
	}
	if lead := s.Format.Start(min(state>>s.SequenceShift(), s.LastTick())).Sub(p.now); lead > time.Minute {
		p.Notes = append(p.Notes, fmt.Sprintf(`%s is %v ahead of the clock; unless a floor holds it there, "idmint schema --mint --rewind" brings it back`,
			function, lead.Round(time.Second)))
		p.Findings = append(p.Findings, p.Notes...)
	}
	return nil
}

func submatch(pattern, s string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(s); match != nil {
		return match[1]
	}
	return ""
}

// key takes the name as the catalog has it, or else as SQL would read it.
func (r postgresReader) key(ctx context.Context, name string) (column, error) {
	var schema, table, parent string
	var isTable bool
	err := r.tx.QueryRowContext(ctx, `
		SELECT nspname, relname, relkind IN ('r', 'p'), CASE WHEN relispartition THEN pg_partition_root(c.oid)::text ELSE '' END
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE CASE WHEN $2 THEN c.oid = to_regclass($1) END OR relname = $1::text AND pg_table_is_visible(c.oid) OR nspname || '.' || relname = $1
		ORDER BY $1 IN (relname, nspname || '.' || relname) DESC LIMIT 1`,
		name, regexp.MustCompile(`^(?:(?:\w+|"[^"]+")\.)?(?:\w+|"[^"]+")$`).MatchString(name)).Scan(&schema, &table, &isTable, &parent)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return column{}, obstaclef("there is no table %s; for one that is not on the search_path, write SCHEMA.TABLE", plain(name))
	case err != nil:
		return column{}, err
	case !isTable:
		return column{}, obstaclef("%s is no table", plain(name))
	case parent != "":
		return column{}, obstaclef("%s is a partition; adopt %s instead", plain(name), plain(parent))
	}
	const (
		primary = `a.attnum IN (SELECT unnest(conkey) FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p')`
		counted = `(a.attidentity <> '' OR EXISTS (
			SELECT FROM pg_attrdef e JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = e.oid
			LEFT JOIN pg_sequence ON seqrelid = refobjid LEFT JOIN pg_proc p ON p.oid = refobjid
			WHERE (adrelid, adnum) = (c.oid, a.attnum) AND (seqrelid IS NOT NULL OR prosrc ~ 'purpose CONSTANT')))`
		keyless = `NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p')`
	)
	// A partitioned table's primary key often has a time beside the id.
	for _, condition := range []string{primary, "(" + primary + " OR " + keyless + ") AND " + counted} {
		if keys, err := r.columns(ctx, "c.oid = "+pgTable+" AND "+condition, schema, table); err != nil || len(keys) == 1 {
			return append(keys, column{})[0], err
		}
	}
	return column{}, obstaclef("%s has no primary key of one column, and no single serial or identity column to take for one", plain(name))
}

func (r postgresReader) related(ctx context.Context, c column) (referring, referred []column, err error) {
	const link = `EXISTS (
		SELECT FROM pg_constraint k, unnest(conkey, confkey) AS pair (connum, confnum), pg_attribute given
		WHERE contype = 'f' AND conparentid = 0 AND given.attname = $3::text
		  AND given.attrelid IN (SELECT ` + pgTable + ` UNION SELECT relid FROM pg_partition_tree(` + pgTable + `)) AND `
	referring, err = r.columns(ctx, link+"(conrelid, connum, confrelid, confnum) = (c.oid, a.attnum, given.attrelid, given.attnum))", c.Schema, c.Table, c.Name)
	if err == nil {
		referred, err = r.columns(ctx, link+"(confrelid, confnum, conrelid, connum) = (c.oid, a.attnum, given.attrelid, given.attnum))", c.Schema, c.Table, c.Name)
	}
	return referring, referred, err
}

// nearby leaves out a schema that has a table of the same name, as each tenant's may.
func (r postgresReader) nearby(ctx context.Context, key column) ([]column, error) {
	return r.columns(ctx, `a.attname ILIKE '%id' AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
		AND (n.nspname = $1::text OR NOT EXISTS (SELECT FROM pg_class WHERE (relnamespace, relname) = (n.oid, $2::text)))`, key.Schema, key.Table)
}

func (r postgresReader) describe(ctx context.Context, t *table, p *Plan) error {
	var generated, adopted, checked bool
	var expression string
	err := r.tx.QueryRowContext(ctx, `
		SELECT attidentity <> '', attgenerated <> '', coalesce(pg_get_expr(adbin, adrelid), ''),
		  coalesce(pg_get_expr(adbin, adrelid) = to_regprocedure(format('%I.%I()', $4::text, $5::text))::text, false),
		  EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'c' AND conkey = ARRAY[attnum]
		    AND (conname = '`+checkName+`' OR pg_get_expr(conbin, conrelid) IN (format('(%I > 0)', attname), format('(%I <> 0)', attname))))
		FROM `+pgKey,
		t.Key.Schema, t.Key.Table, t.Key.Name, p.Script.Schema, p.Script.Name).Scan(&t.Identity, &generated, &expression, &adopted, &checked)
	switch {
	case err != nil:
		return err
	case generated:
		return obstaclef("%v is a generated column, which can have no default", t.Key)
	case t.Identity:
		t.Counter = "is an identity column"
	case expression == "":
		t.Counter = "has no default"
	case !adopted:
		t.Counter = "has the default " + plain(strings.NewReplacer("::regclass", "", "'", "", `"`, "").Replace(expression))
	}
	if !checked {
		t.Check = Column{Database: Postgres, Storage: Native}.Check(t.Key.PostgresName())
	}

	if err := r.findSequences(ctx, t); err != nil {
		return err
	}

	var query strings.Builder
	if err := execute(&query, "grants.sql", p); err != nil {
		return err
	}
	grants, err := collect(ctx, r.tx, scanString, query.String(), t.Key.regclass(), p.Script.Schema, p.Script.Name)
	for _, grant := range grants {
		p.findf("a role that may insert into %s lacks: %s", plain(t.Key.Schema+"."+t.Key.Table), grant)
	}
	return err
}

// findSequences finds those in the key's default, and those that it owns and nothing uses.
// PostgreSQL does not track a function's use of one, so the functions' sources are searched.
func (r postgresReader) findSequences(ctx context.Context, t *table) error {
	type found struct{ schema, name, user string }
	sequences, err := collect(ctx, r.tx, func(rows *sql.Rows, s *found) error { return rows.Scan(&s.schema, &s.name, &s.user) }, `
		SELECT DISTINCT nspname, relname, coalesce((
		  SELECT min(oid::regprocedure::text) FROM pg_proc WHERE prosrc ~* '(next|curr|set)val'
		    AND strpos(translate(prosrc, '."', repeat(chr(39), 2)), chr(39) || relname || chr(39)) > 0), '')
		FROM `+pgKey+`
		JOIN pg_depend d ON (d.classid, d.objid) = ('pg_attrdef'::regclass, default_oid) OR (d.refobjid, d.refobjsubid) = (attrelid, attnum)
		JOIN pg_class s ON relkind = 'S'
		  AND (s.oid = d.refobjid OR s.oid = d.objid AND NOT EXISTS (SELECT FROM pg_depend WHERE refobjid = s.oid AND deptype = 'n'))
		JOIN pg_namespace n ON n.oid = relnamespace ORDER BY 1, 2`, t.Key.Schema, t.Key.Table, t.Key.Name)
	for _, s := range sequences {
		if s.user != "" {
			return obstaclef("the function %s uses %s, the sequence of %v; change that function first", plain(s.user), plain(s.name), t.Key)
		}
		t.Sequences = append(t.Sequences, postgresName(s.schema)+"."+postgresName(s.name))
	}
	return err
}

// checkName names the constraint against a zero id.
const checkName = "idmint_not_zero"

// CheckName gives the template that name.
func (*Plan) CheckName() string { return checkName }
