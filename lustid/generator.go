package lustid

import (
	"io"
	"time"

	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/engine"
	"github.com/idmint/idmint/internal/format"
)

var shared = engine.Lenient(format.LUSTID)

// New returns a new id from a generator that the whole process shares. It cannot
// fail: a clock outside the format's range counts as standing still.
func New() ID {
	v, _ := shared.Next() // a lenient engine returns no error
	return ID(v)
}

// Options configure a [Generator] or a [Backfill].
type Options struct {
	// Clock tells the time. Nil is the machine's real clock, also inside a
	// testing/synctest bubble.
	Clock func() time.Time

	// Random is read once a tick. Nil is crypto/rand.
	Random io.Reader

	// WorkerBits, from 0 to 12, gives that many of the counter's top bits to
	// Worker. Generators with the same WorkerBits and different Workers never
	// clash. Each bit halves a generator's ceiling of about 233 million ids a second.
	WorkerBits, Worker int
}

func (o *Options) engine() (*engine.Engine, error) {
	if o == nil {
		o = &Options{}
	}
	f, err := format.LUSTIDWithWorkers(o.WorkerBits)
	if err != nil {
		return nil, err
	}
	return engine.New(engine.Config{Format: f, Worker: o.Worker, Clock: o.Clock, Random: o.Random})
}

// A Generator makes strictly rising ids, and is safe for concurrent use. If the
// clock steps back, it goes on from its last tick. Make one with [NewGenerator].
type Generator struct{ engine *engine.Engine }

// NewGenerator returns a generator. Nil options mean the defaults.
func NewGenerator(o *Options) (*Generator, error) {
	e, err := o.engine()
	if err != nil {
		return nil, err
	}
	return &Generator{e}, nil
}

// Next returns a new id, larger than every one that g has returned.
// It fails if Random does, or if the clock is outside the format's range
// ([github.com/idmint/idmint.ErrTimeRange]).
func (g *Generator) Next() (ID, error) {
	v, err := g.engine.Next()
	return ID(v), err
}

// Fill fills dst with new ids, faster than a loop over Next. If it fails, it
// zeroes dst.
func (g *Generator) Fill(dst []ID) error { return engine.Fill(g.engine, dst) }

// Generate returns the text of a new id.
func (g *Generator) Generate() (string, error) { return codec.Generate(g.Next()) }
