-- For each name: whether every function of that name is IMMUTABLE, and so may
-- not read tables; and whether one that is not, written by a user, would answer
-- to the bare name. An operator counts as its function does.
WITH judged AS (
	SELECT oid, proname, pronamespace, provolatile = 'i' AS pure,
		provolatile <> 'i' AND oid >= 16384
			AND oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'e') AS foreign_code
	FROM pg_proc
)
SELECT proname::text, bool_and(pure), bool_or(foreign_code AND nspname = ANY (current_schemas(true)))
FROM judged JOIN pg_namespace n ON n.oid = pronamespace
GROUP BY proname
UNION ALL
SELECT oprname::text, false, true FROM pg_operator JOIN judged ON judged.oid = oprcode WHERE foreign_code
