-- +goose Up
-- +goose StatementBegin
-- Functions for uuidv7. They need PostgreSQL 14 or later.
DO $idmint$
BEGIN

-- The id's time, or NULL if it is not of version 7. Text converts with a cast: '...'::uuid.
CREATE OR REPLACE FUNCTION idmint_uuidv7_time(id uuid) RETURNS timestamptz
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT to_timestamp(0) + div(ns, 1e9) * interval '1 second' + div(mod(ns, 1e9), 1000) * interval '1 microsecond'
  FROM (SELECT ('x' || left(replace(id::text, '-', ''), 12))::bit(48)::bigint * 1e6) AS unix (ns)
  WHERE id::text ~ '^.{14}7.{4}[89ab]'
$$;

-- The lowest id of t's millisecond.
CREATE OR REPLACE FUNCTION idmint_uuidv7_min_at(t timestamptz) RETURNS uuid
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT CASE
    WHEN ns >= (281474976710655 + 1.0) * 1e6 THEN 'ffffffffffff7fffbfffffffffffffff'
    ELSE lpad(to_hex(div(greatest(ns, 0), 1e6)::bigint), 12, '0') || '70008000000000000000'
  END::uuid
  FROM (SELECT extract(epoch FROM t) * 1e9 - (0 * 1e9 + 0)) AS since_epoch (ns)
$$;

-- Reads a TypeID with any prefix or none, such as usr_01hk153x00e008000000000000.
CREATE OR REPLACE FUNCTION idmint_uuidv7_from_typed(s text) RETURNS uuid
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  bits varbit := B'';
BEGIN
  IF s COLLATE "C" ~ '^[a-z]([a-z_]{0,61}[a-z]){0,1}_[0-9A-Za-z]{22}([0-9A-Za-z]{11}){0,1}$' THEN
    RAISE invalid_text_representation USING MESSAGE = format('%L is a masked id; use %s, which "idmint schema postgres masks" installs',
      s, CASE length(split_part(s COLLATE "C", '_', -1)) WHEN 22 THEN 'idmint_unmask' ELSE 'idmint_unmask_uuid' END);
  ELSIF s COLLATE "C" !~ '^([a-z]([a-z_]{0,61}[a-z]){0,1}_){0,1}[0-7][0-9a-hjkmnp-tv-z]{25}$' THEN
    RAISE invalid_text_representation USING MESSAGE = format('%L is not a TypeID: a prefix, _ and 26 lowercase Base32 characters', s);
  END IF;
  FOR i IN length(s) - 25 .. length(s) LOOP
    bits := bits || (strpos('0123456789abcdefghjkmnpqrstvwxyz', substr(s, i, 1) COLLATE "C") - 1)::bit(5);
  END LOOP;
  RETURN encode(int8send(substring(bits FROM 3 FOR 64)::bigint) || int8send(substring(bits FROM 67)::bigint), 'hex')::uuid;
END $$;

-- With an empty prefix there is no _.
CREATE OR REPLACE FUNCTION idmint_uuidv7_to_typed(id uuid, prefix text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  bits CONSTANT varbit := B'00' || ('x' || replace(id::text, '-', ''))::bit(128);
  digits text := '';
BEGIN
  IF prefix COLLATE "C" !~ '^([a-z]([a-z_]{0,61}[a-z]){0,1}){0,1}$' THEN
    RAISE invalid_parameter_value USING MESSAGE = format('the prefix %L is not 1 to 63 of a-z and _, with a letter first and last', prefix);
  END IF;
  FOR i IN 0..25 LOOP
    digits := digits || substr('0123456789abcdefghjkmnpqrstvwxyz', substring(bits FROM 5 * i + 1 FOR 5)::bit(5)::int + 1, 1);
  END LOOP;
  RETURN concat_ws('_', nullif(prefix, ''), digits);
END $$;
END
$idmint$;
-- +goose StatementEnd
