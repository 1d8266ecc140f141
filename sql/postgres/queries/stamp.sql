-- Any change to a catalog row gives it a new xmin. Objects below OID 16384
-- came with the server.
WITH own AS (SELECT oid, xmin FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't')
SELECT concat_ws(' ', count(*), sum(xmin::text::bigint), current_schemas(false), pg_postmaster_start_time(),
	(SELECT rolbypassrls FROM pg_roles WHERE rolname = current_user))
FROM (
	SELECT xmin FROM own
	UNION ALL SELECT a.xmin FROM pg_attribute a JOIN own ON own.oid = a.attrelid WHERE a.attrelid >= 16384 AND a.attnum > 0
	UNION ALL SELECT r.xmin FROM pg_rewrite r JOIN own ON own.oid = r.ev_class
	UNION ALL SELECT k.xmin FROM pg_constraint k JOIN own ON own.oid = k.conrelid
	UNION ALL SELECT xmin FROM pg_description WHERE objoid >= 16384
	UNION ALL SELECT xmin FROM pg_proc WHERE oid >= 16384
	UNION ALL SELECT xmin FROM pg_operator WHERE oid >= 16384
	UNION ALL SELECT xmin FROM pg_namespace WHERE nspname !~ '^pg_'
	UNION ALL SELECT xmin FROM pg_enum
	UNION ALL SELECT xmin FROM pg_policy
	UNION ALL SELECT xmin FROM pg_inherits
	UNION ALL SELECT xmin FROM pg_auth_members
) AS catalog_rows
