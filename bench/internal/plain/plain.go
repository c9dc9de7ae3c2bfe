// Package plain makes a LUSTID in the simplest way, as a reference for the benchmarks. It is a
// package of its own so that its code and data are as cold as a library's.
package plain

import (
	"crypto/rand"
	"encoding/binary"
	"sync"
	"time"

	"github.com/idmint/idmint/internal/format"
)

var (
	mu   sync.Mutex
	last uint64
)

// New returns the next id. The first of a tick starts at a place from crypto/rand.
func New() uint64 {
	tick := uint64(time.Now().UnixMilli()-format.LUSTIDEpochMs) / 4
	mu.Lock()
	defer mu.Unlock()
	if last++; tick > last>>23 {
		var b [8]byte
		_, _ = rand.Read(b[:]) // never returns an error
		last = tick<<23 | binary.LittleEndian.Uint64(b[:])>>41
	}
	return last
}
