package fleet_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/internal/idtest"
)

func TestARestoreDoesNoHarm(t *testing.T) {
	inBubble(t, 1, func(b *bench) {
		restore := b.backUpNew()
		running := b.join()
		time.Sleep(time.Minute)
		restore()
		var wg sync.WaitGroup
		wg.Go(func() { b.keepsGoing(running, time.Minute) })
		joiner := b.joinAfter(hold)
		wg.Wait()
		log := b.log.String()
		if h := running.Health(); h.Worker == joiner.Health().Worker || h.Failures+h.Conflicts != 0 ||
			strings.Contains(log, "ERROR") || strings.Count(log, "waiting to join") != 1 {
			b.Errorf("%+v, %+v; the log is %q", h, joiner.Health(), log)
		}
	})
}

// A lagging replica shows the worker with its last holder, whose window has not ended.
func TestAnEarlierHolderIsNoRival(t *testing.T) {
	inBubble(t, 0, func(b *bench) {
		earlier := b.join()
		putBack := b.backUp()
		_ = earlier.Close()
		time.Sleep(time.Millisecond)
		g := b.join()
		putBack()
		b.store.restart(0)
		b.keepsGoing(g, time.Minute)
	})
}

func TestAHoldIsCountedFromTheChange(t *testing.T) {
	inBubble(t, 1, func(b *bench) {
		for age, wait := range map[time.Duration]time.Duration{8 * time.Hour: 0, 4 * time.Second: hold - 4*time.Second, -time.Hour: hold} {
			_ = b.join().Close()
			time.Sleep(9 * time.Hour)
			b.store.restart(age)
			_ = b.joinAfter(wait).Close()
		}
	})
}

func TestARunningGeneratorRecordsTheChange(t *testing.T) {
	inBubble(t, 1, func(b *bench) {
		b.join()
		b.store.restart(0)
		time.Sleep(5*time.Second + hold)
		b.joinAfter(0)
	})
}

func TestASecondLossStartsASecondHold(t *testing.T) {
	inBubble(t, 1, func(b *bench) {
		restore := b.backUpNew()
		restore()
		time.AfterFunc(hold/8*7-1, func() { b.store.restart(0) }) // just before the joiner looks
		b.joinAfter((hold/8*7 + hold).Truncate(time.Millisecond))
	})
}

func TestAContextEndsTheWaitToJoin(t *testing.T) {
	inBubble(t, 1, func(b *bench) {
		b.backUpNew()()
		ctx, cancel := context.WithTimeout(b.Context(), 3*time.Second)
		defer cancel()
		start := time.Now()
		_, err := fleet.Snowflake(ctx, b.store, "orders", &b.o)
		idtest.WantError(b.T, err, context.DeadlineExceeded, "may have lost writes")
		if !errors.Is(err, fleet.ErrUnavailable) || time.Since(start) != 3*time.Second {
			b.Errorf("after %v: %v", time.Since(start), err)
		}
		b.joinAfter(hold - 3*time.Second) // the hold was recorded
	})
}

// An identifiedStore's identity is whatever a function says.
type identifiedStore struct {
	*memStore
	identity func() string
}

func (s identifiedStore) Identity(context.Context, string, string) (string, time.Duration, error) {
	return s.identity(), 0, nil
}

func TestAStoreWithABadIdentity(t *testing.T) {
	onceInBubble(t, 1, func(b *bench) {
		for _, bad := range []string{"", "a\n", `"`, strings.Repeat("a", 401)} {
			_, err := b.tryJoinThrough(identifiedStore{b.store, func() string { return bad }})
			idtest.WantError(b.T, err, idmint.ErrOption, "identity")
		}
		var n atomic.Int64
		start := time.Now()
		_, err := b.tryJoinThrough(identifiedStore{b.store, func() string { return strings.Repeat("a", 390) + strconv.FormatInt(n.Add(1), 10) }})
		idtest.WantError(b.T, err, fleet.ErrUnavailable, "keeps changing")
		if time.Since(start) > 6*hold || len(idtest.Must(b.store.List(b.Context(), "orders"))["namespace"]) > 1024 {
			b.Errorf("joining gave up after %v, or the record is too long", time.Since(start))
		}
	})
}

func TestAHoldIsAsLongAsTheLongestWindow(t *testing.T) {
	onceInBubble(t, 0, func(b *bench) {
		nightly := *b
		nightly.o.Window = 10 * time.Minute
		_ = nightly.join().Close()
		time.Sleep(6 * 24 * time.Hour)
		_ = b.join().Close() // and so the worker's record no longer shows that window
		b.store.restart(0)
		_ = b.joinAfter(11*time.Minute + time.Millisecond).Close()

		time.Sleep(2 * 24 * time.Hour)
		_ = b.join().Close()
		b.store.restart(0)
		b.joinAfter(hold)
	})
}

