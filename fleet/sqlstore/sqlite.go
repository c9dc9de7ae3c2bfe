package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"os"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/fleet/internal/inode"
	"github.com/idmint/idmint/internal/leasetable"
)

var sqlite = dialect{
	locked:     "is locked", // the text is SQLite's own, and so the same in every driver
	insert:     [2]string{"INSERT INTO ", " ON CONFLICT DO NOTHING"},
	parameters: questionMarks,
	findTable:  findSQLiteTable,
	identity:   sqliteIdentity,
}

const sqliteTable = `
SELECT EXISTS (SELECT 1 FROM pragma_table_info('` + leasetable.Name + `')),
	EXISTS (SELECT 1 FROM pragma_index_list('` + leasetable.Name + `') i, pragma_index_info(i.name) c WHERE i."unique" AND NOT i.partial
		GROUP BY i.name HAVING count(*) = 2 AND sum(lower(c.name) IN ('namespace', 'name')) = 2)`

func findSQLiteTable(ctx context.Context, tx *sql.Tx) (table, error) {
	t, exists := table{name: leasetable.Name, durable: true}, false
	if err := tx.QueryRowContext(ctx, "SELECT file FROM pragma_database_list WHERE name = 'main'").Scan(&t.file); err != nil {
		return t, err
	}
	if _, err := os.Stat(t.file); err != nil {
		return t, fmt.Errorf("%w: the SQLite database is in memory or temporary, so other processes would not see its leases; give it a file",
			idmint.ErrOption)
	}
	if err := tx.QueryRowContext(ctx, sqliteTable).Scan(&exists, &t.keyed); exists || err != nil {
		return t, err
	}
	if _, err := tx.ExecContext(ctx, leasetable.SQLite()); err != nil {
		return t, fmt.Errorf("creating the table %s: %w", leasetable.Name, err)
	}
	err := tx.QueryRowContext(ctx, sqliteTable).Scan(&exists, &t.keyed)
	return t, err
}

// checkFile fails if another file has been moved to path since the store first used this
// connection. In WAL mode, the connection would go on writing to a file that nobody else sees.
func checkFile(ctx context.Context, tx *sql.Tx, path string) error {
	file, err := inode.Stat(path)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, fmt.Sprintf("CREATE TEMP VIEW IF NOT EXISTS idmint_file AS SELECT '%d'", file.Number)); err != nil {
		return err
	}
	var opened uint64
	if err := tx.QueryRowContext(ctx, "SELECT * FROM temp.idmint_file").Scan(&opened); err != nil || opened == file.Number {
		return err
	}
	return fmt.Errorf("%s has been replaced", path)
}
