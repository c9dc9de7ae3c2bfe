package schema

import _ "embed"

//go:embed masks.sql
var masksScript string

// Masks returns the script that installs the PostgreSQL functions for masked ids. It holds no key.
func Masks() string { return masksScript }
