// The library is tested here against vectors.json. The file's values were not made with the
// library: the text comes from plain arithmetic, and the masks from OpenSSL's AES and key wrap.
package vectors_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/vectors"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/mask"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/snowflake"
	"github.com/idmint/idmint/uuid"
)

// load is called from each test, so that the go command sees the file and caches no stale result.
func load() vectors.File { return codec.Must(vectors.Load("vectors.json")) }

func TestWrite(t *testing.T) {
	file := load()
	for _, c := range file.Valid {
		if got, err := formOf(c).write(c.ID); got != c.Text || err != nil {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
	for _, c := range file.RefusedIDs {
		if got, err := formOf(c).write(c.ID); err == nil {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestRead(t *testing.T) {
	file := load()
	for _, c := range slices.Concat(file.Valid, file.AlsoRead) {
		if got, err := formOf(c).read(c.Text); got != c.ID || err != nil {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
	want := map[string]error{"syntax": idmint.ErrSyntax, "prefix": idmint.ErrSyntax, "range": idmint.ErrRange}
	for _, c := range file.RefusedText {
		if got, err := formOf(c).read(c.Text); err == nil || !errors.Is(err, want[c.Error]) {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}

func TestRefusedKeys(t *testing.T) {
	for _, c := range load().RefusedKeys {
		if _, err := mask.ParseKeys(c.Keys); !errors.Is(err, idmint.ErrOption) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestTime(t *testing.T) {
	layouts := map[string]snowflake.Layout{
		"twitter": snowflake.Twitter(), "discord": snowflake.Discord(), "instagram": snowflake.Instagram(),
		"sonyflake": snowflake.Sonyflake(), "js": snowflake.JavaScript(),
	}
	for _, c := range load().Valid {
		var got time.Time
		switch {
		case c.Time == "":
			continue
		case c.Form == "lustid":
			got = lustid.ID(signed(c.ID)).Timestamp()
		case c.Form == "short":
			got = short.ID(unsigned(c.ID)).Timestamp()
		case c.Form == "snowflake":
			got = layouts[c.Layout].Split(snowflake.ID(signed(c.ID))).Time
		case c.Form == "uuid":
			got, _ = uuid.MustParse(c.ID).Timestamp()
		}
		if !got.Equal(codec.Must(time.Parse(time.RFC3339, c.Time))) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestEveryFormHasCases(t *testing.T) {
	file := load()
	for name := range forms {
		for _, cases := range [][]vectors.Case{file.Valid, file.RefusedText} {
			if !slices.ContainsFunc(cases, func(c vectors.Case) bool { return c.Form == name.form }) {
				t.Errorf("the form %s lacks valid or refused cases", name.form)
			}
		}
	}
}
