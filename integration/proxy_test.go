//go:build unix

package integration

import (
	"context"
	"math/rand/v2"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// A proxy passes every request on to a server. On demand it drops replies, or falls silent.
type proxy struct {
	net.Listener
	server    atomic.Pointer[string]
	dropUntil atomic.Int64 // Unix nanoseconds
	dropped   atomic.Int64

	generation atomic.Int64           // connections from an earlier one are silent
	barred     atomic.Pointer[string] // so are those whose first request has this text
}

func newProxy(t *testing.T, server string) *proxy {
	p := &proxy{Listener: must(net.Listen("tcp", "127.0.0.1:0"))(t)}
	t.Cleanup(func() { check(t, p.Close()) })
	p.moveTo(server)
	ctx := t.Context()
	go func() {
		for {
			client, err := p.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(ctx, func() { _ = client.Close() }) // or a driver could wait for ever
			go p.serve(client, *p.server.Load())
		}
	}()
	return p
}

// moveTo sends new connections to another server. Open ones stay where they are.
func (p *proxy) moveTo(server string) { p.server.Store(&server) }

// dropRepliesFor drops one reply in three, so that reads get through and writes go
// unacknowledged. The connection ends with the dropped reply.
func (p *proxy) dropRepliesFor(d time.Duration) { p.dropUntil.Store(time.Now().Add(d).UnixNano()) }

// silenceOpenConnections is what a client sees when its server's address moves to another host.
func (p *proxy) silenceOpenConnections() { p.generation.Add(1) }

// bar silences every connection, open or future, whose first request contains text.
func (p *proxy) bar(text string) { p.barred.Store(&text) }

func (p *proxy) serve(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	generation := p.generation.Load()
	var firstRequest atomic.Pointer[string]
	silent := func() bool {
		first, barred := firstRequest.Load(), p.barred.Load()
		return generation != p.generation.Load() || first != nil && barred != nil && strings.Contains(*first, *barred)
	}
	go func() {
		defer server.Close()
		relay(server, client, silent, func(request []byte) bool {
			if firstRequest.Load() == nil {
				firstRequest.Store(new(string(request)))
			}
			return true
		})
	}()
	relay(client, server, silent, func([]byte) bool {
		drop := time.Now().UnixNano() < p.dropUntil.Load() && rand.N(3) == 0
		if drop {
			p.dropped.Add(1)
		}
		return !drop
	})
}

// relay copies until either side ends, or accept refuses what was read.
func relay(to, from net.Conn, silent func() bool, accept func([]byte) bool) {
	for buf := make([]byte, 64<<10); ; {
		n, err := from.Read(buf)
		if err != nil || !accept(buf[:n]) {
			return
		}
		if silent() {
			continue
		}
		if _, err := to.Write(buf[:n]); err != nil {
			return
		}
	}
}
