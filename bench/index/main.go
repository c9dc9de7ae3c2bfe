//go:build unix

// Index loads rows into PostgreSQL and MariaDB under each kind of key, with a cache
// smaller than the index, and writes the sizes and times into the docs.
package main

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"time"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/idmint/idmint/bench/internal/report"
	"github.com/idmint/idmint/integration/schema"
	"github.com/idmint/idmint/integration/testserver"
)

const (
	batchRows = 1000
	lookups   = 20_000
	cache     = "32M"
)

type database struct {
	name          string
	dialect       schema.Database
	start         func() (*testserver.Server, error)
	open          func(addr string) (*sql.DB, error)
	autoIncrement string
	placeholder   func(n int) string
	analyze, size string
	version       string
}

var databases = [2]database{
	{
		name: "PostgreSQL", dialect: schema.Postgres,
		start:         func() (*testserver.Server, error) { return testserver.Postgres("-c", "shared_buffers="+cache+"B") },
		open:          func(addr string) (*sql.DB, error) { return sql.Open("pgx", testserver.PostgresURL(addr, "postgres")) },
		autoIncrement: "id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
		placeholder:   func(n int) string { return fmt.Sprint("$", n) },
		analyze:       "VACUUM ANALYZE t",
		size:          "SELECT pg_relation_size('t_pkey')",
		version:       "SELECT split_part(version(), ' ', 2)",
	},
	{
		name: "MariaDB", dialect: schema.MySQL,
		start:         func() (*testserver.Server, error) { return testserver.MariaDB("--innodb-buffer-pool-size=" + cache) },
		open:          func(addr string) (*sql.DB, error) { return sql.Open("mysql", testserver.MariaDBDSN(addr, "test")) },
		autoIncrement: "id BIGINT AUTO_INCREMENT PRIMARY KEY",
		placeholder:   func(int) string { return "?" },
		analyze:       "ANALYZE TABLE t",
		size:          "SELECT data_length FROM information_schema.tables WHERE table_schema = 'test' AND table_name = 't'",
		version:       "SELECT substring_index(version(), '-', 1)",
	},
}

func main() {
	rows := flag.Int("rows", 5_000_000, "rows in each table, a multiple of 1,000")
	flag.Parse()
	if err := run(*rows); err != nil {
		log.Fatal(err)
	}
}

func run(rows int) error {
	var (
		r      report.Results
		series [2]report.Series
		labels []string
	)
	for i, d := range databases {
		sizes, err := d.measureAll(rows)
		if err != nil {
			return err
		}
		series[i] = report.Series{Name: d.name, Values: sizes}
	}
	for i, k := range keys {
		labels = append(labels, k.name)
		if a, b := series[0], series[1]; i > 0 {
			r.Add("Index of `"+k.name+"`", keys[0].name, "%.2f× the size in %s, %.2f× in %s", a.Values[i]/a.Values[0], a.Name, b.Values[i]/b.Values[0], b.Name)
		}
	}
	return errors.Join(report.Chart("index.png", "Size of the primary key's index", "MiB", labels, series), r.Publish("index"))
}

func (d database) measureAll(rows int) (sizes []float64, err error) {
	server, err := d.start()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	db, err := d.open(server.Addr())
	if err != nil {
		return nil, err
	}
	defer db.Close()
	var version string
	if err := db.QueryRow(d.version).Scan(&version); err != nil {
		return nil, err
	}
	for _, k := range keys {
		load, sample, err := d.load(db, k, rows)
		if err != nil {
			return nil, err
		}
		size, lookup, err := d.examine(db, sample)
		if err != nil {
			return nil, err
		}
		sizes = append(sizes, size/(1<<20))
		log.Printf("%s %s, %s: %.0f MiB, loaded in %.0f s, a lookup takes %v", d.name, version, k.name, size/(1<<20), load.Seconds(), lookup)
	}
	return sizes, nil
}

// load fills a new table t, and returns a random sample of its keys.
func (d database) load(db *sql.DB, k key, rows int) (took time.Duration, sample []any, err error) {
	definition, into := d.autoIncrement, "n"
	if k.minter != nil {
		definition, into = k.column(d.dialect).Definition("id", "NOT NULL PRIMARY KEY"), "id"
	}
	for _, statement := range []string{"DROP TABLE IF EXISTS t", "CREATE TABLE t (" + definition + ", n integer NOT NULL DEFAULT 0)"} {
		if _, err := db.Exec(statement); err != nil {
			return 0, nil, err
		}
	}
	values := make([]string, batchRows)
	for i := range values {
		values[i] = "(" + d.placeholder(i+1) + ")"
	}
	insert, err := db.Prepare("INSERT INTO t (" + into + ") VALUES " + strings.Join(values, ", "))
	if err != nil {
		return 0, nil, err
	}
	defer insert.Close()

	next, batch, start := k.source(d.dialect), make([]any, batchRows), time.Now()
	for range rows / batchRows {
		for i := range batch {
			if batch[i] = next(); rand.N(rows) < lookups {
				sample = append(sample, batch[i])
			}
		}
		if _, err := insert.Exec(batch...); err != nil {
			return 0, nil, err
		}
	}
	return time.Since(start), sample, nil
}

// examine returns the index's size in bytes, and the mean time to find a row by its key.
func (d database) examine(db *sql.DB, sample []any) (size float64, lookup time.Duration, err error) {
	if _, err := db.Exec(d.analyze); err != nil {
		return 0, 0, err
	}
	if err := db.QueryRow(d.size).Scan(&size); err != nil {
		return 0, 0, err
	}
	find, err := db.Prepare("SELECT n FROM t WHERE id = " + d.placeholder(1))
	if err != nil {
		return 0, 0, err
	}
	defer find.Close()
	rand.Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
	start := time.Now()
	for _, id := range sample {
		if err := find.QueryRow(id).Scan(new(int)); err != nil {
			return 0, 0, err
		}
	}
	return size, time.Since(start) / time.Duration(len(sample)), nil
}
