{{- /* A script for PostgreSQL is one DO statement, so that it is one transaction in every migration tool. */ -}}

{{- define "begin" -}}
-- +goose Up
-- +goose StatementBegin
{{- end -}}

{{- define "end" -}}
END
$idmint$;
-- +goose StatementEnd
{{- end -}}

{{- /* Statements between these two wait for their locks only briefly, since inserts queue behind them. */ -}}

{{- define "try" -}}
<<attempts>> DECLARE
    usual_timeout CONSTANT text := current_setting('lock_timeout');
  BEGIN FOR attempt IN 1..100 LOOP BEGIN
    PERFORM set_config('lock_timeout', '100ms', true);
{{- end -}}

{{- define "or try again" -}}
    PERFORM set_config('lock_timeout', usual_timeout, true);
    EXIT attempts;
  EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    PERFORM pg_sleep(0.5);
  END; END LOOP;
    RAISE lock_not_available USING MESSAGE = 'idmint: other transactions kept their locks for a minute, so nothing was changed',
      HINT = 'Run this again when they have ended. pg_stat_activity lists them.';
  END;
{{- end -}}
