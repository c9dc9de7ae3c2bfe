//go:build unix

// Command measures the idmint command as a whole process, and writes the figures into
// the docs.
package main

import (
	"bytes"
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

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// measure runs a command with its output discarded, and returns its time and peak memory.
func measure(stdin io.Reader, argv ...string) (seconds, megabytes float64, err error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, 0, fmt.Errorf("%s: %w: %.200s", argv, err, &stderr)
	}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		if megabytes = float64(usage.Maxrss) / 1e6; runtime.GOOS != "darwin" {
			megabytes *= 1024
		}
	}
	return time.Since(start).Seconds(), megabytes, nil
}

func run() error {
	dir, err := os.MkdirTemp("", "idmint-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	idmint, ksuid := filepath.Join(dir, "idmint"), filepath.Join(dir, "ksuid")
	for _, build := range [][]string{
		{"go", "build", "-C", "..", "-o", idmint, "./cmd/idmint"},
		{"go", "build", "-o", ksuid, "github.com/segmentio/ksuid/cmd/ksuid"},
	} {
		if _, _, err := measure(nil, build...); err != nil {
			return err
		}
	}

	var s report.Section
	s.Paragraph("Measured on %s.", report.Machine())
	if err := compareMinting(&s, idmint, ksuid); err != nil {
		return err
	}
	s.Table("Reading LUSTIDs", "Million lines", "Seconds", "µs a line", "Peak MB")
	for _, args := range [][]string{{"inspect", "--json"}, {"convert", "--to", "int"}} {
		for _, millions := range []int{1, 10} {
			seconds, megabytes, err := measureFilter(idmint, filepath.Join(dir, "ids"), millions, args)
			if err != nil {
				return err
			}
			s.Row("`"+strings.Join(args, " ")+"`", strconv.Itoa(millions),
				fmt.Sprintf("%.1f", seconds), fmt.Sprintf("%.2f", seconds/float64(millions)), fmt.Sprintf("%.0f", megabytes))
		}
	}
	return s.Publish("command")
}

func compareMinting(s *report.Section, idmint, ksuid string) error {
	var times [2][]float64
	for range 3 {
		for i, argv := range [][]string{{idmint, "new", "uuidv7", "-n", "10000000"}, {ksuid, "-n", "10000000"}} {
			seconds, _, err := measure(nil, argv...)
			if err != nil {
				return err
			}
			times[i] = append(times[i], seconds)
		}
	}
	ours, theirs := slices.Sorted(slices.Values(times[0]))[1], slices.Sorted(slices.Values(times[1]))[1]
	s.Paragraph("For ten million ids, `idmint new uuidv7` took %.2f s and `ksuid` %.1f s: %.0f× as many a second, against a target of 5×.",
		ours, theirs, theirs/ours)
	return nil
}

func measureFilter(idmint, path string, millions int, args []string) (seconds, megabytes float64, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	mint := exec.Command(idmint, "new", "lustid", "-n", strconv.Itoa(millions*1e6))
	mint.Stdout = file
	if err := mint.Run(); err != nil {
		return 0, 0, err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return 0, 0, err
	}
	return measure(file, append([]string{idmint}, args...)...)
}
