package recognise

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/internal/idtest"
)

func newFinder(names ...string) *Finder {
	table := kinds.Default()
	named := slices.DeleteFunc(slices.Clone(table), func(k *kinds.Kind) bool { return !slices.Contains(names, k.Name) })
	return NewFinder(table, named, func() time.Time { return time.Date(2026, 12, 25, 0, 0, 0, 0, time.UTC) })
}

func matches(f *Finder, line string) []Match {
	f.search(line, 0, len(line))
	return f.matches
}

// found returns each id in the line with its kinds, as in "0d6salhsREG=short=snowflake".
func found(f *Finder, line string) string {
	var ids []string
	for _, m := range matches(f, line) {
		id := line[m.Start:m.End]
		for _, r := range m.Readings {
			id += "=" + r.Kind.Name
		}
		ids = append(ids, id)
	}
	return strings.Join(ids, " ")
}

var (
	strongForms = map[string]string{
		"017F22E2-79B0-7CC3-98C4-DC0C0C07398F": "uuidv7", "2f9108f7-52d1-4320-9bac-f847db4148a8": "guid",
		"00000000-0000-0000-0000-000000000000": "uuid", "017f22e279b07cc398c4dc0c0c07398f": "uuidv7",
		"usr_19dr2zkyvYi": "typed", "api_key_01fwhe4ydgfk1shh6w1g60eecf": "typeid", "usr_4hj44femph8cg9qb7r8zdm2j58": "typeid",
		"01HFCSSMAR64PV36YTY55JDXK7": "ulid", "01hfcssmar64pv36yty55jdxk7": "ulid", "0ujtsYcgvSTl8PAuAdqWYSMnLOv": "ksuid",
		"9m4e2mr0ui3e8a215n4g": "xid", "507f1f77bcf86cd799439011": "objectid",
	}
	weakForms = map[string]string{"00e3f1a2b4c5d6e7": "lustid", "0d6salhsREG": "short=snowflake"}

	hinted = []string{
		"§", ` "§",`, `{"id":"§"}`, `{"userId": "§"}`, `{\"user_id\":\"§\"}`, "a=1 order_id=§ b=2", "X-Request-ID: §", "the id § is gone.",
		"GET /v1/orderItems/§/lines", "https://shop.example/a?id=§&b=1", "to=https%3A%2F%2Fshop.example%2Forders%2F§%3Fa", `"\/orders\/§"`,
		"\x1b[36mid\x1b[0m=\x1b[1;32m§\x1b[0m", `ObjectId("§")`, `{"ids":["§"]}`, "order.id = '§';",
	}
	unhinted = []string{"Deleted §, at last.", `{"order":"§"}`, `a\n§\tb`, `\u0022§\u0022 a`, "1,§,tea", " 1 | § | tea", "(§) a", "注文§を", "invalid §"}
)

func TestEveryFormInEveryPlace(t *testing.T) {
	f := newFinder()
	check := func(places []string, id, want string) {
		for _, place := range places {
			if line := strings.ReplaceAll(place, "§", id); found(f, line) != want {
				t.Errorf("in %q it found %q, want %q", line, found(f, line), want)
			}
		}
	}
	for id, kind := range strongForms {
		check(slices.Concat(hinted, unhinted), id, id+"="+kind)
	}
	for id, kind := range weakForms {
		check(hinted, id, id+"="+kind)
		check(unhinted, id, "")
	}
}

func TestLines(t *testing.T) {
	for _, c := range []struct{ as, line, want string }{
		{"", `"ids":["00e3f1a2b4c5d6e7", "00e3f1a2b4c5d6e8"],"x":"00e3f1a2b4c5d6e9"`, "00e3f1a2b4c5d6e7=lustid 00e3f1a2b4c5d6e8=lustid"},
		{"", "LIKE '%2f9108f7-52d1-4320-9bac-f847db4148a8%'", "2f9108f7-52d1-4320-9bac-f847db4148a8=guid"},
		{"", "job_2f9108f7-52d1-4320-9bac-f847db4148a8_1.log", "2f9108f7-52d1-4320-9bac-f847db4148a8=guid"},
		{"", "2f9108f7-52d1-4320-9bac-f847db4148a8a", ""},
		{"", "id=919108f752d143209bacf847db4148a8 md5 919108f752d143209bacf847db4148a8", "919108f752d143209bacf847db4148a8=guid"},
		{"", "msg_01hfcssmar24pv36yty55jdxk7", "01hfcssmar24pv36yty55jdxk7=ulid"}, // its bits would make a UUID of version 1
		{"", "/a/0ujtsYcgvSTl8PAuAdqWYSMnLOv/0ujtsYcgvSTl8PAuAdqWYSMnLOw", "0ujtsYcgvSTl8PAuAdqWYSMnLOv=ksuid 0ujtsYcgvSTl8PAuAdqWYSMnLOw=ksuid"},
		{"", "Qm9x3Fz7Lk2+0ujtsYcgvSTl8PAuAdqWYSMnLOv/a8Kd0Zq", ""},
		{"", "sig 0ujtsYcgvSTl8PAuAdqWYSMnLOv=", ""},
		{"", `span_id=00e3f1a2b4c5d6e7 X-B3-SpanId: 00e3f1a2b4c5d6e7 /commit/00e3f1a2b4c5d6e7 "span.id":"00e3f1a2b4c5d6e7"`, ""},
		{"", "id=10e3f1a2b4c5d6e7 id=02079460958 id=1774707781 id=1774707781234567890 id=Application id=0x1ec200080", ""},
		{"", "x = 1.6235862515167575384252e4", ""},
		{"", "trace_id=00e3f1a2b4c5d6e7 /traces/00e3f1a2b4c5d6e7", ""},
		{"lustid", `trace_id=00e3f1a2b4c5d6e7 "X-Trace-Id":"00e3f1a2b4c5d6e8"`, "00e3f1a2b4c5d6e7=lustid 00e3f1a2b4c5d6e8=lustid"},

		{"", "(https://mobile.twitter.com/a/status/1541815603606036480)", "1541815603606036480=twitter"},
		{"", `https:\/\/X.com\/a\/status\/1541815603606036480`, "1541815603606036480=twitter"},
		{"", "discord.com/channels/175928847299117063/175928847299117064", "175928847299117063=discord 175928847299117064=discord"},
		{"", "https://netflix.com/a/1541815603606036480 https://a.example/x.com/1541815603606036480 x.com 1541815603606036480", ""},

		{"lustid", "order 00e3f1a2b4c5d6e7 is 64160500833179367, span=00e3f1a2b4c5d6e7", "00e3f1a2b4c5d6e7=lustid 64160500833179367=lustid"},
		{"lustid", "1774707781234567 ts=64160500833179367 0.64160500833179367 +442079460958123 01HFCSSMAR64PV36YTY55JDXK7", ""},
		{"twitter discord", "tweet 175928847299117063", "175928847299117063=twitter=discord"},
		{"tsid", "a 0EP7TRC000001 configuration", "0EP7TRC000001=tsid"},
		{"uuid uuidv7", "a 017f22e279b07cc398c4dc0c0c07398f", "017f22e279b07cc398c4dc0c0c07398f=uuidv7"},
		{"guid", "017f22e2-79b0-7cc3-98c4-dc0c0c07398f 919108f752d143209bacf847db4148a8", "919108f752d143209bacf847db4148a8=guid"},
	} {
		if got := found(newFinder(strings.Fields(c.as)...), c.line); got != c.want {
			t.Errorf("as %q, in %q it found %q, want %q", c.as, c.line, got, c.want)
		}
	}
}

