package typed_test

import (
	"encoding/json"
	"fmt"

	"github.com/idmint/idmint/typed"
)

type userPrefix struct{}

func (userPrefix) Prefix() string { return "usr" }

type UserID = typed.ID[userPrefix]

func Example() {
	var request struct{ User UserID }
	fmt.Println(json.Unmarshal([]byte(`{"User": "usr_11111111121"}`), &request), request.User.Int64())
	fmt.Println(json.Unmarshal([]byte(`{"User": "ord_11111111121"}`), &request))
	// Output:
	// <nil> 58
	// typed: invalid syntax in "ord_11111111121": the prefix is "ord", want "usr"
}

// A router learns the entity from the text.
func ExampleSplitUUID() {
	fmt.Println(typed.SplitUUID("api_key_01hk153x00e008000000000001"))
	// Output: api_key 018cc251-f400-7000-8000-000000000001 <nil>
}
