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
