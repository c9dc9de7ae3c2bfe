//go:build unix

package migrations

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/idmint/idmint/integration/schema"
	"github.com/idmint/idmint/integration/testserver"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

// oddName has what each tool, a dollar quote or a comment would take for its own.
const oddName = "a?b :c $idmint$ ${d} %s\\ '`\" */ é; -- +goose Down"

type script struct {
	name      string // of its file in testdata
	database  schema.Database
	arguments []string
	before    []string // statements that it needs
	after     []string // the last of which gives true
}

func scripts() []script {
	postgres := func(name, arguments string, after ...string) script {
		return script{name, schema.Postgres, strings.Fields("schema postgres " + arguments), nil, after}
	}
	inPostgres, inMySQL := `"`+strings.ReplaceAll(oddName, `"`, `""`)+"\n\"", "`"+strings.ReplaceAll(oddName, "`", "``")+"`"
	const leases = "SELECT count(*) = 0 FROM idmint_leases"
	rewind := postgres("rewind", "snowflake --layout sonyflake --mint --namespace a?$idmint$ --rewind --worker 1", "SELECT idmint_next() & 65535 = 1")
	rewind.before = []string{schema.MustPrint("postgres", "snowflake", "--layout", "sonyflake", "--mint", "--namespace", "a?$idmint$")}
	return []script{
		postgres("mint", "lustid --mint --namespace orders", "SELECT idmint_next() = lastval()"),
		rewind,
		postgres("functions_lustid", "lustid --functions", "SELECT idmint_lustid_to_typed(idmint_lustid_from_typed('usr_19Dk3Vz7Hqa'), 'usr') = 'usr_19Dk3Vz7Hqa'"),
		postgres("functions_short", "short --functions", "SELECT idmint_short_time(idmint_short_min_at('2030-01-01Z')) = '2030-01-01Z'"),
		postgres("functions_snowflake", "snowflake --functions", "SELECT idmint_snowflake_from_text(idmint_snowflake_to_text(41)) = 41"),
		postgres("functions_uuidv7", "uuidv7 --functions",
			"SELECT idmint_uuidv7_to_typed(idmint_uuidv7_from_typed('usr_01hk153x00e008000000000001'), 'usr') = 'usr_01hk153x00e008000000000001'"),
		postgres("masks", "masks", "SELECT count(*) = 0 FROM idmint_mask_keys"),
		postgres("leases_postgres", "leases", leases),
		{"leases_mysql", schema.MySQL, []string{"schema", "mysql", "leases"}, nil, []string{leases}},
		{
			"adopt_postgres", schema.Postgres, []string{"adopt", "--namespace", "orders", "orders", oddName + "\n"},
			[]string{"CREATE TABLE orders (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY)", fmt.Sprintf("CREATE TABLE %s (%[1]s bigserial PRIMARY KEY)", inPostgres)},
			[]string{"INSERT INTO orders DEFAULT VALUES", fmt.Sprintf("INSERT INTO %s DEFAULT VALUES RETURNING %[1]s > (SELECT id FROM orders WHERE id > 1e16)", inPostgres)},
		},
		{
			"adopt_mysql", schema.MySQL, []string{"adopt", "orders", oddName},
			[]string{"CREATE TABLE orders (id BIGINT AUTO_INCREMENT PRIMARY KEY)", fmt.Sprintf("CREATE TABLE %s (%[1]s BIGINT AUTO_INCREMENT PRIMARY KEY COMMENT 'a; -- b')", inMySQL)},
			[]string{"SELECT count(*) = 0 FROM information_schema.columns WHERE table_schema = database() AND extra = 'auto_increment' AND table_name <> 'goose_db_version'"},
		},
	}
}

// print prepares d, and returns the script for it.
func (s script) print(t *testing.T, d database) string {
	for _, statement := range s.before {
		_, err := d.Exec(statement)
		testserver.Require(t, err)
	}
	cmd := exec.CommandContext(t.Context(), schema.Command(), s.arguments...)
	cmd.Env, cmd.Stderr = []string{"DATABASE_URL=" + d.url()}, os.Stderr
	out, err := cmd.Output()
	testserver.Require(t, err)
	return string(out)
}

func TestScripts(t *testing.T) {
	servers := map[schema.Database]*testserver.Server{}
	for kind, start := range map[schema.Database]func(...string) (*testserver.Server, error){schema.Postgres: testserver.Postgres, schema.MySQL: testserver.MariaDB} {
		server, err := start()
		testserver.Require(t, err)
		t.Cleanup(func() { testserver.Require(t, server.Close()) })
		servers[kind] = server
	}
	for _, s := range scripts() {
		t.Run("golden/"+s.name, func(t *testing.T) {
			wantGolden(t, s.name, s.print(t, newDatabase(t, s.database, servers[s.database], s.name)))
		})
		for name, apply := range tools[s.database] {
			t.Run(name+"/"+s.name, func(t *testing.T) {
				d, folder := newDatabase(t, s.database, servers[s.database], s.name+"_"+name), t.TempDir()
				text := s.print(t, d)
				testserver.Require(t, os.WriteFile(filepath.Join(folder, migrationFile), []byte(text), 0o600))
				testserver.Require(t, apply(t, d, folder))
				for _, statement := range s.after[:len(s.after)-1] {
					_, err := d.Exec(statement)
					testserver.Require(t, err)
				}
				var works bool
				if err := d.QueryRow(s.after[len(s.after)-1]).Scan(&works); err != nil || !works {
					t.Errorf("%s gave %v, %v", s.after[len(s.after)-1], works, err)
				}
				// knex would rewrite one without an error, even in a pattern that the query above does not reach.
				if s.database == schema.Postgres && strings.Contains(text, "?") {
					t.Error("the script has a question mark")
				}
			})
		}
	}
	t.Run("golden/leases_sqlite", func(t *testing.T) { wantGolden(t, "leases_sqlite", schema.MustPrint("sqlite", "leases")) })
}

func wantGolden(t *testing.T, name, text string) {
	file := filepath.Join("testdata", name+".sql")
	if *update {
		testserver.Require(t, os.WriteFile(file, []byte(text), 0o600))
	}
	if golden, err := os.ReadFile(file); err != nil || string(golden) != text {
		t.Errorf("the script differs from %s (%v); rewrite that with -update, and review the change", file, err)
	}
}
