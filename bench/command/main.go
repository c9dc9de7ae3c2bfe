//go:build unix

// Command measures the idmint command as a whole process, and writes the figures into
// the docs.
package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/idmint/idmint/bench/internal/report"
)

const (
	olderCommit  = "1282c3f"
	defaultLines = 1_000_000
)

var lines = flag.Int("lines", defaultLines, "the size of an input; a smaller one than the default changes no docs")

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// A cost is what one run of a command took.
type cost struct{ seconds, megabytes float64 }

// measure runs a command on a file, or on nothing if input is empty. Its output goes into a
// pipe, because grep stops at the first match when it writes to /dev/null.
func measure(input string, argv ...string) (c cost, err error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = io.Discard, &stderr
	if input != "" {
		file, err := os.Open(input)
		if err != nil {
			return c, err
		}
		defer file.Close()
		cmd.Stdin = file
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return c, fmt.Errorf("%s: %w: %.200s", argv, err, &stderr)
	}
	c.seconds = time.Since(start).Seconds()
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		if c.megabytes = float64(usage.Maxrss) / 1e6; runtime.GOOS != "darwin" {
			c.megabytes *= 1024
		}
	}
	return c, nil
}

// compare runs the commands in turn, three times, and returns each one's middle run.
func compare(input string, commands ...[]string) (middle []cost, err error) {
	runs := make([][]cost, len(commands))
	for range 3 {
		for i, argv := range commands {
			c, err := measure(input, argv...)
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], c)
		}
	}
	for _, r := range runs {
		slices.SortFunc(r, func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) })
		middle = append(middle, r[1])
	}
	return middle, nil
}

// A bench holds the programs, and the rows that it writes.
type bench struct {
	report.Results
	idmint, older, ksuid, input string
}

func run() error {
	dir, err := os.MkdirTemp("", "idmint-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	in := func(name string) string { return filepath.Join(dir, name) }
	b := &bench{idmint: in("idmint"), older: in("older"), ksuid: in("ksuid"), input: in("input")}
	if err := os.Setenv("IDMINT_MASK_KEY", strings.Repeat("5a", 32)); err != nil {
		return err
	}
	for _, step := range []func() error{b.build, b.minting, b.finding, b.reading, b.growing, b.backfilling} {
		if err := step(); err != nil {
			return err
		}
	}
	if *lines < defaultLines {
		return nil
	}
	return b.Publish("command")
}

func (b *bench) build() error {
	_, ours := measure("", "go", "build", "-C", "..", "-o", b.idmint, "./cmd/idmint")
	_, older := measure("", "sh", "-c", `mkdir "$0.src" && git -C .. archive "$1" | tar -xC "$0.src" &&
		GOWORK= go build -C "$0.src" -o "$0" ./cmd/idmint`, b.older, olderCommit)
	_, theirs := measure("", "go", "build", "-o", b.ksuid, "github.com/segmentio/ksuid/cmd/ksuid")
	return cmp.Or(ours, older, theirs)
}

// race adds a row with our speed as a multiple of a peer's.
func (b *bench) race(work, peer, input string, ours, theirs []string) error {
	c, err := compare(input, ours, theirs)
	if err == nil {
		fmt.Printf("%s: %.2f s, and %.2f s for %s\n", work, c[0].seconds, c[1].seconds, peer)
		if theirs[0] != b.older { // that guards against a slowdown, and tells users nothing
			b.Add(work, peer, "%.2f×", c[1].seconds/c[0].seconds)
		}
	}
	return err
}

func (b *bench) minting() error {
	n := strconv.Itoa(10 * *lines)
	return b.race("`new uuidv7`", "the `ksuid` command", "", []string{b.idmint, "new", "uuidv7", "-n", n}, []string{b.ksuid, "-n", n})
}

func (b *bench) finding() error {
	const anyUUID = "[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}"
	if err := writeLines(b.input, *lines, logLine); err != nil {
		return err
	}
	return b.race("`find`, in a JSON log", "`grep -Eo` for UUIDs alone", b.input,
		[]string{b.idmint, "find"}, []string{"env", "LC_ALL=C", "grep", "-Eo", anyUUID})
}

func (b *bench) reading() error {
	err := writeLines(b.input, *lines, idLine)
	for _, line := range []string{"convert --to int", "mask --label user"} {
		if args := strings.Fields(line); err == nil {
			err = b.race("`"+args[0]+"`, on LUSTIDs", "commit "+olderCommit, b.input, append([]string{b.idmint}, args...), append([]string{b.older}, args...))
		}
	}
	return err
}

// growing gives the most that any reader's memory grows for ten times the input.
func (b *bench) growing() error {
	most := 0.0
	for _, c := range []struct {
		args  string
		lines int
		line  func(int) string
	}{
		{"convert --to int", *lines, idLine},
		{"mask --label user --column id", *lines, tableLine},
		{"find --only", *lines / 5, func(i int) string { return strings.TrimSpace(logLine(i)) }}, // all on one line
	} {
		var peaks []float64
		for _, n := range []int{c.lines, 10 * c.lines} {
			if err := writeLines(b.input, n, c.line); err != nil {
				return err
			}
			took, err := measure(b.input, append([]string{b.idmint}, strings.Fields(c.args)...)...)
			if err != nil {
				return err
			}
			peaks = append(peaks, took.megabytes)
		}
		fmt.Printf("%s: %.0f MB, and %.0f MB for ten times the input\n", c.args, peaks[0], peaks[1])
		most = max(most, peaks[1]/peaks[0])
	}
	b.Add("`convert`, `mask` and `find`", "a tenth of the input", "at most %.2f× the memory", most)
	return nil
}

// backfilling compares a kind that must remember its ticks with one that need not.
func (b *bench) backfilling() error {
	if err := writeLines(b.input, *lines, timeLine); err != nil {
		return err
	}
	c, err := compare(b.input, []string{b.idmint, "backfill", "lustid", "--worker", "1"}, []string{b.idmint, "backfill", "uuidv7"})
	if err == nil {
		fmt.Printf("backfill lustid: %.1f s, and %.0f bytes for each time more than uuidv7's %.0f MB\n",
			c[0].seconds, (c[0].megabytes-c[1].megabytes)*1e6/float64(*lines), c[1].megabytes)
	}
	return err
}
