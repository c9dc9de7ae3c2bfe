{{template "begin"}}
-- Installs {{.Function}}(), which makes ids for a bigint column. It needs PostgreSQL 14 or later.
-- Running it again is safe. A role that inserts needs: GRANT USAGE ON SEQUENCE {{.Function}}_seq TO role;
DO $idmint$
BEGIN
{{template "install.sql" .}}
{{template "end"}}
