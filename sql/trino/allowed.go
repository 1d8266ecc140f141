package trino

import "footnote/sql/internal/names"

// functions compute a value from their arguments and do nothing else.
var functions = names.NewSet(`
	any_value approx_distinct approx_most_frequent approx_percentile approx_set arbitrary array_agg avg bool_and bool_or
	checksum corr count count_if covar_pop covar_samp every geometric_mean histogram kurtosis listagg map_agg map_union
	max max_by merge min min_by multimap_agg numeric_histogram regr_intercept regr_slope skewness stddev stddev_pop
	stddev_samp sum var_pop var_samp variance grouping
	cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number

	cast coalesce greatest if least nullif try try_cast typeof

	abs acos asin atan atan2 bit_count bitwise_and bitwise_not bitwise_or bitwise_xor cbrt ceil ceiling cos cosh degrees e
	exp floor from_base infinity is_finite is_infinite is_nan ln log log10 log2 mod nan normal_cdf pi pow power radians
	rand random round sign sin sinh sqrt tan tanh to_base truncate width_bucket

	chr codepoint concat concat_ws format format_number from_base64 from_hex from_utf8 hamming_distance length
	levenshtein_distance lower lpad ltrim md5 normalize position regexp_count regexp_extract regexp_extract_all
	regexp_like regexp_position regexp_replace regexp_split replace reverse rpad rtrim sha1 sha256 soundex split
	split_part split_to_map starts_with strpos substr substring to_base64 to_hex to_utf8 translate trim upper uuid
	url_decode url_encode url_extract_fragment url_extract_host url_extract_parameter url_extract_path
	url_extract_protocol url_extract_query

	at_timezone current_time current_timestamp date date_add date_diff date_format date_parse date_trunc day day_of_month
	day_of_week day_of_year dow doy extract format_datetime from_iso8601_date from_iso8601_timestamp from_unixtime hour
	human_readable_seconds last_day_of_month localtime localtimestamp millisecond minute month now parse_datetime
	parse_duration quarter second timezone_hour timezone_minute to_iso8601 to_milliseconds to_unixtime week week_of_year
	with_timezone year year_of_week yow

	all_match any_match array_distinct array_except array_intersect array_join array_max array_min array_position
	array_remove array_sort array_union arrays_overlap cardinality contains element_at filter flatten map map_concat
	map_entries map_filter map_from_entries map_keys map_values none_match reduce repeat sequence slice transform
	transform_keys transform_values zip zip_with

	is_json_scalar json_array json_array_contains json_array_get json_array_length json_exists json_extract
	json_extract_scalar json_format json_object json_parse json_query json_size json_value`)

// grammar holds the keywords and types that a parenthesis, or an expression,
// may follow without making a call.
var grammar = names.NewSet(`
	all and any array as bernoulli between both by case char cube decimal distinct else escape except exists for from
	group groups having in intersect join lateral leading like not on or over range rollup row rows select sets some
	system then time timestamp trailing union unnest using value values varchar when where zone`)
