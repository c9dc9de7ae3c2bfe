-- Functions for snowflake (epoch 2020-01-01T00:00:00Z, tick 1ms, 41 time, 10 worker and 12 counter bits). They need PostgreSQL 14 or later.

CREATE OR REPLACE FUNCTION idmint_snowflake_from_text(s text) RETURNS bigint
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
CREATE OR REPLACE FUNCTION idmint_snowflake_to_text(id bigint) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT string_agg(substr('0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz', mod(div(id, 62.0 ^ i), 62)::int + 1, 1), '' ORDER BY i DESC)
  FROM generate_series(0, 10) AS i WHERE id >= 0
$$;

-- The start of the id's tick, or NULL for an invalid id.
CREATE OR REPLACE FUNCTION idmint_snowflake_time(id bigint) RETURNS timestamptz
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT to_timestamp(0) + div(ns, 1e9) * interval '1 second' + div(mod(ns, 1e9), 1000) * interval '1 microsecond'
  FROM (SELECT (id >> 22)::numeric * 1000000 + (1577836800 * 1e9 + 0)) AS unix (ns)
  WHERE id BETWEEN 0 AND 9223372036854775807
$$;

-- The lowest id of t's tick, clamped to what the format and a bigint can hold.
CREATE OR REPLACE FUNCTION idmint_snowflake_min_at(t timestamptz) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT CASE
    WHEN ns >= (2199023255551 + 1.0) * 1000000 THEN 9223372036854775807
    ELSE div(greatest(ns, 0), 1000000)::bigint << 22
  END
  FROM (SELECT extract(epoch FROM t) * 1e9 - (1577836800 * 1e9 + 0)) AS since_epoch (ns)
$$;
