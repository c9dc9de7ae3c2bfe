{{- /* The grants that the roles which can insert into table $1 lack, for function $3 in schema $2. */ -}}
    WITH RECURSIVE targets (rel) AS ( -- the table, its partitions and the views on them
      SELECT $1::text::regclass::oid
      UNION
      SELECT child FROM targets, LATERAL (
        SELECT inhrelid FROM pg_inherits WHERE inhparent = rel
        UNION ALL
        SELECT ev_class FROM pg_depend JOIN pg_rewrite r ON r.oid = objid
        WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass AND refobjid = rel
      ) AS children (child)
    ), writers AS (
      SELECT DISTINCT coalesce(rolname, 'public') AS writer FROM targets JOIN pg_class c ON c.oid = rel, LATERAL (
        SELECT coalesce(relacl, acldefault('r', relowner)) UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = rel
      ) AS lists (list), aclexplode(list) LEFT JOIN pg_roles r ON r.oid = grantee WHERE privilege_type = 'INSERT'
    )
    SELECT format('GRANT %s TO %I', privilege, writer) FROM writers,
      format('%I.%I', $2::text, $3::text || '_seq') AS seq, format('%I.%I()', $2, $3) AS func, LATERAL (VALUES
        ('USAGE ON SEQUENCE ' || seq, has_sequence_privilege(writer, to_regclass(seq), 'USAGE, UPDATE')),
        ('EXECUTE ON FUNCTION ' || func, has_function_privilege(writer, to_regprocedure(func), 'EXECUTE')),
        ('USAGE ON SCHEMA ' || quote_ident($2), has_schema_privilege(writer, $2, 'USAGE'))
      ) AS needs (privilege, held) WHERE NOT held ORDER BY 1
