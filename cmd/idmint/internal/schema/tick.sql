{{- /* The body of the function that finishes what next.sql cannot. It has its owner's rights. */ -}}
-- Installed by idmint, for its own use.
DECLARE
  -- This fails for a caller that has no right to the sequence, since it has taken no value.
  v bigint := currval({{.Quoted "sequence_name"}});
  tick bigint := v >> {{.SequenceShift}};
  clock_tick bigint;
  used_tick bigint := 0; -- no id may be made up to this tick
  shared jsonb;
  own jsonb;
  col record;
  largest bigint;
BEGIN
  -- Obey the namespace's floor, and reserve the worker again if its record was lost.
  BEGIN
    SELECT (SELECT substr(value, 19) FROM {{.Bare "lease_table"}} WHERE namespace = {{.Quoted "fleet_namespace"}} AND name = 'namespace'),
      (SELECT substr(value, 19) FROM {{.Bare "lease_table"}} WHERE namespace = {{.Quoted "fleet_namespace"}} AND name = '{{.Bare "worker"}}') INTO shared, own;
    used_tick := greatest(0, (shared->>'floor')::bigint, (own->>'after')::bigint);
    -- While no process has taken the worker, one caller writes its record and the others need not wait.
    IF shared IS NOT NULL AND (CASE WHEN own IS NULL THEN pg_try_advisory_xact_lock({{.LockClass}} + 1, {{.Quoted "sequence_name"}}::regclass::int)
        ELSE tick <= used_tick OR own->'reserved' IS NULL OR own->>'holder' <> {{.Quoted "holder"}} END) THEN
      used_tick := {{.Bare "reserve_name"}}(false);
    END IF;
  EXCEPTION
    WHEN undefined_table THEN NULL; -- no fleet keeps its leases here
    WHEN data_exception THEN used_tick := {{.Bare "reserve_name"}}(false); -- which names the damaged record
    WHEN serialization_failure THEN IF own IS NOT NULL THEN RAISE; END IF; -- the record is newer than the snapshot
  END;

  -- The sequence was reset, or has no value yet, as in a copy of the schema. Start above the columns that default to
  -- the function. Another worker's id cannot be repeated, so it is no reason to start days ahead.
  IF v < {{.Rewound}} OR tick = 0 THEN
    FOR col IN
      SELECT c.oid::regclass AS rel, a.attname, has_sequence_privilege(c.relowner, {{.Quoted "sequence_name"}}, 'USAGE')
        OR has_schema_privilege(c.relowner, {{.Quoted "home"}}, 'CREATE') AS trusted
      FROM pg_depend d LEFT JOIN pg_attrdef e ON d.classid = 'pg_attrdef'::regclass AND e.oid = d.objid
      JOIN pg_attribute a ON (a.attrelid, a.attnum) = (e.adrelid, e.adnum) OR d.classid = 'pg_type'::regclass AND a.atttypid = d.objid
      JOIN pg_class c ON c.oid = a.attrelid JOIN pg_type t ON t.oid = a.atttypid
      WHERE d.refclassid = 'pg_proc'::regclass AND d.refobjid = to_regprocedure({{.Quoted "function_name"}} || '()')
        AND c.relkind IN ('r', 'p') AND c.relpersistence <> 't' AND t.typcategory = 'N'
    LOOP
      BEGIN
        -- Planning a query can run code that the table's owner wrote.
        IF NOT col.trusted THEN RAISE insufficient_privilege; END IF;
        EXECUTE format('SELECT max(%%1$I) FROM %%2$s WHERE %%1$I <= {{.Format.MaxID}} AND (%%1$I::bigint >> {{.Format.TickShift}} < $1 OR %%1$I::bigint & {{.WorkerMask}} = $2)',
          col.attname, col.rel) INTO largest USING {{.ClockTick}} + {{.TicksInADay}}, {{.Bare "worker"}}::bigint << {{.WorkerShift}};
        used_tick := greatest(used_tick, largest >> {{.Format.TickShift}});
      EXCEPTION WHEN insufficient_privilege THEN
        RAISE WARNING 'idmint: %% cannot read %%, so new ids start at the clock, whatever that table holds', current_user, col.rel;
      END;
    END LOOP;
  END IF;

  -- If the tick is over or used up, one call at a time may open another, and only a later one.
  IF tick <= used_tick OR tick < {{.ClockTick}} OR NOT {{template "usable" .}} THEN
    BEGIN
      PERFORM pg_advisory_xact_lock({{.LockClass}}, {{.Quoted "sequence_name"}}::regclass::int);
      v := nextval({{.Quoted "sequence_name"}});
      tick := v >> {{.SequenceShift}};
      clock_tick := {{.ClockTick}};
      IF greatest(clock_tick, used_tick + 1, tick + (NOT {{template "usable" .}})::int) > {{.LastTick}} THEN
        RAISE datetime_field_overflow USING MESSAGE = 'idmint: the time is past the end of ' || {{.Quoted "purpose"}};
      ELSIF tick < clock_tick OR tick <= used_tick THEN
        v := setval({{.Quoted "sequence_name"}}, (greatest(clock_tick, used_tick + 1) << {{.SequenceShift}}) + {{.Bare "first_value"}}
          {{- if .RandomStart}} + floor(random() * ({{.Bare "last_value"}} - {{.Bare "first_value"}} + 1))::bigint{{end}});
      ELSIF NOT {{template "usable" .}} THEN
        IF tick > clock_tick THEN
          PERFORM pg_sleep({{.TickSeconds}}); -- so that load cannot push ids ever further ahead of the clock
        END IF;
        v := setval({{.Quoted "sequence_name"}}, ((tick + 1) << {{.SequenceShift}}) + {{.Bare "first_value"}});
      END IF;
      -- Leaving the block by an exception releases the lock now, instead of at the commit.
      RAISE SQLSTATE 'ID001';
    EXCEPTION WHEN SQLSTATE 'ID001' THEN
    END;
  END IF;
{{if not .Direct}}
  -- The second sequence makes lastval() give the id.
  v := ((v >> {{.SequenceShift}}) << {{.Format.TickShift}}) | ((v & {{.LowMask}}) << {{.CounterShift}}) | ({{.Bare "worker"}}::bigint << {{.WorkerShift}});
  PERFORM nextval({{.Quoted "last_name"}});
{{- end}}
  -- A write makes the commit wait for the log. Without one, a crash could bring back an id that is ahead of the clock.
  RETURN setval({{.Quoted "last_name"}}, v);
END
