{{- /* The body of the function that writes package fleet's records. */ -}}
-- Installed by idmint, for its own use. It reserves the worker, and returns the last tick that others may have used.
DECLARE
  fleet_namespace CONSTANT text := {{.Quoted "fleet_namespace"}};
  layout CONSTANT jsonb := '{{.Layout}}';
  -- A lease record is "idmint/1", the CRC-32 of a JSON object, and that object.
  record_of CONSTANT text := $record$
    WITH RECURSIVE crc (bits, state) AS (
      SELECT 0, 4294967295
      UNION ALL
      SELECT bits + 1, (state >> 1) # ((state # get_bit(convert_to($1, 'UTF8'), bits)) & 1) * 3988292384
      FROM crc WHERE bits < 8 * length(convert_to($1, 'UTF8'))
    )
    SELECT 'idmint/1 ' || lpad(to_hex(state # 4294967295), 8, '0') || ' ' || $1 FROM crc ORDER BY bits DESC LIMIT 1
  $record$;
  stored record;
  encoded text;
  shared jsonb;
  own jsonb := '{"worker": {{.Bare "worker"}}, "mark": -1, "version": 0}';
  own_stored text;
  fields jsonb;
BEGIN
  -- Each round reads both records, and writes one unless another writer came first.
  FOR round IN 1..100 LOOP
    FOR stored IN SELECT name, value FROM {{.Bare "lease_table"}} WHERE namespace = fleet_namespace AND name IN ('namespace', '{{.Bare "worker"}}') LOOP
      EXECUTE record_of INTO encoded USING substr(stored.value, 19);
      IF stored.value <> encoded THEN
        RAISE 'idmint: the record "%%" of the namespace "%%" is damaged, or from a newer release', stored.name, fleet_namespace;
      ELSIF stored.name = 'namespace' THEN
        shared := substr(encoded, 19);
      ELSE
        own := substr(encoded, 19);
        own_stored := encoded;
      END IF;
    END LOOP;

    IF shared IS NULL THEN
      IF (SELECT bool_and(name <> 'namespace') FROM {{.Bare "lease_table"}} WHERE namespace = fleet_namespace) THEN
        RAISE 'idmint: the namespace "%%" has records for workers, but its own record is missing', fleet_namespace;
      ELSIF NOT create_namespace THEN
        RETURN 0;
      END IF;
      fields := layout || '{"floor": -1, "version": 1}';
    ELSIF NOT shared @> layout THEN
      RAISE 'idmint: the namespace "%%" holds another format or layout', fleet_namespace
        USING DETAIL = format('It holds %%s, but the function is for %%s.', shared, layout),
          HINT = 'Give the kind, --worker-bits, --layout and --epoch that the Go processes use.';
    ELSIF own->>'worker' IS DISTINCT FROM '{{.Bare "worker"}}' THEN
      RAISE 'idmint: the record "{{.Bare "worker"}}" of the namespace "%%" is damaged: it is for worker %%', fleet_namespace, own->>'worker';
    ELSIF (own->>'mark')::bigint < {{.Format.MaxTick}} THEN
      -- After the store has lost writes, a forgotten lease may reach up to "resume".
      fields := jsonb_build_object('worker', {{.Bare "worker"}}, 'mark', {{.Format.MaxTick}}, 'reserved', true, 'holder', {{.Quoted "holder"}}, 'window_ms', 0,
        'after', greatest((own->>'mark')::bigint, (shared->>'resume')::bigint - 1), 'version', (own->>'version')::numeric + 1);
    ELSIF own @> jsonb_build_object('reserved', true, 'holder', {{.Quoted "holder"}}) THEN
      RETURN greatest(0, (shared->>'floor')::bigint, (own->>'after')::bigint);
    ELSE
      RAISE 'idmint: worker {{.Bare "worker"}} of the namespace "%%" is reserved for %%', fleet_namespace, own->'holder'
        USING HINT = 'Choose another with --worker.';
    END IF;

    IF EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = {{.Quoted "lease_table"}}::regclass) THEN
      RAISE 'idmint: this database subscribes to its lease table, and no reservation of worker {{.Bare "worker"}} has arrived'
        USING HINT = format('With the publisher as the store, run: idmint workers reserve {{.Bare "worker"}} --holder %%L --namespace %%L', {{.Quoted "holder"}}, fleet_namespace);
    END IF;
    EXECUTE record_of INTO encoded USING (fields || jsonb_build_object('token', gen_random_uuid()))::text;
    INSERT INTO {{.Bare "lease_table"}} AS l (namespace, name, value) VALUES (fleet_namespace, coalesce(fields->>'worker', 'namespace'), encoded)
      ON CONFLICT (namespace, name) DO UPDATE SET value = excluded.value WHERE l.value = own_stored;
  END LOOP;
  RAISE 'idmint: the record of worker {{.Bare "worker"}} of the namespace "%%" keeps changing', fleet_namespace;
END
