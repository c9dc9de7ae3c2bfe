// Package integration tests idmint against real servers, drivers and peer libraries.
// It is a module of its own, so that none of those is a dependency of the library.
//
// The tests start their own PostgreSQL, MariaDB, etcd and PgBouncer. A test whose
// server is not installed is skipped, or fails if CI=true.
package integration
