{{- /* A block that installs or upgrades the function. It takes no lock that a caller needs, unless it rewinds. */ -}}
DECLARE
  fleet_namespace CONSTANT text := {{.NamespaceLiteral}};
  worker bigint := {{with .Worker}}{{.}};{{else}}NULL; -- that of the installed function, or else 0{{end}}
  purpose_format CONSTANT text := '{{.Purpose "%s"}}';
  home CONSTANT text := {{.HomeLiteral}};

  function_name text;
  sequence_name text;
  tick_name text;
  reserve_name text;
  last_name text;
  lease_table text;
  holder text;
  purpose text;
  first_value bigint;
  last_value bigint;
  installed text; -- the purpose of the function that is there already
  installed_worker bigint;
  former_workers bigint[];
  owner_role regrole;
  object record;
  used_tick bigint;
  clock_tick CONSTANT bigint := {{.ClockTick}};
  state bigint;
BEGIN
  IF current_setting('server_version_num')::int < 140000 THEN
    RAISE 'idmint: this is PostgreSQL %, but 14 or later is needed', current_setting('server_version');
  ELSIF home IS NULL THEN
    RAISE 'idmint: search_path names no schema to install into';
  ELSIF clock_tick NOT BETWEEN 1 AND {{.LastTick}} THEN
    RAISE 'idmint: the time, %, is outside the range of {{.Format}}', clock_timestamp();
  END IF;
  function_name := format('%I.%I', home, '{{.Name}}');
  sequence_name := format('%I.%I', home, '{{.Name}}_seq');
  tick_name := format('%I.%I', home, '{{.Name}}_tick'::name);
  reserve_name := format('%I.%I', home, '{{.Name}}_reserve'::name);
  last_name := format('%I.%I', home, '{{.Name}}_last'::name);
  holder := 'postgres:' || function_name;
  IF holder !~ '^[ -~]{1,100}$' THEN
    holder := 'postgres:' || encode(sha256(convert_to(function_name, 'UTF8')), 'hex');
  END IF;

  -- A reservation in another table than the one that the Go processes use would protect nothing.
  -- So where the database has several, search_path must have been set to lead to one.
  PERFORM pg_advisory_xact_lock({{.LeaseTableLock}});
  SELECT string_agg(format('%I.idmint_leases', nspname), ', ' ORDER BY nspname) AS names, count(*) AS total,
    count(*) FILTER (WHERE nspname = ANY (current_schemas(false))) AS on_path INTO object
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE relname = 'idmint_leases' AND relpersistence <> 't';
  IF object.on_path > 1 OR object.total > object.on_path AND current_setting('search_path') ~ '[$]user' THEN
    RAISE 'idmint: search_path does not say which lease table to use; the database has %', object.names
      USING HINT = 'Set search_path to the one schema in which the Go processes keep their leases.';
  ELSIF object.on_path = 0 THEN
    {{.LeaseTable}};
  END IF;
  SELECT format('%s.idmint_leases', relnamespace::regnamespace) INTO lease_table
  FROM pg_class WHERE oid = to_regclass('idmint_leases') AND relpersistence = 'p';
  IF lease_table IS NULL THEN
    RAISE 'idmint: idmint_leases is unlogged or temporary, so a crash would lose the reservation';
  END IF;

  -- Choose the worker. One that the function has left may be another database's, or have made ids ahead of the clock.
  SELECT coalesce(substring(prosrc FROM '{{.PurposePattern}}'), 'something else'), substring(prosrc FROM 'former workers: ([{][0-9,]*[}])'), proowner
  INTO installed, former_workers, owner_role FROM pg_proc WHERE oid = to_regprocedure(function_name || '()');
  installed_worker := substring(installed FROM '{{.WorkerPattern}}');
  worker := coalesce(worker, installed_worker, 0);
  purpose := format(purpose_format, worker);
  former_workers := coalesce(former_workers, '{}') || array_remove(ARRAY[nullif(installed_worker, worker)], NULL);
  IF installed <> format(purpose_format, installed_worker) THEN
    RAISE 'idmint: %() already makes %, but this script is for %', function_name, installed, purpose
      USING HINT = 'Choose another name with --function.';
  ELSIF worker = ANY (former_workers) THEN
    RAISE 'idmint: %() has left worker % for good', function_name, worker USING HINT = 'Choose another with --worker, or give none.';
  ELSIF installed IS NULL AND to_regclass(sequence_name) IS NOT NULL
      AND NOT EXISTS (SELECT FROM idmint_leases WHERE namespace = fleet_namespace AND strpos(value, to_jsonb(holder)::text) > 0) THEN
    RAISE 'idmint: % exists already, and may count the ticks of another layout', sequence_name
      USING HINT = 'Choose another name with --function, or drop the sequence if nothing uses it.';
  ELSIF NOT has_table_privilege(owner_role, lease_table, 'SELECT') THEN
    RAISE 'idmint: %, which owns %(), cannot read %', owner_role, function_name, lease_table
      USING HINT = 'Grant it SELECT, INSERT and UPDATE on that table.';
  END IF;

  -- The sequence holds (tick << {{.SequenceShift}}) + n. Only n from first_value to last_value becomes an id. The other
  -- values are taken by calls that wait for the next tick, and so cannot carry into it.
{{- if .Direct}} The gaps at both ends
  -- keep such calls from values that the function's previous version, still running, takes for its own.
  first_value := CASE worker WHEN 0 THEN 0 ELSE greatest(worker * {{.Counters}}, {{.Counters}} + {{.Gap}}) END;
  last_value := least((worker + 1) * {{.Counters}} - 1, {{.LowMask}} - {{.Gap}});
{{- else}}
  first_value := 0;
  last_value := {{.Counters}} - 1;
{{- end}}
  FOR object IN SELECT name FROM unnest(ARRAY[sequence_name, last_name]) AS name LOOP
    IF to_regclass(object.name) IS NULL THEN
      EXECUTE format('CREATE SEQUENCE %s AS bigint MINVALUE {{.Unset}} CACHE 1 NO CYCLE', object.name);
      IF installed IS NOT NULL THEN
        EXECUTE format('ALTER SEQUENCE %s OWNER TO %s', object.name, owner_role);
      END IF;
    ELSIF NOT EXISTS (SELECT FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid WHERE c.oid = object.name::regclass
        AND (s.seqmin, s.seqincrement, s.seqcache, s.seqcycle, c.relpersistence) = ({{.Unset}}, 1, 1, false, 'p')) THEN
      RAISE 'idmint: % is not the sequence that this script creates, or it was altered', object.name
        USING HINT = 'Undo the change, or choose another name with --function.';
    END IF;
  END LOOP;

  FOR object IN SELECT *, (SELECT prosrc FROM pg_proc WHERE oid = to_regprocedure(signature)) AS old_body FROM (VALUES
    (reserve_name || '(boolean)', reserve_name || '(create_namespace boolean)', 'SET search_path = pg_catalog, pg_temp', $body$
{{template "reserve.sql" .}}$body$),
    (tick_name || '()', tick_name || '()', 'SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off', $body$
{{template "tick.sql" .}}$body$),
    (function_name || '()', function_name || '()', '', $body$
{{template "next.sql" .}}$body$)
  ) AS functions (signature, header, options, body) LOOP
    IF object.old_body !~ 'Installed by idmint|{{.PurposePattern}}' THEN
      RAISE 'idmint: % exists already', object.signature USING HINT = 'Choose another name with --function.';
    END IF;
    EXECUTE format('CREATE OR REPLACE FUNCTION %s RETURNS bigint LANGUAGE plpgsql VOLATILE %s AS %L', object.header, object.options,
      format(object.body, {{.Arguments}}));
    IF object.old_body IS NULL THEN
      -- The privileges of the sequence decide who can make ids.
      EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', object.signature);
      IF installed IS NOT NULL THEN
        EXECUTE format('ALTER FUNCTION %s OWNER TO %s', object.signature, owner_role);
      END IF;
    END IF;
  END LOOP;

  -- Only a first install creates the namespace. In a copy of the schema, replication may still bring its records.
  EXECUTE format('SELECT %s($1)', reserve_name) INTO used_tick USING installed IS NULL;
  IF used_tick >= {{.LastTick}} THEN
    RAISE 'idmint: the namespace "%" has no time left for worker %', fleet_namespace, worker;
  ELSIF used_tick - clock_tick > {{.TicksInAMinute}} THEN
    RAISE WARNING 'idmint: the floor or the old mark of worker % is % ahead of the clock, and so ids will be until then',
      worker, date_trunc('second', (used_tick - clock_tick) * interval '{{.TickSeconds}} seconds');
  END IF;

  EXECUTE format('SELECT s.last_value FROM %s AS s', sequence_name) INTO state;
{{- if .Rewind}}
  IF worker IS NOT DISTINCT FROM installed_worker AND (state >> {{.SequenceShift}}) - clock_tick > {{.TicksInAMinute}} THEN
    RAISE 'idmint: worker % made the ids that are ahead of the clock, and would repeat them', worker
      USING HINT = 'Choose another with --worker.';
  ELSIF worker <> installed_worker THEN
  -- The new worker has made no ids, so it can start at the clock. Unlike setval, this is undone by a rollback.
  {{template "try"}}
    EXECUTE format('ALTER SEQUENCE %s RESTART WITH {{.Rewound}}', sequence_name);
    {{template "or try again"}}
  END IF;
{{- else}}
  IF state >= 0 AND worker IS DISTINCT FROM installed_worker THEN
    -- The tick that is open may belong to the new worker's last holder. Leave it as any caller would.
    PERFORM nextval(sequence_name);
    EXECUTE format('SELECT %s()', tick_name);
  END IF;
{{- end}}
END;
{{- /* no newline */ -}}
