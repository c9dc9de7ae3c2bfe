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

func TestAHoldIsAsLongAsTheLongestWindowInUse(t *testing.T) {
	onceInBubble(t, 2, func(b *bench) {
		long := *b
		long.o.Window = 10 * time.Minute
		_ = long.join().Close()
		b.store.restart(0)
		_ = b.joinAfter(hold).Close()

		long.killable(0)() // or is it only cut off?
		b.store.restart(0)
		_ = b.joinAfter(11*time.Minute + time.Millisecond).Close()

		b.store.restart(0)
		b.joinAfter(hold)
	})
}

// Neither generator is due to renew before an ordinary hold is over.
func TestALongLeaseThatWasLostIsPutBack(t *testing.T) {
	for name, start := range map[string]func(*bench){
		"a long window": func(b *bench) {
			b.o.Window = time.Hour
			b.join()
		},
		"a clock that was ahead": func(b *bench) {
			var step func(time.Duration)
			b.o.Clock, step = b.steppable()
			g := b.join()
			step(time.Hour)
			idtest.Must(g.Next())
			step(0)
		},
	} {
		onceInBubble(t, 0, func(b *bench) {
			restore, other := b.backUpNew(), *b
			start(&other)
			restore()
			if g, err := b.tryJoin(); err == nil && b.o.Clock().Before(idtest.T0.Add(time.Hour)) {
				b.Errorf("beside %s, a joiner got the worker: %+v", name, g.Health())
			}
		})
	}
}

func TestAGeneratorChecksTheAgeOfAChange(t *testing.T) {
	for cutOff, held := range map[time.Duration]bool{time.Hour: false, time.Minute: true} {
		onceInBubble(t, 1, func(b *bench) {
			g := b.join()
			b.store.failWith(errors.New("cut off"))
			time.Sleep(cutOff)
			b.store.restart(50 * time.Minute)
			b.store.failWith(nil)
			if _, err := g.Next(); (err != nil) != held {
				b.Errorf("after %v away, and a change said to be 50 minutes old: %v", cutOff, err)
			}
		})
	}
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
