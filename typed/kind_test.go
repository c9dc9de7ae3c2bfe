package typed_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/snowflake"
	"github.com/idmint/idmint/typed"
)

type (
	serial struct {
		user
		typed.Integers
	}
	tweet     struct{ user }
	byPointer struct{ user }
	badLayout struct{ user }
)

func (tweet) Layout() snowflake.Layout      { return snowflake.Twitter() }
func (*byPointer) Layout() snowflake.Layout { return snowflake.Twitter() }
func (badLayout) Layout() snowflake.Layout  { return snowflake.Layout{TimeBits: 64} }

// constant is a generator that always gives the same results.
type constant[K any] struct {
	key K
	err error
}

func (c constant[K]) Next() (K, error) { return c.key, c.err }

// wantTime scans a key into both 64-bit types.
func wantTime[P typed.MaskedPrefix](t *testing.T, key int64, want time.Time) {
	t.Helper()
	var (
		id typed.ID[P]
		m  typed.Masked[P]
	)
	if err := errors.Join(id.Scan(key), m.Scan(key)); err != nil || id.Int64() != key || m.Int64() != key {
		t.Fatalf("%d is read as %d and %d, %v", key, id, m.Int64(), err)
	}
	if !id.Timestamp().Equal(want) || !m.Timestamp().Equal(want) {
		t.Errorf("the %T %d has the times %v and %v, want %v", *new(P), key, id.Timestamp(), m.Timestamp(), want)
	}
}

func TestTheTimeIsRightOrAbsent(t *testing.T) {
	march2019, none := time.Date(2019, 3, 1, 12, 0, 0, 0, time.UTC), time.Time{}
	old := (march2019.UnixMilli()-1288834974657)<<22 | 5<<12
	wantTime[tweet](t, old, march2019)
	wantTime[byPointer](t, old, march2019)
	wantTime[serial](t, old, none)
	wantTime[badLayout](t, old, none)
	wantTime[user](t, int64(plainID), time.Date(2026, 12, 21, 2, 21, 50, 884e6, time.UTC))
	wantTime[user](t, int64(lustid.FirstDated()), time.Date(2026, 1, 1, 1, 9, 54, 304e6, time.UTC))
	for _, small := range []int64{0, 1, 50_000, 1 << 31, 1<<43 - 1} {
		wantTime[user](t, small, none)
		wantTime[tweet](t, small, none)
		wantTime[serial](t, small, none)
	}
	if a, b := typed.From[tweet](old).LUSTID(), typed.FromMasked[serial](old).LUSTID(); a != -1 || b != -1 {
		t.Errorf("keys of other kinds pass for the LUSTIDs %v and %v", a, b)
	}
}

// wantFit checks From, FromMasked, Next and NextMasked with a key of type K.
func wantFit[P typed.MaskedPrefix, K typed.Key](t *testing.T, fits bool) {
	t.Helper()
	id, errID := typed.Next[P](constant[K]{key: 7})
	m, errMasked := typed.NextMasked[P](constant[K]{key: 7})
	if fits {
		if errID != nil || errMasked != nil || id.Int64() != 7 || m.Int64() != 7 || id != typed.From[P](K(7)) || m != typed.FromMasked[P](K(7)) {
			t.Errorf("a %T gives %v, %v and %v, %v", K(7), id, errID, m, errMasked)
		}
		return
	}
	idtest.WantError(t, errID, idmint.ErrOption, fmt.Sprintf("makes a %T", K(7)))
	idtest.WantError(t, errMasked, idmint.ErrOption, fmt.Sprintf("makes a %T", K(7)))
	idtest.WantUnwritable(t, typed.From[P](K(7)), idmint.ErrOption)
	idtest.WantUnwritable(t, typed.FromMasked[P](K(7)), idmint.ErrOption)
}

func TestKeysMustFitThePrefix(t *testing.T) {
	wantFit[user, lustid.ID](t, true)
	wantFit[user, int64](t, true)
	wantFit[user, snowflake.ID](t, false)
	wantFit[tweet, snowflake.ID](t, true)
	wantFit[tweet, snowflake.Decimal](t, true)
	wantFit[tweet, int](t, true)
	wantFit[tweet, lustid.ID](t, false)
	wantFit[serial, int32](t, true)
	wantFit[serial, lustid.ID](t, false)
	wantFit[serial, snowflake.Decimal](t, false)
}

func TestNextChecksTheLayout(t *testing.T) {
	g := idtest.Must(snowflake.NewGenerator(1, &snowflake.Options{Layout: snowflake.Twitter(), Clock: func() time.Time { return idtest.T0 }}))
	if at := idtest.Must(typed.NextMasked[tweet](g)).Timestamp(); !at.Equal(idtest.T0) {
		t.Errorf("an id of %v has the time %v", idtest.T0, at)
	}
	slower, narrower := snowflake.Twitter(), snowflake.Twitter()
	slower.Tick, narrower.WorkerBits = time.Second, 9
	for _, layout := range []snowflake.Layout{{}, slower, narrower} {
		_, err := typed.Next[tweet](idtest.Must(snowflake.NewGenerator(1, &snowflake.Options{Layout: layout})))
		idtest.WantError(t, err, idmint.ErrOption, "the generator's layout")
	}
	_, err := typed.NextMasked[badLayout](g)
	idtest.WantError(t, err, idmint.ErrOption, "TimeBits")
}

func TestNextPassesOnErrors(t *testing.T) {
	failing := constant[lustid.ID]{err: errors.ErrUnsupported}
	_, err := typed.Next[user](failing)
	idtest.WantError(t, err, errors.ErrUnsupported)
	_, err = typed.NextMasked[user](failing)
	idtest.WantError(t, err, errors.ErrUnsupported)
}
