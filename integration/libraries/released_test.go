//go:build unix

package libraries

import (
	"bytes"
	"database/sql"
	"encoding"
	"encoding/gob"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/fxamacker/cbor/v2"
	"github.com/vmihailenco/msgpack/v5"
	bson1 "go.mongodb.org/mongo-driver/bson"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/idmint/idmint/column"
	"github.com/idmint/idmint/integration/libraries/ids"
	"github.com/idmint/idmint/integration/libraries/upgrade"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/typed"
)

// released holds what commit a6d46a8 stored, by the id's name and the store. An id is the fourth
// sample of its type, unless its name says otherwise. SQL and Redis got it by itself, and the
// others got a struct with the field V. The file never changes.
var released = func() map[[2]string][]byte {
	stored := map[[2]string][]byte{}
	for line := range strings.Lines(string(idtest.Must(os.ReadFile("testdata/a6d46a8.tsv")))) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		b := []byte(cells[2])
		if store := cells[1]; store != "SQL" && store != "DynamoDB" && store != "JSON" {
			b = idtest.Must(hex.DecodeString(cells[2]))
		}
		stored[[2]string(cells)] = b
	}
	return stored
}()

type encoder struct {
	marshal   func(any) ([]byte, error)
	unmarshal func([]byte, any) error
}

var encoders = map[string]encoder{
	"MongoDB 1": {bson1.Marshal, bson1.Unmarshal},
	"MongoDB 2": {bson.Marshal, bson.Unmarshal},
	"DynamoDB":  {marshalItem, unmarshalItem},
	"CBOR":      {cbor.Marshal, cbor.Unmarshal},
	"msgpack":   {msgpack.Marshal, msgpack.Unmarshal},
	"JSON":      {json.Marshal, json.Unmarshal},
	"gob":       {marshalGob, unmarshalGob},
}

// marshalItem returns an item as DynamoDB's API carries it.
func marshalItem(v any) ([]byte, error) {
	item, err := attributevalue.MarshalMap(v)
	if err != nil {
		return nil, err
	}
	return attributevalue.MarshalMapJSON(item)
}

func unmarshalItem(b []byte, v any) error {
	item, err := attributevalue.UnmarshalMapJSON(b)
	return errors.Join(err, attributevalue.UnmarshalMap(item, v))
}

func marshalGob(v any) ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(v)
	return b.Bytes(), err
}

func unmarshalGob(b []byte, v any) error { return gob.NewDecoder(bytes.NewReader(b)).Decode(v) }

// needsUpgrade reports whether a store holds a list that package upgrade must convert.
func needsUpgrade(name, store string) bool {
	return strings.Contains(name, "Masked") && store == "MongoDB 1" ||
		(strings.Contains(name, "Masked") || strings.Contains(name, "typed.UUID")) && store == "DynamoDB"
}

// wantAsReleased checks that what was stored for id opens, and that id is stored the same way.
func wantAsReleased[T key](name string, id T) {
	var scanned, fromRedis T
	value := get(id.Value())
	same("SQL", fmt.Sprintf("%#v", value), string(released[[2]string{name, "SQL"}]))
	ok(any(&scanned).(sql.Scanner).Scan(value))
	inRedis := released[[2]string{name, "Redis"}]
	same("Redis", get(any(id).(encoding.BinaryMarshaler).MarshalBinary()), inRedis)
	ok(any(&fromRedis).(interface{ ScanRedis(string) error }).ScanRedis(string(inRedis)))
	same("what SQL and Redis give", []T{scanned, fromRedis}, []T{id, id})

	for store, e := range encoders {
		var got field[T]
		stored := released[[2]string{name, store}]
		err := e.unmarshal(stored, &got)
		if needsUpgrade(name, store) {
			same(store+" refuses the list", err != nil, true)
			continue
		}
		ok(err)
		if store == "gob" && name == "Masked key 0" {
			continue // gob leaves out a zero field, so nothing was stored
		}
		same(store, got.V, id)
		if store != "gob" { // whose numbers for types depend on what else the program has encoded
			same("what "+store+" is given", get(e.marshal(field[T]{id})), stored)
		}
	}
}

func TestReleasedDataOpens(t *testing.T) {
	for _, s := range subjects {
		t.Run(s.name, func(t *testing.T) { mustWork(t, s.asReleased) })
	}
	mustWork(t, func() {
		wantAsReleased("Masked key 0", typed.FromMasked[ids.User](0))
		wantAsReleased("zero typed.UUID", ids.UserUUID{})
	})
}

func wantUpgraded[Old any, T comparable](name, store string, convert func(Old) T, want T) {
	var (
		e   = encoders[store]
		old field[Old]
		got field[T]
	)
	ok(e.unmarshal(released[[2]string{name, store}], &old))
	rewritten := get(e.marshal(field[T]{convert(old.V)}))
	ok(e.unmarshal(rewritten, &got))
	same(name+" in "+store, got.V, want)
	same("a second run refuses "+name+" in "+store, e.unmarshal(rewritten, &old) != nil, true)
}

func TestUpgradingLists(t *testing.T) {
	mustWork(t, func() {
		for _, store := range []string{"MongoDB 1", "DynamoDB"} {
			wantUpgraded("Masked", store, upgrade.Masked[ids.User], ids.MaskedUserIDs[3])
			wantUpgraded("Masked key 0", store, upgrade.Masked[ids.User], typed.FromMasked[ids.User](0))
			wantUpgraded("MaskedUUID", store, upgrade.MaskedUUID[ids.User], ids.MaskedUserUUIDs[3])
			wantUpgraded("Text of Masked", store, func(old struct{ ID [1]uint64 }) column.Text[ids.MaskedUserID] {
				return column.Text[ids.MaskedUserID]{ID: upgrade.Masked[ids.User](old.ID)}
			}, column.Text[ids.MaskedUserID]{ID: ids.MaskedUserIDs[3]})
		}
		wantUpgraded("Masked above 2^63", "DynamoDB", upgrade.Masked[ids.User], ids.MaskedUserIDs[2])
		wantUpgraded("typed.UUID", "DynamoDB", upgrade.UUID[ids.User], ids.UserUUIDs[3])
	})
}
