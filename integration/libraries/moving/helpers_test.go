package moving

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/idmint/idmint/internal/idtest"
)

// cases holds a test for each of another library's names, which compares ours with it.
type cases map[string]func(*testing.T)

func (c cases) run(t *testing.T) {
	for theirs, test := range c {
		t.Run(theirs, test)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func fails[T any](_ T, err error) bool { return err != nil }

func toJSON[T any](v T) string { return string(idtest.Must(json.Marshal(v))) }

func fromJSON[T any](document string) (v T, err error) {
	err = json.Unmarshal([]byte(document), &v)
	return v, err
}

// throughGob encodes v, and decodes it as another type.
func throughGob[To, From any](v From) (to To, err error) {
	var b bytes.Buffer
	if err = gob.NewEncoder(&b).Encode(v); err == nil {
		err = gob.NewDecoder(&b).Decode(&to)
	}
	return to, err
}
