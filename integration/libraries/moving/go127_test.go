//go:build go1.27

package moving

import (
	"testing"
	"time"
	std "uuid"

	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/uuid"
)

func TestGo127(t *testing.T) {
	theirs, ours := std.MustParse(dashed), uuid.MustParse(dashed)
	cases{
		"UUID": func(t *testing.T) {
			same(t, uuid.UUID(theirs), ours)
			same(t, toJSON(ours), toJSON(theirs))
			same(t, fails(throughGob[uuid.UUID](theirs)), true)
		},
		"New(), NewV4()": func(t *testing.T) {
			same(t, []int{uuid.New().Version(), uuid.NewV4().Version()}, []int{uuid.UUID(std.New()).Version(), uuid.UUID(std.NewV4()).Version()})
		},
		"NewV7()": func(t *testing.T) {
			old := std.NewV7()
			time.Sleep(2 * time.Millisecond)
			same(t, std.UUID(uuid.NewV7()).Compare(old), 1)
			same(t, uuid.UUID(old).Version(), 7)
		},
		"Nil(), Max()": func(t *testing.T) { same(t, [][16]byte{uuid.Nil(), uuid.Max()}, [][16]byte{std.Nil(), std.Max()}) },
		"Parse(s), MustParse(s)": func(t *testing.T) {
			for _, s := range forms {
				same(t, uuid.MustParse(s), uuid.UUID(std.MustParse(s)))
				same(t, fails(uuid.Parse(s[1:])), fails(std.Parse(s[1:])))
			}
		},
		"String, AppendText, MarshalText, UnmarshalText, Compare": func(t *testing.T) {
			same(t, ours.String(), theirs.String())
			same(t, idtest.Must(ours.AppendText([]byte("x"))), idtest.Must(theirs.AppendText([]byte("x"))))
			same(t, idtest.Must(fromJSON[uuid.UUID](toJSON(theirs))), ours)
			same(t, ours.Compare(uuid.Max()), theirs.Compare(std.Max()))
		},
	}.run(t)
}
