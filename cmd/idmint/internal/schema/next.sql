{{- /* The body of the function that makes ids. Like tick.sql and reserve.sql, it is a string for format(). */ -}}
-- Installed by idmint. These are read by its script:
-- purpose CONSTANT text := {{.Quoted "purpose"}}; former workers: {{.Bare "former_workers"}}
DECLARE
  v bigint := nextval({{.Quoted "sequence_name"}});
BEGIN
{{- if .Direct}}
  -- The value is an id if it is one of the worker's, and its tick is the present one or the next.
  IF {{template "usable" .}}
      AND abs(date_part('epoch', clock_timestamp()) - {{.EpochSeconds}}::float8 - (v >> {{.SequenceShift}})::float8 * {{.TickSeconds}}::float8) < {{.TickSeconds}}::float8 THEN
    RETURN v;
  END IF;
{{- end}}
  RETURN {{.Bare "tick_name"}}();
END
{{- define "usable"}}(v & {{.LowMask}}) BETWEEN {{.Bare "first_value"}} AND {{.Bare "last_value"}}{{end}}
