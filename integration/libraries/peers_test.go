//go:build unix

package libraries

import (
	google "github.com/google/uuid"
	"github.com/jinzhu/copier"
	"github.com/oapi-codegen/runtime"

	"github.com/idmint/idmint/integration/libraries/ids"
	"github.com/idmint/idmint/uuid"
)

// nullUUID is google/uuid's wrapper, which is a struct as ours are.
type nullUUID struct{ google.NullUUID }

func (n nullUUID) String() string { return n.UUID.String() }

var (
	googleUUIDs = ids.Map(ids.UUIDs, func(u uuid.UUID) google.UUID { return google.UUID(u) })
	nullUUIDs   = ids.Map(googleUUIDs, func(u google.UUID) nullUUID { return nullUUID{google.NullUUID{UUID: u, Valid: true}} })

	withGoogle  = sample[google.UUID]{googleUUIDs[:], "uuid"}
	withWrapper = sample[nullUUID]{nullUUIDs[:], "uuid"}
)

// peers shows, for each library with a trap, that an int64 or google/uuid falls into it too.
var peers = map[string]func(trial){
	"bun":                withGoogle.bun,
	"xorm":               withGoogle.xorm,
	"kin-openapi":        withGoogle.kinOpenAPI,
	"go-playground/form": withGoogle.form,
	"gorilla/schema":     withWrapper.gorillaSchema,
	"Fiber 2":            withWrapper.fiber,
	"viper": func(t trial) {
		same("digits with leading zeros", get(readConfig[int64](t, "0064160500833179367")), 64160500833179367)
	},
	"oapi-codegen": func(trial) { // writes a list of any type of integer as decimals
		list := get(runtime.StyleParamWithLocation("form", true, "list", runtime.ParamLocationQuery, []int64{int64(ids.LUSTIDs[0])}))
		same("a client's list", list, "list="+ids.LUSTIDs[0].String())
	},
	"copier": func(trial) {
		var reply field[string]
		ok(copier.Copy(&reply, field[int64]{64160500833179367}))
		same("the reply", reply.V, "64160500833179367")
	},
}
