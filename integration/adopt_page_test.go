//go:build unix

package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/integration/testserver"
	"github.com/idmint/idmint/lustid"
)

// TestExistingTablePage follows docs/existing-table.md while clients insert.
func TestExistingTablePage(t *testing.T) {
	server := own(t, func() (*testserver.Server, error) { return testserver.Postgres("-c", "wal_level=logical") })
	old, copied := mintDBOn(t, server), mintDBOn(t, own(t, startPostgres))
	now := time.Now().UTC()
	month := time.Date(now.Year(), now.Month()+2, 1, 0, 0, 0, 0, time.UTC)
	block := func(text string) string {
		return strings.NewReplacer("2030-01-01", month.Format(time.DateOnly), "2030-02-01", month.AddDate(0, 1, 0).Format(time.DateOnly)).
			Replace(documented(t, "existing-table.md", text))
	}
	const oldRows = "SELECT count(*) FROM orders WHERE item ~ '^20'"
	const insert = `SET ROLE app; WITH o AS (INSERT INTO orders (item) VALUES ('tea') RETURNING id) INSERT INTO lines SELECT id, 1 FROM o`
	copied.psql("CREATE ROLE app")
	old.psql(block("bigserial") + `CREATE ROLE app; GRANT ALL ON orders, lines TO app; GRANT USAGE, SELECT ON ALL SEQUENCES IN SCHEMA public TO app;
		INSERT INTO orders (item) SELECT date '2019-01-01' + n / 20 FROM generate_series(1, 50000) AS n; INSERT INTO lines VALUES (41, 1)`)

	old.shell(block("idmint adopt"))
	const steadily = "SET ROLE app; INSERT INTO orders (item) SELECT 'tea' FROM pg_sleep(0.005)"
	stop := old.keepRunning(1, steadily)

	if out := old.shell(block("--functions")); !strings.Contains(out, " 50000\n") {
		t.Errorf("the last old key is %s", out)
	}
	newKey := old.psql("SELECT max(id) FROM orders")
	wantEqual(t, "the keys of URLs", readURLs(t, block("parseOrderID"), "41", "50000", "50001", "0", "-1", newKey, "masked 41", "masked "+newKey),
		[]string{"41", "50000", "refused", "refused", "refused", "refused", "41", newKey})

	if out := old.psql("SET client_min_messages = debug1;" + block("PARTITION")); !strings.Contains(out, `"orders_old" is implied by existing constraints`) {
		t.Errorf("attaching the table scanned it: %s", out)
	}
	wantAdopted(t, old.url, "orders")
	old.want(fmt.Sprintf(`%s; RESET ROLE; INSERT INTO orders VALUES (%d); INSERT INTO lines VALUES (%[2]d, 1); DELETE FROM lines WHERE order_id = %[2]d;
		SELECT count(*) FROM orders_2030_01; ALTER TABLE orders DETACH PARTITION orders_2030_01; DROP TABLE orders_2030_01; %s`,
		insert, lustid.MinAt(month), oldRows), "1\n50000")
	old.wantRefusal("INSERT INTO lines VALUES (50001, 1)", "foreign key")

	// With its ids an hour ahead, the old server stands for one whose clock is ahead of the new one's.
	stop()
	old.psql(fmt.Sprintf("SELECT setval('idmint_next_seq', %d)", lustid.MinAt(now.Add(time.Hour))))
	stop = old.keepRunning(1, steadily)
	old.shell(block("SUBSCRIPTION move CONNECTION"), "NEW_URL="+copied.url)
	copied.await("SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel")
	copied.wantRefusal(mintScript("lustid", "--worker", "2"), "idmint workers reserve 2 --holder 'postgres:public.idmint_next'")
	stop()
	last := old.psql("SELECT max(id) FROM orders")
	copied.await("SELECT max(id) = " + last + " FROM orders")
	old.shell(block("DROP SUBSCRIPTION"), "NEW_URL="+copied.url)

	copied.want(insert+"; SELECT lastval() > "+last+", lastval() = max(id), lastval() >> 13 & 1023 FROM orders;"+oldRows, "t|t|1\n50000")
}

// readURLs runs the page's Go code on each text. "masked N" stands for the masked id of the key N.
func readURLs(t *testing.T, code string, texts ...string) []string {
	source := strings.NewReplacer("package orders", "package main", `"strconv"`, `"strconv"; "fmt"; "os"`).Replace(code) + `
func main() {
	keys, _ = mask.ParseKeys("000102030405060708090a0b0c0d0e0f")
	for _, s := range os.Args[1:] {
		var key int64
		if _, err := fmt.Sscanf(s, "masked %d", &key); err == nil {
			s = typed.FromMasked[order](key).String()
		}
		if id, err := parseOrderID(s); err != nil {
			fmt.Println("refused")
		} else {
			fmt.Println(id.Int64())
		}
	}
}`
	file := filepath.Join(t.TempDir(), "main.go")
	check(t, os.WriteFile(file, []byte(source), 0o600))
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"run", file}, texts...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.Fields(string(out))
}
