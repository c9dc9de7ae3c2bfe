// Package gqlgen is a GraphQL service with each id type as a scalar.
package gqlgen

//go:generate go run github.com/99designs/gqlgen generate
