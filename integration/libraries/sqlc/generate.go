// Package sqlc is a table with a column of each id type.
package sqlc

//go:generate go run github.com/sqlc-dev/sqlc/cmd/sqlc generate