// While its lease had run out, another process may have had the worker.
func TestALeaseThatRanOutWaitsLikeAJoiner(t *testing.T) {
	inBubble(t, 0, func(b *bench) {
		link := &memStore{}
		g := idtest.Must(b.tryJoinThrough(gatedStore{b.store, link}))
		putBack := b.backUp()
		link.failWith(errors.New("cut off"))
		time.Sleep(15 * time.Second)
		b.killable(0)()
		forgotten := b.workers()[0].Mark
		putBack()
		b.store.restart(0)
		link.failWith(nil)
		time.Sleep(time.Second)
		_, err := g.Next()
		idtest.WantError(b.T, err, fleet.ErrUnavailable, "may have lost writes")
		for err != nil {
			_, err = g.Next()
		}
		if now := b.o.Clock(); now.Before(forgotten) || now.Sub(forgotten) > 2*time.Second {
			b.Errorf("ids resumed at %v, and the forgotten lease ended at %v", now, forgotten)
		}
	})
}

func TestALossBetweenTheReadAndTheWrite(t *testing.T) {
	for name, take := range map[string]func(*bench, fleet.Store) time.Time{
		"a join": func(b *bench, s fleet.Store) time.Time {
			idtest.Must(b.tryJoinThrough(s))
			return b.o.Clock()
		},
		"a reservation": func(b *bench, s fleet.Store) time.Time {
			return idtest.Must(fleet.Reserve(b.Context(), s, "orders", 0, "billing"))
		},
	} {
		onceInBubble(t, 0, func(b *bench) {
			b.store.clock = b.o.Clock
			restore := b.backUpNew()
			var forgotten time.Time
			from := take(b, hookedStore{b.store, func(_ context.Context, key string) error {
				if key == "0" && forgotten.IsZero() {
					b.killable(0)()
					forgotten = b.workers()[0].Mark
					restore()
				}
				return nil
			}})
			if from.Before(forgotten) {
				b.Errorf("%s got the worker from %v, and a forgotten lease runs until %v", name, from, forgotten)
			}
		})
	}
}

func TestALossWhileARenewalIsOnItsWay(t *testing.T) {
	onceInBubble(t, 0, func(b *bench) {
		var armed atomic.Bool
		g := idtest.Must(b.tryJoinThrough(hookedStore{b.store, func(context.Context, string) error {
			if armed.Swap(false) {
				time.Sleep(1900 * time.Millisecond) // the lease runs out, but the call does not time out
				putBack := b.backUp()
				b.killable(0)()
				putBack()
				b.store.restart(0)
			}
			return nil
		}}))
		b.store.failWith(errors.New("down"))
		time.Sleep(8500 * time.Millisecond)
		armed.Store(true)
		b.store.failWith(nil)
		time.Sleep(3 * time.Second)
		_, err := g.Next()
		idtest.WantError(b.T, err, fleet.ErrUnavailable, "may have lost writes")
	})
}

func TestALossThatOnlyAGeneratorSees(t *testing.T) {
	for name, lose := range map[string]func(b *bench, putBack func()){
		"a restore": func(_ *bench, putBack func()) { putBack() },
		"a wipe, and a new namespace": func(b *bench, _ func()) {
			b.store.edit("orders", func(records map[string]string) { clear(records) })
			ctx, kill := context.WithCancel(b.Context())
			defer kill()
			_, _ = fleet.Snowflake(ctx, listHook{b.store, func() {
				if _, created, _ := b.store.Get(ctx, "orders", "namespace"); created {
					kill()
				}
			}}, "orders", &b.o)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, 1, func(b *bench) {
				g := b.join()
				putBack := b.backUp()
				time.Sleep(time.Minute)
				lose(b, putBack)
				b.keepsGoing(g, 5*time.Second)
				b.wantConflict(g, "ERROR")
				start := time.Now()
				if joiner := b.join(); time.Since(start) < hold-7*time.Second || joiner.Health().Worker == g.Health().Worker {
					b.Errorf("after %v, the joiner is %+v", time.Since(start), joiner.Health())
				}
			})
		})
	}
}

func TestALostReservationComesBack(t *testing.T) {
	inBubble(t, 3, func(b *bench) {
		restore := b.backUpNew()
		idtest.Must(b.reserve(7, "billing"))
		restore()
		for range 5 {
			if worker := b.join().Health().Worker; worker == 7 {
				b.Error("a generator took a spare worker while others were free")
			}
		}
		idtest.Must(b.reserve(7, "billing"))
		if w := b.workers()[5]; w.Number != 7 || w.State != fleet.Reserved {
			b.Errorf("%+v", b.workers())
		}
	})
}
