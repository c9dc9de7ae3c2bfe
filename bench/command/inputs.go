//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/uuid"
)

// writeLines fills a file with n lines.
func writeLines(path string, n int, line func(i int) string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for i := range n {
		_, _ = out.WriteString(line(i)) // Flush returns the error
	}
	return errors.Join(out.Flush(), file.Close())
}

func idLine(int) string { return lustid.New().String() + "\n" }

func tableLine(i int) string {
	if i == 0 {
		return "n,id,note\n"
	}
	return fmt.Sprintf("%d,%s,\"tea, two cups\"\n", i, lustid.New())
}

func timeLine(i int) string { return timeOf(i) + "\n" }

// timeOf gives times that are half a minute apart.
func timeOf(i int) string {
	return time.Date(2026, 1, 2, 0, 0, 30*i, 0, time.UTC).Format(time.RFC3339)
}

// logLine gives a line with a UUID and a LUSTID, and with a trace id and a span id that only look like ids.
func logLine(i int) string {
	return fmt.Sprintf(`{"time":%q,"level":"INFO","msg":"request served","request_id":"%s","trace_id":"%016x%016x","span_id":"%016x",`+
		`"method":"GET","path":"/v1/orders/%s/lines","status":200,"duration_ms":%d}`+"\n",
		timeOf(i), uuid.NewV7(), rand.Uint64(), rand.Uint64(), rand.Uint64(), lustid.New(), rand.IntN(500))
}
