-- The tables whose row-level security applies to this account, unless a policy
-- plainly opens every row; and whether no policy opens any.
SELECT c.oid, count(p.oid) FILTER (WHERE p.polpermissive) = 0
FROM pg_class c
LEFT JOIN pg_policy p ON p.polrelid = c.oid AND p.polcmd IN ('r', '*') AND p.polqual IS NOT NULL
	AND EXISTS (SELECT FROM unnest(p.polroles) AS r WHERE CASE WHEN r = 0 THEN true ELSE pg_has_role(r, 'USAGE') END)
WHERE c.relrowsecurity AND row_security_active(c.oid)
GROUP BY c.oid
HAVING NOT coalesce(bool_or(p.polpermissive AND pg_get_expr(p.polqual, p.polrelid) = 'true') AND bool_and(p.polpermissive), false)
