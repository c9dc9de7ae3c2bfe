package leases

import (
	"fmt"
	"testing"
)

func TestParseURL(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://": "postgres://   map[]",
		"PostgreSQL://ops@a:1,b/shop?sslmode=disable":    "postgres://a:1,b/shop ops  map[sslmode:[disable]]",
		"postgres://%2Fvar%2Frun/shop":                   "postgres://%2Fvar%2Frun/shop   map[]",
		"etcd://ops:a:b@[::1]:1,[::1]:2/my%20ids":        "etcd://[::1]:1,[::1]:2/my ids ops a:b map[]",
		"mysql://o%3Aps:^é{+%40%2F@a/shop":               "mysql://a/shop o:ps ^é{+@/ map[]",
		"mariadb://a/shop?Password=x&user=ops&tls=false": "mysql://a/shop ops x map[tls:[false]]",
	} {
		u, err := parseURL(text, "postgres", "mysql", "etcd")
		if got := fmt.Sprintf("%s %s %s %v", u.name(), u.user, u.password, u.parameters); got != want || err != nil {
			t.Errorf("%s gave %q, %v; want %q", text, got, err, want)
		}
	}
}
