package schema

import (
	"embed"
	"fmt"
	"io"
	"text/template"

	"github.com/idmint/idmint/internal/format"
)

// No script may hold a question mark, which knex takes for a placeholder wherever it stands.
//
//go:embed *.sql
var scripts embed.FS

// execute writes the named script. The templates find their values in data by name.
func execute[Data functionsScript | mintScript | *Plan](w io.Writer, name string, data Data) error {
	t, err := template.ParseFS(scripts, "*.sql")
	if err != nil {
		return err
	}
	return t.ExecuteTemplate(w, name, data)
}

// epochNs returns the expression for f's epoch in Unix nanoseconds.
func epochNs(f *format.Format) string {
	return fmt.Sprintf("(%d * 1e9 + %d)", f.Epoch.Unix(), f.Epoch.Nanosecond())
}
