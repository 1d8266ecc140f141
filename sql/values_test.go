package sql_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"footnote/sql"
)

var berlin = must(time.LoadLocation("Europe/Berlin"))

// A storedValue is a column's type, a literal for it, and the Go type and
// JSON of what must arrive.
type storedValue struct{ column, literal, want string }

var storedValues = map[string][]storedValue{
	"sqlite": {
		{"INTEGER", "9007199254740993", "int64 9007199254740993"},
		{"REAL", "0.1", "float64 0.1"},
		{"REAL", "9e999", `string "Infinity"`},
		{"DATE", "'2025-01-31'", `string "2025-01-31"`},
		{"DATETIME", "'2025-01-31T10:00:00+02:00'", `string "2025-01-31T10:00:00+02:00"`},
		{"TEXT", "'a' || char(0) || 'é'", `string "a\u0000é"`},
		{"BLOB", "x'00ff'", `[]uint8 "AP8="`},
		{"BLOB", "x''", `[]uint8 ""`},
		{"TEXT", "NULL", "<nil> null"},
	},
	"postgres": {
		{"bigint", "9007199254740993", "int64 9007199254740993"},
		{"numeric", "12345678901234567890.123456789", "json.Number 12345678901234567890.123456789"},
		{"numeric", "'NaN'", `string "NaN"`},
		{"real", "0.1", "float64 0.1"},
		{"float8", "'-Infinity'", `string "-Infinity"`},
		{"money", "-1234.5", "json.Number -1234.50"},
		{"boolean", "true", "bool true"},
		{"date", "'2025-01-31'", `string "2025-01-31"`},
		{"timestamp", "'2025-01-31 10:00:00.25'", `string "2025-01-31T10:00:00.25"`},
		{"timestamptz", "'2025-01-31 10:00:00+02'", `string "2025-01-31T08:00:00+00:00"`},
		{"interval", "'1 day 2 hours'", `string "1 day 02:00:00"`},
		{"uuid", "'00000000-0000-4000-8000-00000000000a'", `string "00000000-0000-4000-8000-00000000000a"`},
		{"jsonb", `'{"n": 9007199254740993}'`, `json.RawMessage {"n":9007199254740993}`},
		{"text[]", `ARRAY['a,"b\', NULL, 'NULL', '']`, `[]interface {} ["a,\"b\\",null,"NULL",""]`},
		{"numeric[]", "'{{1.10,2},{3,4}}'", "[]interface {} [[1.10,2],[3,4]]"},
		{"int[]", "'{}'", "[]interface {} []"},
		{"bytea", `'\x00ff'`, `[]uint8 "AP8="`},
		{"text", "NULL", "<nil> null"},
	},
	"mysql": {
		{"BIGINT UNSIGNED", "18446744073709551615", "json.Number 18446744073709551615"},
		{"BIGINT", "-9007199254740993", "int64 -9007199254740993"},
		{"DECIMAL(30,9)", "12345678901234567890.123456789", "json.Number 12345678901234567890.123456789"},
		{"DECIMAL(6,2) ZEROFILL", "1.5", "json.Number 1.50"},
		{"FLOAT", "0.1", "float64 0.1"},
		{"YEAR", "2019", "int64 2019"},
		{"BIT(9)", "b'100000001'", "int64 257"},
		{"DATE", "'2025-01-31'", `string "2025-01-31"`},
		{"DATETIME(3)", "'2025-01-31 10:00:00.25'", `string "2025-01-31T10:00:00.25"`},
		{"TIMESTAMP NULL", "'2025-01-31 10:00:00'", `string "2025-01-31T10:00:00+00:00"`},
		{"TIME", "'-100:00:00'", `string "-100:00:00"`},
		{"TEXT", "'é😀'", `string "é😀"`},
		{"VARCHAR(9) COLLATE utf8mb4_bin", "'é'", `string "é"`},
		{"BLOB", "x'00ff'", `[]uint8 "AP8="`},
		{"TEXT", "NULL", "<nil> null"},
	},
	"trino": {
		{"bigint", "9007199254740993", "int64 9007199254740993"},
		{"decimal(30,9)", "12345678901234567890.123456789", "json.Number 12345678901234567890.123456789"},
		{"real", "0.1", "float64 0.1"},
		{"double", "nan()", `string "NaN"`},
		{"boolean", "true", "bool true"},
		{"date", "DATE '2025-01-31'", `string "2025-01-31"`},
		{"timestamp(6)", "TIMESTAMP '2025-01-31 10:00:00.250001'", `string "2025-01-31T10:00:00.250001"`},
		{"timestamp with time zone", "TIMESTAMP '2025-01-31 10:00:00 +02:00'", `string "2025-01-31T10:00:00+02:00"`},
		{"uuid", "UUID '00000000-0000-4000-8000-00000000000a'", `string "00000000-0000-4000-8000-00000000000a"`},
		{"json", `JSON '{"n": 9007199254740993}'`, `json.RawMessage {"n":9007199254740993}`},
		{"array(decimal(3,2))", "ARRAY[1.10, NULL]", "[]interface {} [1.10,null]"},
		{"map(varchar, bigint)", "MAP(ARRAY['a'], ARRAY[9007199254740993])", `json.RawMessage {"a":9007199254740993}`},
		{"row(a integer, b varchar)", "CAST(ROW(1, 'x') AS row(a integer, b varchar))", `json.RawMessage {"a":1,"b":"x"}`},
		{"varbinary", "X'00ff'", `[]uint8 "AP8="`},
		{"varchar", "NULL", "<nil> null"},
	},
}

