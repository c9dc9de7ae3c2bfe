//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"
)

var interrupts = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// reportClosedPipes makes a write to a closed pipe fail instead of killing the
// process, which would keep its lease.
func reportClosedPipes() { signal.Ignore(syscall.SIGPIPE) }
