//go:build unix

package integration

import (
	"strings"
	"testing"

	"github.com/idmint/idmint/integration/schema"
	"github.com/idmint/idmint/integration/testserver"
)

func TestAdoptInMySQL(t *testing.T) {
	t.Run("MariaDB", func(t *testing.T) { testAdoptInMySQL(t, sharedServer(t, schema.MySQL)) })
	t.Run("MySQL", func(t *testing.T) {
		testAdoptInMySQL(t, own(t, func() (*testserver.Server, error) { return testserver.MySQL() }))
	})
}

func testAdoptInMySQL(t *testing.T, server *testserver.Server) {
	name := uniqueName()
	url := "mysql://root@" + server.Addr() + "/" + name
	db := open(t, schema.MySQL, testserver.MariaDBDSN(server.Addr(), "test")+"&multiStatements=true")
	db.SetMaxOpenConns(1)
	run := func(statements string) {
		t.Helper()
		must(db.Exec(strings.ReplaceAll(statements, "OTHER", name+"_other")))(t)
	}
	wantRefusal := func(statement, message string) {
		t.Helper()
		if _, err := db.Exec(statement); err == nil || !strings.Contains(strings.ToLower(err.Error()), message) {
			t.Errorf("%s gave the error %v, want %q", statement, err, message)
		}
	}
	run("CREATE DATABASE OTHER; CREATE DATABASE " + name + "; USE " + name + `;
		CREATE TABLE orders (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY COMMENT 'it''s an\nAUTO_INCREMENT', item TEXT);
		CREATE TABLE OTHER.items (id BIGINT AUTO_INCREMENT PRIMARY KEY, o BIGINT UNSIGNED, FOREIGN KEY (o) REFERENCES ` + name + `.orders (id) ON DELETE CASCADE);
		INSERT INTO orders (item) VALUES ('tea'), ('milk'); INSERT INTO OTHER.items (o) VALUES (2)`)

	tables := []string{"orders", name + "_other.items"}
	run(migration(t, url, tables...))
	wantAdopted(t, url, tables...)
	wantRefusal("INSERT INTO orders (item) VALUES ('tea')", "default value")
	wantRefusal("INSERT INTO orders (id) VALUES (0)", "constraint")
	wantRefusal("INSERT INTO "+name+"_other.items VALUES (7, 99)", "foreign key")
	wantRefusal("SET sql_mode = ''; INSERT INTO orders (item) VALUES ('tea')", "constraint")
	var rows, comment string
	check(t, db.QueryRow(`SELECT (SELECT group_concat(id, item ORDER BY id) FROM orders), column_comment FROM information_schema.columns
		WHERE table_schema = database() AND table_name = 'orders' AND column_name = 'id'`).Scan(&rows, &comment))
	if rows != "1tea,2milk" || comment != "it's an\nAUTO_INCREMENT" {
		t.Errorf("the rows are %q, and the key's comment is %q", rows, comment)
	}

	run(`CREATE TABLE narrow (id INT AUTO_INCREMENT PRIMARY KEY);
		CREATE TABLE OTHER.child (n INT NOT NULL DEFAULT 1, CONSTRAINT fk FOREIGN KEY (n) REFERENCES ` + name + `.narrow (id));
		CREATE TABLE words (id CHAR(5) PRIMARY KEY); CREATE TABLE pairs (a BIGINT, b BIGINT, PRIMARY KEY (a, b));
		CREATE TABLE high (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY); INSERT INTO high VALUES (18000000000000000000)`)
	for table, cause := range map[string]string{
		"words": "no integer", "pairs": "no primary key of one column", "high": "18000000000000000000, which is above today's ids", "absent": "there is no table",
	} {
		wantObstacle(t, url, table, cause)
	}
	run("ALTER TABLE OTHER.child DROP FOREIGN KEY fk;" + wantObstacle(t, url, "narrow", "_other.child.n, which refers to") +
		"ALTER TABLE OTHER.child ADD FOREIGN KEY (n) REFERENCES " + name + ".narrow (id)")
	run(migration(t, url, "narrow"))
	wantAdopted(t, url, "narrow")
}
