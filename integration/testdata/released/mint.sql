-- +goose Up
-- +goose StatementBegin
-- Installs idmint_next(), which makes ids for a bigint column. It needs PostgreSQL 14 or later.
-- Running it again is safe. A role that inserts needs: GRANT USAGE, UPDATE ON SEQUENCE idmint_next_seq TO role;
DO $install$
DECLARE
  fleet_namespace CONSTANT text := 'orders';
  layout CONSTANT jsonb := '{"format": "lustid", "epoch": "2026-01-01T00:00:00Z", "tick_ns": 4000000, "time_bits": 40, "worker_bits": 10, "counter_bits": 13, "worker_last": false}';
  purpose CONSTANT text := 'lustid (epoch 2026-01-01T00:00:00Z, tick 4ms, 40 time, 10 worker and 13 counter bits) as worker 1023 of the namespace "orders"';

  home CONSTANT text := current_schema();
  function_name text;
  sequence_name text;
  holder text;
  installed text;
  tables record;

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
  record_key text;
  fields jsonb;
  stored text;
  expected text;

  used_tick bigint; -- the function makes no id up to this tick
  clock_tick bigint := div(extract(epoch FROM clock_timestamp()) * 1e9 - (1767225600 * 1e9 + 0), 4000000);
  state bigint;
