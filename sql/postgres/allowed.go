package postgres

import "footnote/sql/internal/names"

// functions compute a value from their arguments and do nothing else.
var functions = names.NewSet(`
	any_value array_agg avg bit_and bit_or bit_xor bool_and bool_or corr count covar_pop covar_samp every json_agg
	json_object_agg jsonb_agg jsonb_object_agg max min mode percentile_cont percentile_disc range_agg regr_avgx
	regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy stddev stddev_pop stddev_samp
	string_agg sum var_pop var_samp variance json_agg_strict jsonb_agg_strict range_intersect_agg
	cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number

	abs acos acosd acosh asin asind asinh atan atan2 atan2d atand atanh cbrt ceil ceiling cos cosd cosh cot cotd degrees
	div exp factorial floor gcd lcm ln log log10 min_scale mod pi pow power radians random round scale sign sin sind sinh
	sqrt tan tand tanh trim_scale trunc width_bucket num_nonnulls num_nulls gen_random_uuid erf erfc random_normal

	ascii bit_count bit_length btrim char_length character_length chr concat concat_ws convert_from convert_to decode
	encode format get_bit get_byte initcap is_normalized left length like_escape lower lpad ltrim md5 normalize
	octet_length overlay position quote_ident quote_literal quote_nullable regexp_count regexp_instr regexp_like
	regexp_match regexp_replace regexp_split_to_array regexp_substr repeat replace reverse right rpad rtrim sha224
	sha256 sha384 sha512 similar_to_escape split_part starts_with string_to_array strpos substr substring to_ascii
	to_hex translate unistr upper casefold convert crc32 set_bit set_byte to_bin to_oct uuid_extract_timestamp
	hashtext pg_size_pretty levenshtein similarity soundex unaccent word_similarity

	age clock_timestamp current_date current_time current_timestamp date_add date_bin date_part date_subtract date_trunc
	extract isfinite justify_days justify_hours justify_interval localtime localtimestamp make_date make_interval
	make_time make_timestamp make_timestamptz now overlaps statement_timestamp timezone to_char to_date to_number
	timeofday to_timestamp transaction_timestamp

	bool date float4 float8 int2 int4 int8 interval money name numeric text time timestamp timestamptz varchar pg_typeof

	array_append array_cat array_dims array_fill array_length array_lower array_ndims array_position array_positions
	array_prepend array_remove array_replace array_to_string array_upper cardinality trim_array
	array_reverse array_sample array_shuffle array_sort
	daterange int4range int8range isempty lower_inc lower_inf numrange range_merge tsrange tstzrange upper_inc upper_inf
	datemultirange int4multirange int8multirange multirange nummultirange tsmultirange tstzmultirange
	enum_first enum_last enum_range abbrev broadcast family host hostmask inet_merge inet_same_family masklen netmask
	network set_masklen area box center circle point polygon radius

	array_to_json json_array_length json_build_array json_build_object json_extract_path json_extract_path_text
	json_object json_strip_nulls json_to_record json_typeof jsonb_array_length jsonb_build_array jsonb_build_object
	jsonb_exists jsonb_extract_path jsonb_extract_path_text jsonb_insert jsonb_object jsonb_path_exists jsonb_path_match
	jsonb_path_query_array jsonb_path_query_first jsonb_pretty jsonb_set jsonb_strip_nulls jsonb_to_record jsonb_typeof
	jsonb_contains jsonb_exists_all jsonb_exists_any jsonb_set_lax row_to_json to_json to_jsonb

	phraseto_tsquery plainto_tsquery setweight to_tsquery to_tsvector ts_headline ts_rank ts_rank_cd websearch_to_tsquery
	array_to_tsvector jsonb_to_tsvector numnode strip ts_delete tsvector_to_array

	bernoulli system`)

// setFunctions are harmless too, and give rows. Each maps to its columns, if
// they have names of their own.
var setFunctions = map[string][]string{
	"generate_series": nil, "generate_subscripts": nil, "unnest": nil,
	"regexp_matches": nil, "regexp_split_to_table": nil, "string_to_table": nil,
	"json_object_keys": nil, "jsonb_object_keys": nil, "jsonb_path_query": nil,
	"json_to_recordset": nil, "jsonb_to_recordset": nil,
	"json_array_elements": {"value"}, "json_array_elements_text": {"value"},
	"jsonb_array_elements": {"value"}, "jsonb_array_elements_text": {"value"},
	"json_each": {"key", "value"}, "json_each_text": {"key", "value"},
	"jsonb_each": {"key", "value"}, "jsonb_each_text": {"key", "value"},
}

// scalarSetFunctions surely give one column, which takes the alias's name.
var scalarSetFunctions = names.NewSet(`generate_series generate_subscripts regexp_matches regexp_split_to_table
	string_to_table json_object_keys jsonb_object_keys jsonb_path_query`)

// inertNodes are the kinds of expression that do nothing beyond their children.
var inertNodes = names.NewSet(`
	A_ArrayExpr A_Indices A_Star BoolExpr BooleanTest CaseExpr CaseWhen CoalesceExpr CollateClause GroupingFunc
	GroupingSet Integer List MinMaxExpr NamedArgExpr NullTest RowExpr TypeCast WindowDef
	JsonAggConstructor JsonArgument JsonArrayAgg JsonArrayConstructor JsonArrayQueryConstructor JsonBehavior JsonFormat
	JsonFuncExpr JsonIsPredicate JsonKeyValue JsonObjectAgg JsonObjectConstructor JsonOutput JsonParseExpr JsonReturning
	JsonScalarExpr JsonSerializeExpr JsonTableColumn JsonTablePathSpec JsonValueExpr`)

var (
	catalogTypes = names.NewSet(`aclitem regclass regcollation regnamespace regoper regoperator regproc regprocedure
		regrole regtype xml`)
	systemColumns = names.NewSet(`cmax cmin ctid tableoid xmax xmin`)
)