func testValues(t *testing.T, e target) {
	stored := storedValues[e.dialect]
	if e.name == "mysql" { // MariaDB's JSON is text
		stored = append(stored, storedValue{"JSON", `'{"n": 9007199254740993}'`, `json.RawMessage {"n":9007199254740993}`})
	}
	var columns, literals []string
	for i, v := range stored {
		columns, literals = append(columns, fmt.Sprintf("c%d %s", i, v.column)), append(literals, v.literal)
	}
	f := e.create(t, fmt.Sprintf("CREATE TABLE t (%s);\nINSERT INTO t VALUES (%s)", strings.Join(columns, ", "), strings.Join(literals, ", ")))
	for i, value := range rows(t, f.DB, admin, "SELECT * FROM t")[0] {
		equal(t, stored[i].column, fmt.Sprintf("%T %s", value, must(json.Marshal(value))), stored[i].want)
	}
}

// moments holds, in each dialect, the last second of a Sunday in 2024, and the
// first of the next day and year. Instants are given in UTC, for Berlin.
var moments = map[string]string{
	"sqlite": `CREATE TABLE moments (d DATE, ts DATETIME);
		INSERT INTO moments VALUES ('2024-12-29', '2024-12-29 23:59:59'), ('2024-12-30', '2024-12-30T00:00:00'), ('2025-01-01', '2025-01-01 00:00:00')`,
	"postgres": `CREATE TABLE moments (d date, ts timestamp, i timestamptz);` + momentRows("TIMESTAMP ", "TIMESTAMPTZ ", "+00"),
	"mysql":    `CREATE TABLE moments (d DATE, ts DATETIME, i TIMESTAMP NULL);` + momentRows("", "", ""),
	"trino":    `CREATE TABLE moments (d date, ts timestamp, i timestamp with time zone);` + momentRows("TIMESTAMP ", "TIMESTAMP ", " UTC"),
}

func momentRows(local, instant, utc string) string {
	return fmt.Sprintf(`
		INSERT INTO moments VALUES (DATE '2024-12-29', %[1]s'2024-12-29 23:59:59', %[2]s'2024-12-29 22:59:59%[3]s'),
			(DATE '2024-12-30', %[1]s'2024-12-30 00:00:00', %[2]s'2024-12-29 23:00:00%[3]s'),
			(DATE '2025-01-01', %[1]s'2025-01-01 00:00:00', %[2]s'2024-12-31 23:00:00%[3]s')`, local, instant, utc)
}

func testDialect(t *testing.T, e target) {
	f := e.create(t, moments[e.dialect])
	// This zone has Berlin's winter offset all year, which a MySQL server
	// without tables of zones needs.
	zone := berlin
	if e.dialect == "mysql" {
		zone = must(time.LoadLocation("Africa/Lagos"))
	}
	db := e.connect(t, f.location, zone, sql.Options{})
	d := db.Dialect()
	for _, c := range table(t, db, admin, "moments").Columns {
		var periods []string
		for _, unit := range []sql.Unit{sql.Year, sql.Quarter, sql.Month, sql.Week, sql.Day} {
			periods = append(periods, d.Period(c.Name, unit, c.Kind, sql.Calendar{Zone: zone.String()}))
		}
		equal(t, "periods of a "+string(c.Kind), fmt.Sprint(rows(t, db, admin, "SELECT "+strings.Join(periods, ", ")+" FROM moments ORDER BY d")),
			"[[2024 2024-Q4 2024-12 2024-12-23 2024-12-29] [2024 2024-Q4 2024-12 2024-12-30 2024-12-30] [2025 2025-Q1 2025-01 2024-12-30 2025-01-01]]")
		periods = nil
		for _, unit := range []sql.Unit{sql.Year, sql.Quarter, sql.Week} {
			periods = append(periods, d.Period(c.Name, unit, c.Kind, sql.Calendar{Zone: zone.String(), WeekLead: 1, YearLead: 9}))
		}
		equal(t, "periods from April and Sunday", fmt.Sprint(rows(t, db, admin, "SELECT "+strings.Join(periods, ", ")+" FROM moments ORDER BY d")),
			"[[FY2025 FY2025-Q3 2024-12-29] [FY2025 FY2025-Q3 2024-12-29] [FY2025 FY2025-Q4 2024-12-29]]")
		between := fmt.Sprintf("SELECT d FROM moments WHERE %s >= %s AND %[1]s < %[3]s",
			c.Name, d.Day("2024-12-30", c.Kind, zone.String()), d.Day("2025-01-01", c.Kind, zone.String()))
		equal(t, "days of a "+string(c.Kind), fmt.Sprint(rows(t, db, admin, between)), "[[2024-12-30]]")
	}

	const text = `it's a \ "test" -- ; é`
	var items []string
	awkward := []string{"order", "group", "user", "rank", "current_date", "2024", "a b", "q\"`[]", "größe", "_utf8", "year"}
	for _, name := range awkward {
		items = append(items, d.String(text)+" AS "+d.Ident(name))
	}
	for i := range awkward {
		awkward[i] = d.Ident(awkward[i])
	}
	for i, value := range rows(t, db, admin, fmt.Sprintf("SELECT %s FROM (SELECT %s) t", strings.Join(awkward, ", "), strings.Join(items, ", ")))[0] {
		equal(t, awkward[i], value, any(text))
	}
	equal(t, "a plain name", d.Ident("unit_price"), "unit_price")
}
