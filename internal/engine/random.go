package engine

import (
	cryptorand "crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"

	"github.com/idmint/idmint/internal/format"
)

// drawKey returns fresh random bits for a tick. Calls must not overlap.
//
// They come from the kernel each time. Any that were kept in memory would be the same in
// two copies of a VM snapshot. So are the kernel's, for a while, unless it is told of the
// copy. The clock's nanoseconds then usually tell the two apart.
func (e *Engine) drawKey(tick int64, nanos int) (uint64, error) {
	switch {
	case e.style == format.Sequential:
		return 0, nil
	case e.seeded != nil:
		key, err := e.seeded.reseed(tick)
		if err != nil {
			return 0, RandomError(e.cfg.Format.Name, err)
		}
		return key, nil
	}
	var b [8]byte
	_, _ = cryptorand.Read(b[:]) // never returns an error
	return binary.LittleEndian.Uint64(b[:]) ^ uint64(nanos)*0x9e3779b97f4a7c15, nil
}

// RandomError wraps the error of a caller's Random.
func RandomError(name string, err error) error {
	return fmt.Errorf("%s: reading random bits: %w", name, err)
}

// Random returns 64 bits for use once a tick is open: from the runtime's
// per-thread ChaCha8, or from one that the caller's Random seeded.
func (e *Engine) Random() uint64 {
	if e.seeded != nil {
		return e.seeded.uint64()
	}
	return rand.Uint64()
}

// A seededSource stretches a caller's Random, which it reads once a tick.
type seededSource struct {
	reader io.Reader

	mu     sync.Mutex
	seed   [32]byte // here, because on the stack it would escape through reader
	stream rand.ChaCha8
}

func (s *seededSource) reseed(tick int64) (key uint64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := io.ReadFull(s.reader, s.seed[:]); err != nil {
		return 0, err
	}
	// Even a constant reader then gives each tick its own stream.
	binary.LittleEndian.PutUint64(s.seed[:], binary.LittleEndian.Uint64(s.seed[:])^uint64(tick))
	s.stream.Seed(s.seed)
	return s.stream.Uint64(), nil
}

func (s *seededSource) uint64() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stream.Uint64()
}