// Each shift puts the cut between two pieces at another place in the repeated text.
func TestLongLines(t *testing.T) {
	const lustid, uuid = "00e3f1a2b4c5d6e7", "2f9108f7-52d1-4320-9bac-f847db4148a8"
	for _, c := range []struct{ start, repeated, id string }{
		{`"ids":[`, `"§",`, lustid},
		{"", `"é":"00e3f1a2b4c5d6e8","id":"§",`, lustid},
		{"", `\u0022§`, uuid},
	} {
		for shift := range len(c.repeated) + len(c.id) {
			before := strings.Repeat("é", (MaxPiece-2*overlap)/2-50) + strings.Repeat(" ", shift+1)
			line := before + c.start + strings.Repeat(strings.ReplaceAll(c.repeated, "§", c.id), 100)
			var copied strings.Builder
			n := 0
			err := newFinder().Scan(strings.NewReader(line), func(p *Piece) error {
				for _, m := range p.Matches {
					if p.Text[m.Start:m.End] == c.id {
						n++
					}
				}
				copied.WriteString(p.Text)
				return nil
			})
			if n != 100 || copied.String() != line || err != nil {
				t.Fatalf("%s, shifted by %d: %d ids, %v", c.repeated, shift, n, err)
			}
		}
	}
}

// falseFinds checks that text without ids gives under one find in 10,000 lines.
type falseFinds struct {
	*Finder
	lines int
	finds []string
}

func (f *falseFinds) add(text string) {
	for line := range strings.Lines(text) {
		f.lines++
		for _, m := range matches(f.Finder, line) {
			f.finds = append(f.finds, line[m.Start:m.End])
		}
	}
}

func (f *falseFinds) check(t *testing.T) {
	if t.Logf("%d finds in %d lines", len(f.finds), f.lines); len(f.finds)*10_000 >= f.lines {
		t.Errorf("too many finds, such as %q", f.finds[:min(len(f.finds), 20)])
	}
}

func TestFalseFindsInGoSource(t *testing.T) {
	root := filepath.Join(strings.TrimSpace(string(idtest.Must(exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()))), "src")
	if testing.Short() {
		root = filepath.Join(root, "crypto") // which is full of hex and Base64
	}
	f := falseFinds{Finder: newFinder()}
	if err := filepath.WalkDir(root+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); ext == ".go" || ext == ".s" {
			text, _ := os.ReadFile(path) // a folder may have such a name
			f.add(string(text))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	f.check(t)
}

func TestFalseFindsInTraces(t *testing.T) {
	f, r := falseFinds{Finder: newFinder()}, rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		n := r.Uint64
		f.add(fmt.Sprintf(`ts=%d trace_id=%016x%016x span_id=%016x traceparent=00-%016x%016x-%016x-01 commit %016x%016x%08x (%012x) phone=+44%010d`,
			1774707781e9+n()%1e15, n(), n(), n(), n(), n(), n(), n(), n(), uint32(n()), n()>>16, n()%1e10))
	}
	f.check(t)
}

func FuzzFind(f *testing.F) {
	for id := range strongForms {
		f.Add(`\u001b[1mids=%2F` + id + "," + id)
	}
	finders := []*Finder{newFinder(), newFinder("lustid", "twitter", "typeid", "guid")}
	f.Fuzz(func(t *testing.T, line string) {
		for _, finder := range finders {
			end := 0
			for _, m := range matches(finder, line) {
				r := m.Readings[0]
				if id, err := r.Kind.Parse(r.From, line[m.Start:m.End]); m.Start < end || id != r.ID || err != nil {
					t.Fatalf("in %q, %v overlaps or is no such id: %v", line, m, err)
				}
				end = m.End
			}
		}
	})
}
