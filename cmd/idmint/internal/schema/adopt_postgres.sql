{{template "begin"}}
-- Gives new rows their keys from {{.Script.Function}}(). Old keys and foreign keys stay as they are, and no table is
-- rewritten or scanned. It is one statement, so it takes effect wholly or not at all. Run it as the tables' owner, in
-- a migration of its own: the tables are locked from step 3 until the commit.
--
-- First change any program that names the old sequence, or asks pg_get_serial_sequence for it. RETURNING and
-- lastval() give a new row's key.{{if gt .Script.Format.MaxID 9007199254740992}} It can be above 2^53, so send it to JavaScript as a string.{{end}}
{{- range .Notes}}
-- {{.}}.
{{- end}}
{{- range .Tables}}
--
-- {{.Key}} {{or .Counter "has that default already"}}.
{{- range .Notes}}
--   {{.}}
{{- end}}
{{- end}}
DO $idmint$
BEGIN

-- Step 1: install the function, as "idmint schema --mint" does. The steps for your tables are at the end.
{{template "install.sql" .Script}}

-- Step 2: let every role that can insert into the tables call the function.
DECLARE
  missing_grants CONSTANT text := $grants$
{{template "grants.sql"}}  $grants$;
  target text;
  statement text;
BEGIN
  FOREACH target IN ARRAY ARRAY[{{range $i, $t := .Tables}}{{if $i}}, {{end}}{{.Key.RegclassLiteral}}{{end}}] LOOP
    FOR statement IN EXECUTE missing_grants USING target, {{.Script.HomeLiteral}}, '{{.Script.Name}}' LOOP
      EXECUTE statement;
    END LOOP;
    FOR statement IN EXECUTE missing_grants USING target, {{.Script.HomeLiteral}}, '{{.Script.Name}}' LOOP
      RAISE 'idmint: a role could no longer insert into %. Have the owner run: %', target, statement;
    END LOOP;
  END LOOP;
END;
{{if .ChangesTables}}
-- Step 3: change the tables. The first lock only waits for a vacuum to yield. Inserts queue behind the others,
-- so each attempt gives up on those after a moment.
  LOCK TABLE {{range $i, $t := .Tables}}{{if $i}}, {{end}}{{.Key.PostgresTable}}{{end}} IN SHARE UPDATE EXCLUSIVE MODE;
  {{template "try"}}
{{- range .Tables}}
{{- if .Counter}}

    -- Swap the default of {{.Key}}.
{{- if .Identity}}
    ALTER TABLE {{.Key.PostgresTable}} ALTER {{.Key.PostgresName}} DROP IDENTITY IF EXISTS;
{{- end}}
    ALTER TABLE {{.Key.PostgresTable}} ALTER {{.Key.PostgresName}} SET DEFAULT {{$.Script.Qualified ""}}();
{{- end}}
{{- if .Check}}

    -- Refuse the zero id, which a writer that forgot its id sends. NOT VALID skips the rows that exist.
    BEGIN
      ALTER TABLE {{.Key.PostgresTable}} ADD CONSTRAINT {{$.CheckName}} CHECK ({{.Check}}) NOT VALID;
    EXCEPTION WHEN duplicate_object THEN NULL;
    END;
{{- end}}
{{- end}}
{{- range .Tables}}{{range .Sequences}}

    -- Retire the old sequence, unless another column still uses it.
    BEGIN
      DROP SEQUENCE {{.}};
    EXCEPTION WHEN dependent_objects_still_exist OR undefined_table THEN NULL;
    END;
{{- end}}{{end}}

    {{template "or try again"}}
{{end -}}
{{template "end"}}
