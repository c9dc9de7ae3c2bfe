{{- /* The functions for the text of package typed. */ -}}

{{- define "prefix pattern"}}[a-z]([a-z_]{0,61}[a-z]){0,1}{{end -}}

{{- define "bad prefix" -}}
RAISE invalid_parameter_value USING MESSAGE = format('the prefix %L is not 1 to 63 of a-z and _, with a letter first and last', prefix);
{{- end -}}

{{- define "masked" -}}
IF s COLLATE "C" ~ '^{{template "prefix pattern"}}_[0-9A-Za-z]{22}([0-9A-Za-z]{11}){0,1}$' THEN
    RAISE invalid_text_representation USING MESSAGE = format('%L is a masked id; use %s, which "idmint schema postgres masks" installs',
      s, CASE length(split_part(s COLLATE "C", '_', -1)) WHEN 22 THEN 'idmint_unmask' ELSE 'idmint_unmask_uuid' END);
{{- end -}}

{{- define "typed lustid"}}{{$digits := "'123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz'"}}
-- Reads a typed id with any prefix, such as usr_19Dk3Vz7Hqa.
CREATE OR REPLACE FUNCTION idmint_lustid_from_typed(s text) RETURNS bigint
LANGUAGE plpgsql {{template "options"}} AS $$
DECLARE
  id numeric := 0;
BEGIN
  {{template "masked"}}
  ELSIF s COLLATE "C" !~ '^{{template "prefix pattern"}}_[1-9A-HJ-NP-Za-km-z]{11}$' THEN
    RAISE invalid_text_representation USING MESSAGE = format('%L is not a prefix, _ and 11 Base58 characters', s);
  END IF;
  FOR i IN length(s) - 10 .. length(s) LOOP
    id := id * 58 + strpos({{$digits}}, substr(s, i, 1) COLLATE "C") - 1;
  END LOOP;
  RETURN id; -- an error past 2^63-1
END $$;

-- NULL for a negative id.
CREATE OR REPLACE FUNCTION idmint_lustid_to_typed(id bigint, prefix text) RETURNS text
LANGUAGE plpgsql {{template "options"}} AS $$
DECLARE
  digits text := '';
BEGIN
  IF prefix COLLATE "C" !~ '^{{template "prefix pattern"}}$' THEN
    {{template "bad prefix"}}
  ELSIF id < 0 THEN
    RETURN NULL;
  END IF;
  FOR i IN 1..11 LOOP
    digits := substr({{$digits}}, mod(id, 58)::int + 1, 1) || digits;
    id := id / 58;
  END LOOP;
  RETURN prefix || '_' || digits;
END $$;
{{end -}}

{{- define "typed uuid"}}{{$digits := "'0123456789abcdefghjkmnpqrstvwxyz'"}}
-- Reads a TypeID with any prefix or none, such as usr_01hk153x00e008000000000000.
CREATE OR REPLACE FUNCTION idmint_uuidv7_from_typed(s text) RETURNS uuid
LANGUAGE plpgsql {{template "options"}} AS $$
DECLARE
  bits varbit := B'';
BEGIN
  {{template "masked"}}
  ELSIF s COLLATE "C" !~ '^({{template "prefix pattern"}}_){0,1}[0-7][0-9a-hjkmnp-tv-z]{25}$' THEN
    RAISE invalid_text_representation USING MESSAGE = format('%L is not a TypeID: a prefix, _ and 26 lowercase Base32 characters', s);
  END IF;
  FOR i IN length(s) - 25 .. length(s) LOOP
    bits := bits || (strpos({{$digits}}, substr(s, i, 1) COLLATE "C") - 1)::bit(5);
  END LOOP;
  RETURN encode(int8send(substring(bits FROM 3 FOR 64)::bigint) || int8send(substring(bits FROM 67)::bigint), 'hex')::uuid;
END $$;

-- With an empty prefix there is no _.
CREATE OR REPLACE FUNCTION idmint_uuidv7_to_typed(id uuid, prefix text) RETURNS text
LANGUAGE plpgsql {{template "options"}} AS $$
DECLARE
  bits CONSTANT varbit := B'00' || ('x' || replace(id::text, '-', ''))::bit(128);
  digits text := '';
BEGIN
  IF prefix COLLATE "C" !~ '^({{template "prefix pattern"}}){0,1}$' THEN
    {{template "bad prefix"}}
  END IF;
  FOR i IN 0..25 LOOP
    digits := digits || substr({{$digits}}, substring(bits FROM 5 * i + 1 FOR 5)::bit(5)::int + 1, 1);
  END LOOP;
  RETURN concat_ws('_', nullif(prefix, ''), digits);
END $$;
{{end -}}
