-- +goose Up
-- +goose StatementBegin
-- Functions for lustid (epoch 2026-01-01T00:00:00Z, tick 4ms, 40 time, 0 worker and 23 counter bits). They need PostgreSQL 14 or later.
DO $idmint$
DECLARE
  installed text; -- how the functions that are there already read some ids
  affected text;
BEGIN
  IF to_regprocedure('idmint_lustid_time(bigint)') IS NOT NULL THEN
    installed := ROW(idmint_lustid_time(8796093022208), idmint_lustid_time(9223372036854775807), idmint_lustid_min_at('infinity'))::text;
    SELECT string_agg(DISTINCT pg_describe_object(classid, objid, objsubid), ', ') INTO affected FROM pg_depend
    WHERE refclassid = 'pg_proc'::regclass AND refobjid = to_regprocedure('idmint_lustid_time(bigint)')
      AND classid <> 'pg_rewrite'::regclass AND idmint_lustid_time(1) IS NOT NULL;
  END IF;

CREATE OR REPLACE FUNCTION idmint_lustid_from_text(s text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF s COLLATE "C" !~ '^[0-7][0-9a-fA-F]{15}$' THEN
    RAISE invalid_text_representation USING MESSAGE = format('%L is not 16 hex digits below 2^63', s);
  END IF;
  RETURN ('x' || s)::bit(64)::bigint;
END $$;

-- NULL for a negative id.
CREATE OR REPLACE FUNCTION idmint_lustid_to_text(id bigint) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT lpad(to_hex(id), 16, '0') WHERE id >= 0
$$;

-- Reads a typed id with any prefix, such as usr_19Dk3Vz7Hqa.
CREATE OR REPLACE FUNCTION idmint_lustid_from_typed(s text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  id numeric := 0;
BEGIN
  IF s COLLATE "C" ~ '^[a-z]([a-z_]{0,61}[a-z]){0,1}_[0-9A-Za-z]{22}([0-9A-Za-z]{11}){0,1}$' THEN
    RAISE invalid_text_representation USING MESSAGE = format('%L is a masked id; use %s, which "idmint schema postgres masks" installs',
      s, CASE length(split_part(s COLLATE "C", '_', -1)) WHEN 22 THEN 'idmint_unmask' ELSE 'idmint_unmask_uuid' END);
  ELSIF s COLLATE "C" !~ '^[a-z]([a-z_]{0,61}[a-z]){0,1}_[1-9A-HJ-NP-Za-km-z]{11}$' THEN
    RAISE invalid_text_representation USING MESSAGE = format('%L is not a prefix, _ and 11 Base58 characters', s);
  END IF;
  FOR i IN length(s) - 10 .. length(s) LOOP
    id := id * 58 + strpos('123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz', substr(s, i, 1) COLLATE "C") - 1;
  END LOOP;
  RETURN id; -- an error past 2^63-1
END $$;

-- NULL for a negative id.
CREATE OR REPLACE FUNCTION idmint_lustid_to_typed(id bigint, prefix text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  digits text := '';
BEGIN
  IF prefix COLLATE "C" !~ '^[a-z]([a-z_]{0,61}[a-z]){0,1}$' THEN
    RAISE invalid_parameter_value USING MESSAGE = format('the prefix %L is not 1 to 63 of a-z and _, with a letter first and last', prefix);
  ELSIF id < 0 THEN
    RETURN NULL;
  END IF;
  FOR i IN 1..11 LOOP
    digits := substr('123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz', mod(id, 58)::int + 1, 1) || digits;
    id := id / 58;
  END LOOP;
  RETURN prefix || '_' || digits;
END $$;

-- The start of the id's tick, or NULL for an invalid id and for a key as small as a serial.
CREATE OR REPLACE FUNCTION idmint_lustid_time(id bigint) RETURNS timestamptz
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT to_timestamp(0) + div(ns, 1e9) * interval '1 second' + div(mod(ns, 1e9), 1000) * interval '1 microsecond'
  FROM (SELECT (id >> 23)::numeric * 4000000 + (1767225600 * 1e9 + 0)) AS unix (ns)
  WHERE id BETWEEN 8796093022208 AND 9223372036854775807
$$;

-- The lowest id of t's tick, clamped to the ids that have a time. So it is above every serial key.
CREATE OR REPLACE FUNCTION idmint_lustid_min_at(t timestamptz) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT CASE
    WHEN ns >= (1099511627775 + 1.0) * 4000000 THEN 9223372036854775807
    ELSE greatest(div(greatest(ns, 0), 4000000)::bigint << 23, 8796093022208)
  END
  FROM (SELECT extract(epoch FROM t) * 1e9 - (1767225600 * 1e9 + 0)) AS since_epoch (ns)
$$;

  IF installed <> ROW(idmint_lustid_time(8796093022208), idmint_lustid_time(9223372036854775807), idmint_lustid_min_at('infinity'))::text THEN
    RAISE 'idmint: the functions for lustid are installed for another layout or epoch, and this script would move every time'
      USING HINT = 'Give the same --layout and --epoch. For a second layout, set search_path to another schema.';
  ELSIF affected IS NOT NULL THEN
    RAISE WARNING 'idmint: keys below 8796093022208 have no time; if there are any, rebuild %', affected;
  END IF;
END
$idmint$;
-- +goose StatementEnd
