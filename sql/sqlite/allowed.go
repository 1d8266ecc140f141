package sqlite

import "footnote/sql/internal/names"

// functions compute a value from their arguments and do nothing else.
var functions = names.NewSet(`
	avg count group_concat max median min percentile percentile_cont percentile_disc string_agg sum total
	cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number

	coalesce if ifnull iif likelihood likely nullif typeof unlikely
	char concat concat_ws format glob hex instr length like lower ltrim octet_length printf quote replace rtrim
	soundex substr substring trim unhex unicode unistr upper

	abs acos acosh asin asinh atan atan2 atanh ceil ceiling cos cosh degrees exp floor ln log log10 log2 mod pi
	pow power radians random round sign sin sinh sqrt tan tanh trunc

	current_date current_time current_timestamp date datetime julianday local_time strftime time timediff unixepoch

	-> ->> json json_array json_array_length json_error_position json_extract json_group_array json_group_object
	json_insert json_object json_patch json_pretty json_quote json_remove json_replace json_set json_type json_valid
	jsonb jsonb_array jsonb_extract jsonb_group_array jsonb_group_object jsonb_insert jsonb_object jsonb_patch
	jsonb_remove jsonb_replace jsonb_set

	bm25 highlight match snippet`)

var (
	tableFunctions       = names.NewSet(`json_each json_tree jsonb_each jsonb_tree`)
	tableFunctionColumns = names.NewSet(`key value type atom id parent fullkey path`)
)

// The engine and SQLite's own virtual tables need these pragmas. A statement
// cannot reach them: it must be a query, and their pragma_ tables are unlisted.
var (
	describingPragmas = names.NewSet(`table_list table_xinfo index_list index_info foreign_key_list`)
	statusPragmas     = names.NewSet(`application_id data_version page_size`)
)
