// Package bench measures idmint beside its peers. It is a module of its own, so that
// no peer is a dependency of the library.
//
// Each command, run from this folder, rewrites its table in docs/performance.md:
//
//	go run ./speed    # the benchmarks in this package, interleaved
//	go run ./index    # index sizes in PostgreSQL and MariaDB
//	go run ./command  # the idmint command, as a whole process
package bench
