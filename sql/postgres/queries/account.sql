SELECT current_database()::text,
	ARRAY(SELECT nspname::text FROM pg_namespace n
		WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' AND EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid)
		ORDER BY 1),
	array_remove(ARRAY[
		CASE WHEN rolsuper THEN 'superuser' END,
		CASE WHEN rolcreaterole OR rolcreatedb THEN 'creates roles or databases' END,
		CASE WHEN EXISTS (SELECT FROM pg_class
			WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'f') AND relpersistence <> 't'
				AND (has_table_privilege(oid, 'DELETE, TRUNCATE') OR has_any_column_privilege(oid, 'INSERT, UPDATE'))
		) THEN 'changes tables' END,
		CASE WHEN has_database_privilege(current_database(), 'CREATE')
			OR EXISTS (SELECT FROM pg_namespace WHERE nspname !~ '^pg_' AND has_schema_privilege(oid, 'CREATE'))
		THEN 'creates objects' END,
		CASE WHEN pg_has_role('pg_read_server_files', 'USAGE') OR pg_has_role('pg_write_server_files', 'USAGE')
			OR pg_has_role('pg_execute_server_program', 'USAGE')
		THEN 'reaches the server''s files' END
	], NULL)
FROM pg_roles WHERE rolname = current_user
