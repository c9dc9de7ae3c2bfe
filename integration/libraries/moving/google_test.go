package moving

import (
	"database/sql"
	"strings"
	"testing"
	"time"

	google "github.com/google/uuid"

	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/uuid"
)

const dashed = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"

var forms = []string{dashed, strings.ToUpper(dashed), strings.ReplaceAll(dashed, "-", ""), "{" + dashed + "}", "urn:uuid:" + dashed}

func TestGoogle(t *testing.T) {
	theirs, ours := google.MustParse(dashed), uuid.MustParse(dashed)
	cases{
		"UUID": func(t *testing.T) {
			same(t, uuid.UUID(theirs), ours)
			same(t, ours.String(), theirs.String())
			same(t, toJSON(ours), toJSON(theirs))
			same(t, idtest.Must(ours.Value()), idtest.Must(theirs.Value()))
			same(t, idtest.Must(throughGob[uuid.UUID](theirs)), ours)
		},
		"New(), NewRandom()": func(t *testing.T) {
			same(t, google.UUID(uuid.New()).Version(), google.New().Version())
			same(t, google.UUID(uuid.New()).Variant(), idtest.Must(google.NewRandom()).Variant())
		},
		"NewString()": func(t *testing.T) {
			same(t, google.MustParse(uuid.New().String()).Version(), google.MustParse(google.NewString()).Version())
		},
		"NewV7()": func(t *testing.T) {
			old := idtest.Must(google.NewV7())
			time.Sleep(2 * time.Millisecond)
			same(t, uuid.NewV7().Compare(uuid.UUID(old)), 1)
			same(t, google.UUID(uuid.NewV7()).Version(), old.Version())
		},
		"NewSHA1(space, data)": func(t *testing.T) {
			for _, name := range []string{"", "é", strings.Repeat("\x00\xff", 100)} {
				same(t, uuid.NewV5(ours, name), uuid.UUID(google.NewSHA1(theirs, []byte(name))))
			}
		},
		"NameSpaceDNS, NameSpaceURL, NameSpaceOID, NameSpaceX500": func(t *testing.T) {
			same(t, [][16]byte{uuid.NamespaceDNS(), uuid.NamespaceURL(), uuid.NamespaceOID(), uuid.NamespaceX500()},
				[][16]byte{google.NameSpaceDNS, google.NameSpaceURL, google.NameSpaceOID, google.NameSpaceX500})
		},
		"NewUUID(), NewV6(), NewMD5(space, data)": func(t *testing.T) {
			for _, u := range []google.UUID{idtest.Must(google.NewUUID()), idtest.Must(google.NewV6()), google.NewMD5(theirs, nil)} {
				same(t, uuid.MustParse(u.String()).Version(), int(u.Version()))
			}
		},
		"Nil, Max": func(t *testing.T) { same(t, [][16]byte{uuid.Nil(), uuid.Max()}, [][16]byte{google.Nil, google.Max}) },
		"Parse(s), MustParse(s), Validate(s)": func(t *testing.T) {
			for _, s := range forms {
				same(t, uuid.MustParse(s), uuid.UUID(google.MustParse(s)))
				same(t, google.Validate(s), nil)
			}
			same(t, [2]bool{fails(google.Parse("x" + dashed + "y")), fails(uuid.Parse("x" + dashed + "y"))}, [2]bool{false, true})
		},
		"FromBytes(b)": func(t *testing.T) {
			same(t, idtest.Must(uuid.FromBytes(ours[:])), uuid.UUID(idtest.Must(google.FromBytes(ours[:]))))
			same(t, fails(uuid.FromBytes(ours[1:])), fails(google.FromBytes(ours[1:])))
		},
		"u.Time()": func(t *testing.T) {
			for _, u := range []google.UUID{theirs, idtest.Must(google.NewUUID())} {
				at, _ := uuid.UUID(u).Timestamp()
				same(t, at, time.Unix(u.Time().UnixTime()).UTC())
			}
			_, ok := uuid.New().Timestamp()
			same(t, ok, false)
		},
		"u.URN()": func(t *testing.T) { same(t, "urn:uuid:"+ours.String(), theirs.URN()) },
		"u.Scan(src)": func(t *testing.T) {
			for _, src := range []any{dashed, []byte(dashed), ours[:], nil, "", []byte{}} {
				var (
					g google.UUID
					u uuid.UUID
				)
				same(t, g.Scan(src), nil)
				same(t, u.Scan(src) != nil, g == google.Nil)
				same(t, u, uuid.UUID(g))
			}
		},
		"NullUUID": func(t *testing.T) {
			same(t, toJSON([]*uuid.UUID{&ours, nil}), toJSON([]google.NullUUID{{UUID: theirs, Valid: true}, {}}))
			same(t, toJSON(sql.Null[uuid.UUID]{})[0], '{')
		},
	}.run(t)
}
