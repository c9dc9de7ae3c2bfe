package kinds

import (
	"encoding/hex"
	"strconv"
	"time"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/uuid"
)

// AnyUUID returns the kind that reads every UUID. A UUID keeps that kind only if it has
// no version of RFC 9562.
func AnyUUID() *Kind { return uuidKinds[0] }

const rfcVariant = 0b10

// uuidKinds holds the kind of each version, after that of any UUID.
var uuidKinds = func() (kinds [9]*Kind) {
	refine := func(v Value) *Kind {
		if u := v.UUID(); u[8]>>6 == rfcVariant && int(u[6]>>4) < len(kinds) {
			return kinds[u[6]>>4]
		}
		return kinds[0]
	}
	for version := range kinds {
		kinds[version] = &Kind{
			Name: "uuidv" + strconv.Itoa(version), Size: 16, Fields: uuidFields(version),
			HasShape: lengths(32, 36, 38, 45),
			parse: func(s string) (Value, error) {
				u, err := uuid.Parse(s)
				return UUIDValue(u), err
			},
			appendText: func(b []byte, v Value) []byte { return hex.AppendEncode(b, v.bytes[maxSize-16:]) },
			time:       uuidTime,
			refine:     refine,
		}
	}
	kinds[0].Name, kinds[0].GuessText, kinds[0].GuessInt, kinds[0].Evidence = "uuid", true, true, StrongEvidence
	kinds[4].Name, kinds[4].Library = catalog.GUID.String(), &Library{Kind: catalog.GUID}
	kinds[6].Grid = &format.Grid{Epoch: time.Date(1582, 10, 15, 0, 0, 0, 0, time.UTC), Tick: 100 * time.Nanosecond, TimeBits: 60}
	kinds[7].Grid, kinds[7].Library = &format.UUIDv7.Grid, &Library{Kind: catalog.UUIDv7, Format: format.UUIDv7}
	kinds[7].found(StrongEvidence, 2021)
	return kinds
}()

func uuidTime(v Value) (time.Time, bool) { return v.UUID().Timestamp() }

// uuidFields returns the fields of a version, under the names of RFC 9562.
func uuidFields(version int) []Field {
	versionField, variant := shown("version", 4).always(uint64(version)), quiet("var", 2).always(rfcVariant)
	three := func(a, b, c Field) []Field { return []Field{a, versionField, b, variant, c} }
	switch version {
	case 1, 6:
		return append(three(quiet(timeField, 48), quiet(timeField, 12), shown("clock_seq", 14)), shown("node", 48))
	case 2:
		return []Field{
			shown("local_id", 32), quiet(timeField, 16), versionField, quiet(timeField, 12), variant,
			shown("clock_seq", 6), shown("domain", 8), shown("node", 48),
		}
	case 7:
		return three(quiet(timeField, 48), shown("rand_a", 12), shown("rand_b", 62))
	case 3, 4, 5, 8:
		content := map[int]string{3: "md5", 4: "random", 5: "sha1", 8: "custom"}[version]
		return three(quiet(content, 48), quiet(content, 12), quiet(content, 62))
	}
	return []Field{quiet("no version of RFC 9562", 128)}
}
