// Package moving compares idmint with each library that docs/moving.md is about.
package moving
