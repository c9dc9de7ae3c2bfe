//go:build !unix

package main

import (
	"os"
	"syscall"
)

var interrupts = []os.Signal{os.Interrupt, syscall.SIGTERM}

// reportClosedPipes has nothing to do: here such a write fails anyway.
func reportClosedPipes() {}
