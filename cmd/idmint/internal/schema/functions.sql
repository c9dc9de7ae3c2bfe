{{- define "options"}}IMMUTABLE STRICT PARALLEL SAFE{{end -}}

{{- define "time" -}}
to_timestamp(0) + div(ns, 1e9) * interval '1 second' + div(mod(ns, 1e9), 1000) * interval '1 microsecond'
{{- end -}}

{{- define "nanoseconds" -}}
FROM (SELECT extract(epoch FROM t) * 1e9 - {{.EpochNs}}) AS since_epoch (ns)
{{- end -}}

{{- define "readings" -}}
ROW(idmint_{{.Name}}_time({{.FirstDated}}), idmint_{{.Name}}_time({{.MaxID}}), idmint_{{.Name}}_min_at('infinity'))::text
{{- end -}}

{{template "begin"}}
-- Functions for {{if eq .Name "uuidv7"}}uuidv7{{else}}{{.Description}}{{end}}. They need PostgreSQL 14 or later.
DO $idmint$
{{- if eq .Name "uuidv7"}}
BEGIN

-- The id's time, or NULL if it is not of version 7. Text converts with a cast: '...'::uuid.
CREATE OR REPLACE FUNCTION idmint_uuidv7_time(id uuid) RETURNS timestamptz
LANGUAGE sql {{template "options"}} AS $$
  SELECT {{template "time"}}
  FROM (SELECT ('x' || left(replace(id::text, '-', ''), 12))::bit(48)::bigint * 1e6) AS unix (ns)
  WHERE id::text ~ '^.{14}7.{4}[89ab]'
$$;

-- The lowest id of t's millisecond.
CREATE OR REPLACE FUNCTION idmint_uuidv7_min_at(t timestamptz) RETURNS uuid
LANGUAGE sql {{template "options"}} AS $$
  SELECT CASE
    WHEN ns >= ({{.MaxTick}} + 1.0) * 1e6 THEN 'ffffffffffff7fffbfffffffffffffff'
    ELSE lpad(to_hex(div(greatest(ns, 0), 1e6)::bigint), 12, '0') || '70008000000000000000'
  END::uuid
  {{template "nanoseconds" .}}
$$;
{{template "typed uuid"}}{{else}}
DECLARE
  installed text; -- how the functions that are there already read some ids
  affected text;
BEGIN
  IF to_regprocedure('idmint_{{.Name}}_time(bigint)') IS NOT NULL THEN
    installed := {{template "readings" .}};
    SELECT string_agg(DISTINCT pg_describe_object(classid, objid, objsubid), ', ') INTO affected FROM pg_depend
    WHERE refclassid = 'pg_proc'::regclass AND refobjid = to_regprocedure('idmint_{{.Name}}_time(bigint)')
      AND classid <> 'pg_rewrite'::regclass AND idmint_{{.Name}}_time(1) IS NOT NULL;
  END IF;
{{if eq .Name "lustid"}}
CREATE OR REPLACE FUNCTION idmint_lustid_from_text(s text) RETURNS bigint
LANGUAGE plpgsql {{template "options"}} AS $$
BEGIN
  IF s COLLATE "C" !~ '^[0-7][0-9a-fA-F]{15}$' THEN
    RAISE invalid_text_representation USING MESSAGE = format('%L is not 16 hex digits below 2^63', s);
  END IF;
  RETURN ('x' || s)::bit(64)::bigint;
END $$;

-- NULL for a negative id.
CREATE OR REPLACE FUNCTION idmint_lustid_to_text(id bigint) RETURNS text
LANGUAGE sql {{template "options"}} AS $$
  SELECT lpad(to_hex(id), 16, '0') WHERE id >= 0
$$;
{{template "typed lustid"}}{{else}}{{$digits := "'0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz'"}}
CREATE OR REPLACE FUNCTION idmint_{{.Name}}_from_text(s text) RETURNS bigint
LANGUAGE plpgsql {{template "options"}} AS $$
DECLARE
  id numeric := 0;
BEGIN
  IF s COLLATE "C" !~ '^[0-9A-Za-z]{11}$' THEN
    RAISE invalid_text_representation USING MESSAGE = format('%L is not 11 Base62 characters', s);
  END IF;
  FOR i IN 1..11 LOOP
    id := id * 62 + strpos({{$digits}}, substr(s, i, 1) COLLATE "C") - 1;
  END LOOP;
  RETURN id; -- an error past 2^63-1
END $$;

-- NULL for a negative id.
CREATE OR REPLACE FUNCTION idmint_{{.Name}}_to_text(id bigint) RETURNS text
LANGUAGE sql {{template "options"}} AS $$
  SELECT string_agg(substr({{$digits}}, mod(div(id, 62.0 ^ i), 62)::int + 1, 1), '' ORDER BY i DESC)
  FROM generate_series(0, 10) AS i WHERE id >= 0
$$;
{{end}}
-- The start of the id's tick, or NULL for an invalid id and for a key as small as a serial.
CREATE OR REPLACE FUNCTION idmint_{{.Name}}_time(id bigint) RETURNS timestamptz
LANGUAGE sql {{template "options"}} AS $$
  SELECT {{template "time"}}
  FROM (SELECT (id >> {{.Shift}})::numeric * {{.TickNs}} + {{.EpochNs}}) AS unix (ns)
  WHERE id BETWEEN {{.FirstDated}} AND {{.MaxID}}
$$;

-- The lowest id of t's tick, clamped to the ids that have a time. So it is above every serial key.
CREATE OR REPLACE FUNCTION idmint_{{.Name}}_min_at(t timestamptz) RETURNS bigint
LANGUAGE sql {{template "options"}} AS $$
  SELECT CASE
    WHEN ns >= ({{.MaxBigintTick}} + 1.0) * {{.TickNs}} THEN {{.MaxID}}
    ELSE greatest(div(greatest(ns, 0), {{.TickNs}})::bigint << {{.Shift}}, {{.FirstDated}})
  END
  {{template "nanoseconds" .}}
$$;

  IF installed <> {{template "readings" .}} THEN
    RAISE 'idmint: the functions for {{.Name}} are installed for another layout or epoch, and this script would move every time'
      USING HINT = 'Give the same --layout and --epoch. For a second layout, set search_path to another schema.';
  ELSIF affected IS NOT NULL THEN
    RAISE WARNING 'idmint: keys below {{.FirstDated}} have no time; if there are any, rebuild %', affected;
  END IF;
{{end -}}
{{template "end"}}
