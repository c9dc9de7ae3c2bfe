package column_test

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/column"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/snowflake"
	"github.com/idmint/idmint/typed"
	"github.com/idmint/idmint/uuid"
)

type usr struct{}

func (usr) Prefix() string { return "usr" }

func checkWrapper[W interface {
	comparable
	driver.Valuer
}, P interface {
	*W
	sql.Scanner
}](t *testing.T, w W, id any, stored driver.Value) {
	t.Helper()
	if v, err := w.Value(); err != nil || !reflect.DeepEqual(v, stored) {
		t.Errorf("%T stores %#v, %v; want %#v", w, v, err, stored)
	}
	var scanned, decoded W
	if err := P(&scanned).Scan(stored); err != nil || scanned != w {
		t.Errorf("%T scans as %v, %v", w, scanned, err)
	}
	for _, src := range []any{nil, int64(1), 1.0, "x", []byte("x")} {
		if idtest.WantError(t, P(&scanned).Scan(src), idmint.ErrSyntax); scanned != w {
			t.Errorf("a failed Scan(%#v) changed %T", src, w)
		}
	}
	doc := idtest.Must(json.Marshal(w))
	if string(doc) != string(idtest.Must(json.Marshal(id))) || json.Unmarshal(doc, &decoded) != nil || decoded != w {
		t.Errorf("%T is %s in JSON, and comes back as %v", w, doc, decoded)
	}
	if got, want := fmt.Sprintf("%v %[1]q %[1]x", any(w)), fmt.Sprintf("%v %[1]q %[1]x", id); got != want {
		t.Errorf("%T prints as %s, want %s", w, got, want)
	}
}

func check[T idtest.ID[T]](t *testing.T, id T, text string) {
	t.Helper()
	checkWrapper(t, column.Text[T]{ID: id}, id, text)
	checkWrapper(t, column.Binary[T]{ID: id}, id, idtest.Must(id.MarshalBinary()))
}

func TestWrappers(t *testing.T) {
	u := uuid.MustParse("018cc251-f400-7000-8000-000000000001")
	check(t, lustid.ID(1<<23), "0000000000800000")
	check(t, short.ID(1<<64-1), "LygHa16AHYF")
	check(t, snowflake.ID(62), "00000000010")
	check(t, u, "018cc251f40070008000000000000001")
	check(t, typed.From[usr](58), "usr_11111111121")
	check(t, typed.FromUUID[usr](u), "usr_01hk153x00e008000000000001")
}

func TestInvalid(t *testing.T) {
	for _, w := range []driver.Valuer{column.Text[lustid.ID]{ID: -1}, column.Binary[lustid.ID]{ID: -1}} {
		_, err := w.Value()
		idtest.WantError(t, err, idmint.ErrRange)
	}
	idtest.WantError(t, new(column.Text[*lustid.ID]).Scan("0000000000800000"), idmint.ErrOption, "nullable")
}

func Example() {
	key := column.Text[short.ID]{ID: 1000} // pass it to Exec, or its address to Scan
	fmt.Println(key.Value())
	fmt.Println(column.Binary[short.ID](key).Value())
	// Output:
	// 000000000G8 <nil>
	// [0 0 0 0 0 0 3 232] <nil>
}
