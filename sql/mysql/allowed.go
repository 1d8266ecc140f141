package mysql

import (
	"github.com/pingcap/tidb/pkg/parser/ast"

	"footnote/sql/internal/names"
)

// functions compute a value from their arguments and do nothing else. The
// last line holds the parser's names for syntax such as DATE '2025-01-27'.
var functions = names.NewSet(`
	any_value avg bit_and bit_or bit_xor count group_concat grouping json_arrayagg json_objectagg max min rollup std stddev
	stddev_pop stddev_samp sum var_pop var_samp variance
	cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number

	coalesce greatest if ifnull interval isnull least nullif convert

	abs acos asin atan atan2 bit_count ceil ceiling conv cos cot crc32 degrees exp floor ln log log10 log2 mod pi pow
	power radians rand round sign sin sqrt tan truncate

	ascii bin bit_length char_length character_length concat concat_ws elt export_set field find_in_set format
	from_base64 hex instr lcase left length locate lower lpad ltrim make_set md5 mid oct octet_length ord position quote
	regexp_instr regexp_like regexp_replace regexp_substr repeat replace reverse right rpad rtrim sha sha1 sha2 soundex
	space strcmp substr substring substring_index to_base64 trim ucase unhex upper
	bin_to_uuid inet6_aton inet6_ntoa inet_aton inet_ntoa is_ipv4 is_ipv6 is_uuid uuid uuid_to_bin
	charset collation weight_string

	adddate addtime convert_tz curdate current_date current_time current_timestamp curtime date date_add date_format
	date_sub datediff day dayname dayofmonth dayofweek dayofyear extract from_days from_unixtime get_format hour
	last_day localtime localtimestamp makedate maketime microsecond minute month monthname now period_add period_diff
	quarter sec_to_time second str_to_date subdate subtime sysdate time time_format time_to_sec timediff timestamp
	timestampadd timestampdiff to_days to_seconds unix_timestamp utc_date utc_time utc_timestamp week weekday
	weekofyear year yearweek

	json_array json_array_append json_array_insert json_contains json_contains_path json_depth json_extract json_insert
	json_keys json_length json_merge_patch json_merge_preserve json_object json_overlaps json_pretty json_query
	json_quote json_remove json_replace json_search json_set json_type json_unquote json_valid json_value
	json_exists json_merge json_schema_valid json_storage_size

	point st_astext st_distance st_distance_sphere st_latitude st_longitude st_x st_y
	st_area st_asgeojson st_contains st_geomfromtext st_intersects st_length st_within

	char_func insert_func json_memberof ` + ast.DateLiteral + " " + ast.TimeLiteral + " " + ast.TimestampLiteral)
