-- Unique keys come from indexes, since not every one has a constraint.
SELECT owner, is_primary, target,
	ARRAY(SELECT attname::text FROM unnest(own_key) WITH ORDINALITY AS k (num, place)
		JOIN pg_attribute ON attrelid = owner AND attnum = num ORDER BY place),
	ARRAY(SELECT attname::text FROM unnest(target_key) WITH ORDINALITY AS k (num, place)
		JOIN pg_attribute ON attrelid = target AND attnum = num ORDER BY place)
FROM (
	SELECT indexrelid, indrelid, indisprimary, 0::oid, (indkey::int2[])[0:indnkeyatts - 1], NULL::int2[]
	FROM pg_index
	WHERE indrelid >= 16384 AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
	UNION ALL
	SELECT oid, conrelid, false, confrelid, conkey, confkey FROM pg_constraint WHERE contype = 'f' AND conparentid = 0
) AS keys (id, owner, is_primary, target, own_key, target_key)
ORDER BY id