BEGIN
  IF current_setting('server_version_num')::int < 140000 THEN
    RAISE 'idmint: this is PostgreSQL %, but 14 or later is needed', current_setting('server_version');
  ELSIF home IS NULL THEN
    RAISE 'idmint: search_path names no schema to install into';
  ELSIF clock_tick NOT BETWEEN 1 AND 1099511627775 THEN
    RAISE 'idmint: the time, %, is outside the range of lustid (epoch 2026-01-01T00:00:00Z, tick 4ms, 40 time, 10 worker and 13 counter bits)', clock_timestamp();
  END IF;
  function_name := format('%I.%I', home, 'idmint_next');
  sequence_name := format('%I.%I', home, 'idmint_next_seq');
  holder := 'postgres:' || function_name;
  IF holder !~ '^[ -~]{1,100}$' THEN
    holder := 'postgres:' || encode(sha256(convert_to(function_name, 'UTF8')), 'hex');
  END IF;

  -- A reservation in another table than the one that the Go processes use would protect nothing.
  -- So where the database has several, search_path must have been set to lead to one.
  PERFORM pg_advisory_xact_lock(115880053272180);
  SELECT string_agg(format('%I.idmint_leases', nspname), ', ' ORDER BY nspname) AS names, count(*) AS total,
    count(*) FILTER (WHERE nspname = ANY (current_schemas(false))) AS on_path INTO tables
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE relname = 'idmint_leases' AND relpersistence <> 't';
  IF tables.on_path > 1 OR tables.total > tables.on_path AND current_setting('search_path') ~ '[$]user' THEN
    RAISE 'idmint: search_path does not say which lease table to use; the database has %', tables.names
      USING HINT = 'Set search_path to the one schema in which the Go processes keep their leases.';
  ELSIF tables.on_path = 0 THEN
    CREATE TABLE IF NOT EXISTS idmint_leases (
      namespace text COLLATE "C" NOT NULL,
      name text COLLATE "C" NOT NULL,
      value text COLLATE "C" NOT NULL,
      PRIMARY KEY (namespace, name)
    );
  ELSIF (SELECT relpersistence FROM pg_class WHERE oid = to_regclass('idmint_leases')) <> 'p' THEN
    RAISE 'idmint: idmint_leases is unlogged or temporary, so a crash would lose the reservation';
  END IF;

  SELECT coalesce(substring(p.prosrc FROM 'purpose CONSTANT text := ''([^'']*)'''), 'something else') INTO installed
  FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
  WHERE n.nspname = home AND p.proname = 'idmint_next' AND p.pronargs = 0;
  IF installed <> purpose THEN
    RAISE 'idmint: %() already makes %, but this script is for %', function_name, installed, purpose
      USING HINT = 'Choose another name with --function.';
  END IF;

  -- Create the namespace's record and the worker's if they are absent, then lock and check each.
  FOREACH record_key IN ARRAY ARRAY['namespace', '1023'] LOOP
    IF record_key = 'namespace' THEN
      fields := layout || '{"floor": -1}';
      IF (SELECT bool_and(name <> 'namespace') FROM idmint_leases WHERE namespace = fleet_namespace) THEN
        RAISE 'idmint: the namespace "%" has records for workers, but its own record is missing', fleet_namespace;
      END IF;
    ELSE
      fields := '{"worker": 1023, "mark": -1}';
    END IF;
    EXECUTE record_of INTO stored USING (fields || jsonb_build_object('version', 1, 'token', gen_random_uuid()))::text;
    INSERT INTO idmint_leases (namespace, name, value) VALUES (fleet_namespace, record_key, stored)
      ON CONFLICT (namespace, name) DO NOTHING;
    SELECT value INTO STRICT stored FROM idmint_leases WHERE namespace = fleet_namespace AND name = record_key FOR UPDATE;
    EXECUTE record_of INTO expected USING substr(stored, 19);
    IF stored <> expected THEN
      RAISE 'idmint: the record "%" of the namespace "%" is damaged, or from a newer release', record_key, fleet_namespace;
    END IF;
    fields := substr(stored, 19);
    IF record_key = 'namespace' THEN
      IF NOT fields @> layout THEN
        RAISE 'idmint: the namespace "%" holds another format or layout', fleet_namespace
          USING DETAIL = format('It holds %s, but this script is for %s.', fields - '{floor,version,token}'::text[], layout),
            HINT = 'Give the kind, --worker-bits, --layout and --epoch that the Go processes use.';
      END IF;
      used_tick := fields->>'floor';
    END IF;
  END LOOP;

  -- Reserve the worker, by moving its mark to the last tick of the format.
  IF fields->>'worker' IS DISTINCT FROM '1023' THEN
    RAISE 'idmint: the record "1023" of the namespace "%" is damaged: it is for worker %', fleet_namespace, fields->>'worker';
  ELSIF (fields->>'mark')::bigint < 1099511627775 THEN
    IF installed IS NULL AND to_regclass(sequence_name) IS NOT NULL THEN
      RAISE 'idmint: % exists already, and may count the ticks of another layout', sequence_name
        USING HINT = 'Choose another name with --function, or drop the sequence if nothing uses it.';
    END IF;
    fields := jsonb_build_object('worker', 1023, 'mark', 1099511627775, 'after', fields->'mark', 'reserved', true,
      'holder', holder, 'window_ms', 0, 'version', (fields->>'version')::numeric + 1, 'token', gen_random_uuid());
    EXECUTE record_of INTO stored USING fields::text;
    UPDATE idmint_leases SET value = stored WHERE namespace = fleet_namespace AND name = '1023';
  ELSIF NOT fields @> jsonb_build_object('reserved', true, 'holder', holder) THEN
    RAISE 'idmint: worker 1023 of the namespace "%" is reserved for %', fleet_namespace, fields->'holder'
      USING HINT = 'Choose another with --worker.';
  END IF;
  used_tick := greatest(used_tick, (fields->>'after')::bigint);

  -- The sequence is negative until this script sets it. A copy of the schema without its
  -- data has no reservation, and this keeps the function from making ids there.
  IF to_regclass(sequence_name) IS NULL THEN
    EXECUTE format('CREATE SEQUENCE %s AS bigint MINVALUE -1099511627776 CACHE 1 NO CYCLE', sequence_name);
  END IF;
  IF NOT EXISTS (SELECT FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid WHERE c.oid = sequence_name::regclass
      AND (s.seqmin, s.seqincrement, s.seqcache, s.seqcycle, c.relpersistence) = (-1099511627776, 1, 1, false, 'p')) THEN
    RAISE 'idmint: % is not the sequence that this script creates, or it was altered', sequence_name
      USING HINT = 'Undo the change, or choose another name with --function.';
  END IF;
  EXECUTE format('SELECT last_value FROM %s', sequence_name) INTO state;
  IF state < 0 THEN
    used_tick := greatest(used_tick, clock_tick - 1);
  END IF;
  IF used_tick >= 1099511627775 THEN
    RAISE 'idmint: the namespace "%" has no time left for worker 1023', fleet_namespace;
  ELSIF state < ((used_tick << 23) | 8192) THEN
    PERFORM pg_advisory_xact_lock(1768189289, sequence_name::regclass::int);
    EXECUTE format('SELECT setval(%L, greatest(last_value, $1)) FROM %1$s', sequence_name)
      USING (used_tick << 23) | 8192;
    IF used_tick - clock_tick > 15000 THEN
      RAISE WARNING 'idmint: the floor or the old mark of worker 1023 is % ahead of the clock, and so ids will be until then',
        date_trunc('second', (used_tick - clock_tick) * interval '0.004 seconds');
    END IF;
  END IF;

  EXECUTE format('CREATE OR REPLACE FUNCTION %s() RETURNS bigint LANGUAGE plpgsql VOLATILE AS %L', function_name, format($function$
DECLARE
  -- The sequence holds (tick << 23) | counter. Only the counters below 8192 become ids.
  -- The others are taken by calls that wait for the next tick, and so cannot carry into it.
  v bigint := nextval(%1$L);
BEGIN
  IF (v & 8388607) < 8192 AND clock_timestamp() < timestamptz '2026-01-01 00:00:00.004+00' + (v >> 23) * interval '0.004 seconds' THEN
    RETURN v | 8380416;
  END IF;

  -- The tick is over or used up. One call at a time may open another, and only a later one.
  DECLARE
    purpose CONSTANT text := %2$L;
    tick bigint;
    counter bigint;
    clock_tick bigint;
  BEGIN
    PERFORM pg_advisory_xact_lock(1768189289, %1$L::regclass::int);
    v := nextval(%1$L);
    IF v < 0 THEN
      RAISE object_not_in_prerequisite_state USING MESSAGE = 'idmint: the sequence ' || %1$L || ' was reset, or copied without its value',
        HINT = 'Run the script from "idmint schema --mint" again. It is for ' || purpose || '.';
    END IF;
    tick := v >> 23;
    clock_tick := div(extract(epoch FROM clock_timestamp()) * 1e9 - (1767225600 * 1e9 + 0), 4000000);
    IF tick < clock_tick THEN
      tick := clock_tick;
      counter := floor(random() * 8192);
    ELSIF (v & 8388607) >= 8192 THEN
      IF tick > clock_tick THEN
        PERFORM pg_sleep(0.004); -- so that load cannot push ids ever further ahead of the clock
      END IF;
      tick := tick + 1;
      counter := 0;
    END IF;
    IF tick > 1099511627775 THEN
      RAISE datetime_field_overflow USING MESSAGE = 'idmint: the time is past the end of ' || purpose;
    ELSIF counter IS NOT NULL THEN
      v := setval(%1$L, (tick << 23) | counter);
    END IF;
    -- Leaving the block by an exception releases the lock now, instead of at the commit.
    RAISE SQLSTATE 'ID001';
  EXCEPTION WHEN SQLSTATE 'ID001' THEN
    RETURN v | 8380416;
  END;
END
$function$, sequence_name, purpose));
  IF installed IS NULL THEN
    -- The privileges of the sequence decide who can make ids.
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s() TO PUBLIC', function_name);
  END IF;
END
$install$;
-- +goose StatementEnd
