// Package ent is an entity with a field of each id type.
package ent

//go:generate go run entgo.io/ent/cmd/ent generate --target ./generated ./schema
