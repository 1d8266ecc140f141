package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"footnote/internal/testkit/testenv"
)

// withShop runs the program on a small spreadsheet and more configuration, and
// returns its exit status and all that it printed.
func withShop(t *testing.T, config string, args ...string) (int, string) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"shop.csv":    "name,email,total\nAna,a@example.invalid,12000000.5\nBo,,3\n",
		"config.yaml": "databases:\n  - url: shop.csv\n" + config,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var output bytes.Buffer
	args = append([]string{"--config", filepath.Join(dir, "config.yaml")}, args...)
	return run(t.Context(), args, strings.NewReader("SELECT 6 * 7"), &output, &output), output.String()
}

func TestSQLAndDoctor(t *testing.T) {
	down := "postgres://bot:hunter2@127.0.0.1:" + strconv.Itoa(testenv.FreePort(t)) + "/crm"
	for _, test := range []struct {
		config, command string // its arguments are separated by |
		status          int
		output          string
	}{
		{"", "sql|--|SELECT name, total FROM shop", 0, "name  total\nAna   12000000.5\nBo    3\n"},
		{"", "sql|-", 0, "42"},
		{"limits: {rows: 1}", "sql|--json|--|SELECT name FROM shop", 0, `{"outcome":"ran","reason":"","columns":["name"],"rows":[["Ana"]],"truncated":true}`},
		{"", "sql|--json|--|DELETE FROM shop", 3, `{"outcome":"refused","reason":"Only reading`},
		{"", "sql|--role|analyst|--|SELECT email FROM shop", 3, "shop.email looks sensitive"},
		{"", "sql|--json|--|SELECT nickname FROM shop", 1, `{"outcome":"failed"`},
		{"guard: {deny_functions: [upper]}", "sql|--|SELECT upper(name) FROM shop", 3, "upper is not allowed"},
		{"guard: {sensitive: [shop.shop.total]}", "sql|--role|analyst|--|SELECT total FROM shop", 3, "shop.total looks sensitive"},
		{"    tables: [other]", "sql|--|SELECT name FROM shop", 3, "closed to everyone"},
		{"    date_order: ymd", "sql|--|SELECT 1", 1, "write dmy for day first"},
		{"", "--db|absent.sqlite|sql|--|SELECT 1", 1, "there is no file"},
		{"", "--db|host=db dbname=x password=hunter2|sql|--|SELECT 1", 1, "write it as a URL"},
		{"", "--db|oracle://bot:hunter2@db/x|sql|--|SELECT 1", 1, "start with postgres://"},
		{"", "--db|mysql://bot:hunter2@[/x|sql|--|SELECT 1", 1, "write it as mysql://"},

		{"  - url: " + down, "sql|--|SELECT 1", 1, "choose one of [shop, crm]"},
		{"  - url: " + down, "sql|--database|shop|--|SELECT count(*) FROM shop", 0, "2"},
		{"  - url: " + down, "sql|--database|crm|--|SELECT 1", 1, "check that the server is up"},

		{"", "doctor", 0, "database shop: SQLite; tables and views: 1; sensitive: shop.email"},
		{"  - url: " + down, "doctor", 1, "FAIL  database crm"},
		{"access: {roles: {analyst: {deny: [shop.shop.total]}}}", "doctor", 0, "ok"},
		{"access: {roles: {analyst: {deny: [shop.shop.totl]}}}", "doctor", 1, "shop.shop.totl matches no table or column"},
		{"access: {roles: {analyst: {deny: [shpo.shop]}}}", "doctor", 1, "shpo.shop names no database"},
		{"access: {roles: {analyst: {rows: {shop.shop: total < 5}}}}", "doctor", 0, "rows of shop for analyst: filtered: shop"},
		{"access: {roles: {analyst: {rows: {shop.shop: total < 5}}}}", "sql|--role|analyst|--|SELECT name FROM shop", 0, "name\nBo\n"},
		{"access: {roles: {analyst: {rows: {shop.shop: totl < 5}}}}", "doctor", 1, "no such column: totl"},
		{"access: {roles: {analyst: {rows: {shop.shop.total: total < 5}}}}", "doctor", 1, "shop.shop.total matches no table"},
		{"access: {roles: {analyst: {rows: {shop.shop: }}}}", "doctor", 1, "the rule for shop.shop is empty"},
		{"guard: {sensitive: [shop.shop.totl]}", "doctor", 0, "warn  guard.sensitive: shop.shop.totl matches no table or column"},
		{"guard: {sensitive: [orders.total]}", "doctor", 0, "warn  guard.sensitive: orders.total names no database"},
		{"    tables: [shop, ordres]", "doctor", 0, "sensitive: shop.email\nwarn  database shop: tables lists ordres,"},
		{"http: {bench_cases: [absent.jsonl]}", "doctor", 0, "warn  http.bench_cases: cannot read the cases"},
	} {
		status, output := withShop(t, test.config, strings.Split(test.command, "|")...)
		if status != test.status || !strings.Contains(output, test.output) || strings.Contains(output, "hunter2") {
			t.Errorf("%s with %q exits %d and prints\n%s\nwant %d and %q", test.command, test.config, status, output, test.status, test.output)
		}
	}
}
