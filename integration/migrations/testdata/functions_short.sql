-- +goose Up
-- +goose StatementBegin
-- Functions for short (epoch 2020-01-01T00:00:00Z, tick 1ms, 42 time, 0 worker and 22 counter bits). They need PostgreSQL 14 or later.
DO $idmint$
DECLARE
  installed text; -- how the functions that are there already read some ids
  affected text;
BEGIN
  IF to_regprocedure('idmint_short_time(bigint)') IS NOT NULL THEN
    installed := ROW(idmint_short_time(17592186044416), idmint_short_time(9223372036854775807), idmint_short_min_at('infinity'))::text;
    SELECT string_agg(DISTINCT pg_describe_object(classid, objid, objsubid), ', ') INTO affected FROM pg_depend
    WHERE refclassid = 'pg_proc'::regclass AND refobjid = to_regprocedure('idmint_short_time(bigint)')
      AND classid <> 'pg_rewrite'::regclass AND idmint_short_time(1) IS NOT NULL;
  END IF;

CREATE OR REPLACE FUNCTION idmint_short_from_text(s text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  id numeric := 0;
BEGIN
  IF s COLLATE "C" !~ '^[0-9A-Za-z]{11}$' THEN
    RAISE invalid_text_representation USING MESSAGE = format('%L is not 11 Base62 characters', s);
  END IF;
  FOR i IN 1..11 LOOP
    id := id * 62 + strpos('0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz', substr(s, i, 1) COLLATE "C") - 1;
  END LOOP;
  RETURN id; -- an error past 2^63-1
END $$;

-- NULL for a negative id.
CREATE OR REPLACE FUNCTION idmint_short_to_text(id bigint) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT string_agg(substr('0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz', mod(div(id, 62.0 ^ i), 62)::int + 1, 1), '' ORDER BY i DESC)
  FROM generate_series(0, 10) AS i WHERE id >= 0
$$;

-- The start of the id's tick, or NULL for an invalid id and for a key as small as a serial.
CREATE OR REPLACE FUNCTION idmint_short_time(id bigint) RETURNS timestamptz
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT to_timestamp(0) + div(ns, 1e9) * interval '1 second' + div(mod(ns, 1e9), 1000) * interval '1 microsecond'
  FROM (SELECT (id >> 22)::numeric * 1000000 + (1577836800 * 1e9 + 0)) AS unix (ns)
  WHERE id BETWEEN 17592186044416 AND 9223372036854775807
$$;

-- The lowest id of t's tick, clamped to the ids that have a time. So it is above every serial key.
CREATE OR REPLACE FUNCTION idmint_short_min_at(t timestamptz) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT CASE
    WHEN ns >= (2199023255551 + 1.0) * 1000000 THEN 9223372036854775807
    ELSE greatest(div(greatest(ns, 0), 1000000)::bigint << 22, 17592186044416)
  END
  FROM (SELECT extract(epoch FROM t) * 1e9 - (1577836800 * 1e9 + 0)) AS since_epoch (ns)
$$;

  IF installed <> ROW(idmint_short_time(17592186044416), idmint_short_time(9223372036854775807), idmint_short_min_at('infinity'))::text THEN
    RAISE 'idmint: the functions for short are installed for another layout or epoch, and this script would move every time'
      USING HINT = 'Give the same --layout and --epoch. For a second layout, set search_path to another schema.';
  ELSIF affected IS NOT NULL THEN
    RAISE WARNING 'idmint: keys below 17592186044416 have no time; if there are any, rebuild %', affected;
  END IF;
END
$idmint$;
-- +goose StatementEnd
