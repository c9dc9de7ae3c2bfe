//go:build unix

package libraries

import (
	"bytes"
	"database/sql"
	"encoding"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/viper"
	"github.com/vmihailenco/msgpack/v5"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/idmint/idmint/integration/libraries/ids"
	"github.com/idmint/idmint/lustid"
)

type message[T key] struct {
	XMLName      xml.Name `xml:"message" json:"-" yaml:"-" msgpack:"-"`
	ID           T
	Parent, None *T
	List         []T
}

// roundTrip also checks that an id is written in the form that it gives itself, which for a
// masked id is masked.
func (s sample[T]) roundTrip(marshal func(any) ([]byte, error), unmarshal func([]byte, any) error, binary bool) {
	want, got := message[T]{ID: s.ids[0], Parent: &s.ids[1], List: s.ids}, message[T]{}
	b := get(marshal(want))
	ok(unmarshal(b, &got))
	got.XMLName = xml.Name{}
	same("the message", got, want)

	form := s.ids[2].MarshalText
	if binary {
		form = any(s.ids[2]).(encoding.BinaryMarshaler).MarshalBinary
	}
	same("it has the id's own form", bytes.Contains(b, get(form())), true)
}

func (s sample[T]) json(trial)    { s.roundTrip(json.Marshal, json.Unmarshal, false) }
func (s sample[T]) xml(trial)     { s.roundTrip(xml.Marshal, xml.Unmarshal, false) }
func (s sample[T]) msgpack(trial) { s.roundTrip(msgpack.Marshal, msgpack.Unmarshal, true) }
func (s sample[T]) cbor(trial)    { s.roundTrip(cbor.Marshal, cbor.Unmarshal, true) }

func (s sample[T]) gob(trial) { s.roundTrip(marshalGob, unmarshalGob, true) }

// dynamoDB uses attributevalue as an encoder, with no service.
func (s sample[T]) dynamoDB(trial) {
	want, got := message[T]{ID: s.ids[0], Parent: &s.ids[1], List: s.ids}, message[T]{}
	b := get(marshalItem(want))
	ok(unmarshalItem(b, &got))
	same("the item", got, want)
	if s.masked() {
		same("it has the masked text", bytes.Contains(b, []byte(s.ids[2].String())), true)
	}
}

func (s sample[T]) masked() bool { return strings.Contains(reflect.TypeFor[T]().Name(), "Masked") }

func (s sample[T]) yaml(trial) {
	s.roundTrip(yaml.Marshal, yaml.Unmarshal, false)
	for _, id := range s.ids {
		var got message[T]
		ok(yaml.Unmarshal([]byte("id: "+id.String()), &got))
		same("an id without quotes", got.ID, id)
	}
}

func (s sample[T]) jsonString(t trial) {
	if t.recipe { // which is to drop the option
		s.json(t)
		return
	}
	type tagged struct {
		ID T `json:",string"` //nolint:staticcheck // This shows what the option does to an id.
	}
	for _, id := range s.ids {
		var got tagged
		ok(json.Unmarshal(get(json.Marshal(tagged{id})), &got))
		same("the id", got.ID, id)
	}
}

func TestNullableInJSON(t *testing.T) {
	id := ids.LUSTIDs[1]
	mustWork(t, func() {
		same("a pointer", string(get(json.Marshal([]*lustid.ID{&id, nil}))), `["00e3f1a2b4c5d6e7",null]`)
		same("sql.Null", string(get(json.Marshal(sql.Null[lustid.ID]{V: id, Valid: true}))), `{"V":"00e3f1a2b4c5d6e7","Valid":true}`)
	})
}

func (s sample[T]) protobuf(t trial) {
	if !t.recipe {
		get(structpb.NewValue(s.ids[0]))
		return
	}
	for _, id := range s.ids {
		var received wrapperspb.StringValue
		ok(proto.Unmarshal(get(proto.Marshal(wrapperspb.String(id.String()))), &received))
		same("the id", get(parsed[T](received.GetValue())), id)
	}
}

// idsAsText reads ids from their text, and refuses one that YAML took for a number.
var idsAsText = viper.DecodeHook(mapstructure.ComposeDecodeHookFunc(
	func(from, to reflect.Type, v any) (any, error) {
		if _, isID := to.MethodByName("JSONSchemaAlias"); isID && from.Kind() != reflect.String {
			return nil, fmt.Errorf("put the id in quotes: it was read as the %v %v", from, v)
		}
		return v, nil
	},
	mapstructure.TextUnmarshallerHookFunc(),
	mapstructure.StringToTimeDurationHookFunc(), // viper's defaults, which a hook replaces
	mapstructure.StringToWeakSliceHookFunc(","),
))

func readConfig[T any](t trial, value string) (T, error) {
	v := viper.New()
	v.SetConfigType("yaml")
	ok(v.ReadConfig(strings.NewReader("admin: " + value)))
	var (
		config  struct{ Admin T }
		options []viper.DecoderConfigOption
	)
	if t.recipe {
		options = append(options, idsAsText)
	}
	err := v.Unmarshal(&config, options...)
	return config.Admin, err
}

func (s sample[T]) viper(t trial) {
	for _, id := range s.ids { // without quotes an id may be refused, but must not change
		if got, err := readConfig[T](t, id.String()); err == nil {
			same("an id without quotes", got, id)
		}
	}
	for _, id := range s.ids {
		same("an id in quotes", get(readConfig[T](t, fmt.Sprintf("%q", id))), id)
	}
}
