-- +goose Up
CREATE TABLE IF NOT EXISTS idmint_leases (
  namespace TEXT NOT NULL,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (namespace, name)
) WITHOUT ROWID;
