// Package vectors reads the published test vectors, for the tests of each implementation.
// The file's README.md describes its fields.
package vectors

import (
	"encoding/json"
	"os"
)

// A Case is one line of the file.
type Case struct {
	Form, Layout, Prefix, Label, Keys string
	ID, Text, Time                    string
	Error, Why                        string
}

// A File holds the cases, by what an implementation must do with them.
type File struct {
	Valid       []Case `json:"valid"`
	AlsoRead    []Case `json:"also_read"`
	RefusedText []Case `json:"refused_text"`
	RefusedIDs  []Case `json:"refused_ids"`
	RefusedKeys []Case `json:"refused_keys"`
}

// Load reads the file at path. A field that it does not know is an error, so that no case goes untested.
func Load(path string) (f File, err error) {
	r, err := os.Open(path)
	if err != nil {
		return f, err
	}
	defer r.Close()
	decoder := json.NewDecoder(r)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&f)
	return f, err
}
