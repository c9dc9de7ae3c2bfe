-- +goose Up
-- Stops MySQL or MariaDB from making keys, so that a writer without an id fails instead of clashing.
-- Old keys and foreign keys stay as they are.
--
-- Every writer must make its own ids first, as with package fleet. Switch them together, and run this at once:
-- the first such id moves AUTO_INCREMENT into its worker's range, where a writer that still counts would clash.
-- LAST_INSERT_ID() stops giving the key.
--
-- The cost: each table is copied. That needs its size again on disk, and its writes may wait until the copy ends.
-- For a large table, give its ALTER to a tool that changes schemas online.

-- MySQL changes a column that has foreign keys only while it does not check them. They stay in place.
-- Writes queue behind an ALTER that waits for its lock, so it fails after 5 seconds, and can be run again.
SET @idmint_checks = @@foreign_key_checks, @idmint_wait = @@lock_wait_timeout, foreign_key_checks = 0, lock_wait_timeout = 5;
{{range .Tables}}
-- {{.Key}}{{if not (or .Counter .Check)}} needs no change.{{end}}
{{- range .Notes}}
-- {{.}}
{{- end}}
{{- if .Counter}}
-- Remove AUTO_INCREMENT.
{{- end}}
{{- if .Check}}
-- Refuse the zero id, which a writer that forgot its id sends.
{{- end}}
{{- if or .Counter .Check}}
-- +goose StatementBegin
ALTER TABLE {{.MySQLTable}}
{{- if .Counter}} MODIFY {{.Definition}}{{if .Check}},{{end}}{{end}}
{{- if .Check}} ADD CHECK ({{.Check}}){{end}};
-- +goose StatementEnd
{{- end}}
{{end}}
SET foreign_key_checks = @idmint_checks, lock_wait_timeout = @idmint_wait;
