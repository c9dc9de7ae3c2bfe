-- +goose Up
CREATE TABLE IF NOT EXISTS idmint_leases (
  namespace VARBINARY(80) NOT NULL,
  name VARBINARY(32) NOT NULL,
  value VARBINARY(1024) NOT NULL,
  PRIMARY KEY (namespace, name)
) ENGINE=InnoDB;
