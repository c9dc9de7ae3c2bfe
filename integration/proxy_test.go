//go:build unix

package integration

import (
	"io"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"testing"
	"time"
)

// A proxy passes every request on to a server, and on demand drops its replies.
type proxy struct {
	net.Listener
	dropUntil atomic.Int64 // Unix nanoseconds
	dropped   atomic.Int64
}

func newProxy(t *testing.T, server string) *proxy {
	p := &proxy{Listener: must(net.Listen("tcp", "127.0.0.1:0"))(t)}
	t.Cleanup(func() { check(t, p.Close()) })
	go func() {
		for {
			client, err := p.Accept()
			if err != nil {
				return
			}
			go p.serve(client, server)
		}
	}()
	return p
}

func (p *proxy) dropRepliesFor(d time.Duration) { p.dropUntil.Store(time.Now().Add(d).UnixNano()) }

// serve drops one reply in three while it is asked to, so that reads get through and
// writes go unacknowledged. The connection ends with the dropped reply.
func (p *proxy) serve(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, client) // either side may vanish
		_ = server.Close()
	}()
	for buf := make([]byte, 64<<10); ; {
		n, err := server.Read(buf)
		if err != nil {
			return
		}
		if time.Now().UnixNano() < p.dropUntil.Load() && rand.N(3) == 0 {
			p.dropped.Add(1)
			return
		}
		if _, err := client.Write(buf[:n]); err != nil {
			return
		}
	}
}
