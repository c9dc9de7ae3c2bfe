-- +goose Up
CREATE TABLE IF NOT EXISTS idmint_leases (
  namespace text COLLATE "C" NOT NULL,
  name text COLLATE "C" NOT NULL,
  value text COLLATE "C" NOT NULL,
  PRIMARY KEY (namespace, name)
);
