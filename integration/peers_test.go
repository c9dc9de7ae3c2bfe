//go:build unix

package integration

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	bwmarrin "github.com/bwmarrin/snowflake"
	gofrs "github.com/gofrs/uuid/v5"
	google "github.com/google/uuid"
	"github.com/oklog/ulid/v2"
	"github.com/rs/xid"
	"github.com/segmentio/ksuid"
	"github.com/sony/sonyflake"
	"go.jetify.com/typeid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/idmint/idmint/typed"
	"github.com/idmint/idmint/uuid"
)

func TestTypeID(t *testing.T) {
	for i := range 5000 {
		var u uuid.UUID
		if _, _ = rand.Read(u[:]); i%2 == 0 {
			u = uuid.NewV7()
		}
		theirs := must(typeid.FromUUIDWithPrefix("usr", u.String()))(t)
		if ours := typed.FromUUID[usr](u); ours.String() != theirs.String() || typed.MustParseUUID[usr](theirs.String()) != ours {
			t.Fatalf("%v is %v, and to the peer %v", u, ours, theirs)
		}
		if google.UUID(u).String() != u.String() || uuid.UUID(google.MustParse(u.Hex())) != u {
			t.Fatalf("google/uuid disagrees about %v", u)
		}
	}
	for _, sample := range []string{"a_b_01hk153x00e008000000000001", "71hk153x00e008000000000001"} {
		for i := range len(sample) {
			for c := range 256 {
				s := sample[:i] + string([]byte{byte(c)}) + sample[i+1:]
				prefix, u, err := typed.SplitUUID(s)
				theirs, theirErr := typeid.FromString(s)
				if (err == nil) != (theirErr == nil) || err == nil && (prefix != theirs.Prefix() || u.String() != theirs.UUID()) {
					t.Fatalf("%q is %q, %v, %v; to the peer %v, %v", s, prefix, u, err, theirs, theirErr)
				}
			}
		}
	}
}

// properties are some of what "idmint inspect --json" says of a reading.
type properties map[string]string

func at(t time.Time) string       { return t.UTC().Format(time.RFC3339Nano) }
func integer(b []byte) string     { return new(big.Int).SetBytes(b).String() }
func hexadecimal(b []byte) string { return "0x" + hex.EncodeToString(b) }

// peers make an id each, and say what it holds.
func peers(t *testing.T) map[string]func() (string, properties) {
	node := must(bwmarrin.NewNode(613))(t)
	sony := sonyflake.NewSonyflake(sonyflake.Settings{MachineID: func() (uint16, error) { return 40000, nil }})
	googleUUID := func(u google.UUID, timed bool) (string, properties) {
		p := properties{"int": integer(u[:]), "version": fmt.Sprint(int(u.Version()))}
		if timed {
			p["time"] = at(time.Unix(u.Time().UnixTime()))
		}
		return u.URN(), p
	}
	generator := gofrs.NewGenWithHWAF(func() (net.HardwareAddr, error) { return net.HardwareAddr{2, 0, 0, 0, 0, 1}, nil })
	google.SetNodeID([]byte{2, 0, 0, 0, 0, 1})
	return map[string]func() (string, properties){
		"uuidv1": func() (string, properties) {
			u := must(google.NewUUID())(t)
			text, p := googleUUID(u, true)
			p["clock_seq"], p["node"] = fmt.Sprint(u.ClockSequence()), hexadecimal(u.NodeID())
			return text, p
		},
		"uuidv2": func() (string, properties) {
			u := must(google.NewDCESecurity(google.Group, 1234))(t)
			return u.String(), properties{"local_id": "1234", "domain": "1"}
		},
		"uuidv3": func() (string, properties) { return googleUUID(google.NewMD5(google.New(), nil), false) },
		"guid":   func() (string, properties) { return googleUUID(google.New(), false) },
		"uuidv5": func() (string, properties) { return googleUUID(google.NewSHA1(google.New(), nil), false) },
		"uuidv6": func() (string, properties) {
			u := must(generator.NewV6())(t)
			return u.String(), properties{"time": at(must(must(gofrs.TimestampFromV6(u))(t).Time())(t))}
		},
		"uuidv7": func() (string, properties) { return googleUUID(must(google.NewV7())(t), true) },
		"typeid": func() (string, properties) {
			id := must(typeid.WithPrefix("api_key"))(t)
			return id.String(), properties{"prefix": "api_key", "uuid": id.UUID(), "text": id.String()}
		},
		"ulid": func() (string, properties) {
			id := ulid.Make()
			return strings.ToLower(id.String()), properties{"time": at(id.Timestamp()), "random": hexadecimal(id.Entropy()), "text": id.String()}
		},
		"ksuid": func() (string, properties) {
			id := ksuid.New()
			return id.String(), properties{"time": at(id.Time()), "payload": hexadecimal(id.Payload()), "text": id.String()}
		},
		"xid": func() (string, properties) {
			id := xid.New()
			return id.String(), properties{
				"time": at(id.Time()), "machine": integer(id.Machine()), "pid": fmt.Sprint(id.Pid()), "counter": fmt.Sprint(id.Counter()), "text": id.String(),
			}
		},
		"objectid": func() (string, properties) {
			id := bson.NewObjectID()
			return id.Hex(), properties{"time": at(id.Timestamp()), "int": integer(id[:])}
		},
		"twitter": func() (string, properties) {
			id := node.Generate()
			return id.String(), properties{"time": at(time.UnixMilli(id.Time())), "worker": "613", "sequence": fmt.Sprint(id.Step())} //nolint:staticcheck // The peer has no other way.
		},
		"sonyflake": func() (string, properties) {
			id := must(sony.NextID())(t)
			made := time.Date(2014, 9, 1, 0, 0, 0, 0, time.UTC).Add(sonyflake.ElapsedTime(id))
			return fmt.Sprint(id), properties{"time": at(made), "worker": "40000", "sequence": fmt.Sprint(sonyflake.SequenceNumber(id))}
		},
	}
}

func TestInspectAgreesWithPeers(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "idmint")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-C", "..", "-o", binary, "./cmd/idmint").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for kind, mint := range peers(t) {
		t.Run(kind, func(t *testing.T) {
			var input strings.Builder
			want := make([]properties, 500)
			for i := range want {
				var text string
				text, want[i] = mint()
				input.WriteString(text + "\n")
			}
			cmd := exec.CommandContext(t.Context(), binary, "inspect", "--json")
			if kind == "twitter" || kind == "sonyflake" {
				cmd.Args = append(cmd.Args, "--as", kind)
			}
			cmd.Stdin = strings.NewReader(input.String())
			decoder := json.NewDecoder(bytes.NewReader(must(cmd.Output())(t)))
			for _, p := range want {
				var line struct{ Readings []map[string]json.RawMessage }
				check(t, decoder.Decode(&line))
				p["kind"] = kind
				if !slices.ContainsFunc(line.Readings, p.within) {
					t.Fatalf("the peer says %v, and idmint %s", p, line.Readings)
				}
			}
		})
	}
}

func (p properties) within(reading map[string]json.RawMessage) bool {
	for name, value := range p {
		if strings.Trim(string(reading[name]), `"`) != value {
			return false
		}
	}
	return true
}
