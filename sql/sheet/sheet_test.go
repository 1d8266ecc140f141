package sheet_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"footnote/internal/access"
	"footnote/sql"
	"footnote/sql/sheet"
)

const (
	clean = "client,day,amount,zip\nMüller,2025-01-02,1234.5,01234\nOlé,2025-03-28,-20.25,90210\n"
	read  = `[client TEXT day DATE amount REAL zip TEXT] [["Müller" "2025-01-02" 1234.5 "01234"] ["Olé" "2025-03-28" -20.25 "90210"]]`
)

var admin = access.Admin("test")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t testing.TB, path string, options sheet.Options) *sql.DB {
	t.Helper()
	db := sql.New("sales", must(sheet.Open(path, options)), sql.Options{Timeout: time.Minute, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func openCSV(t testing.TB, text string, options sheet.Options) *sql.DB {
	t.Helper()
	return open(t, save(t, filepath.Join(t.TempDir(), "sales.csv"), text), options)
}

// dump writes the columns and rows of the table "sales", or why it has none.
func dump(t testing.TB, db *sql.DB) string {
	t.Helper()
	result, err := db.Query(t.Context(), admin, "SELECT * FROM sales", 100)
	if err != nil {
		return err.Error()
	}
	var columns []string
	for _, table := range must(db.Schema(t.Context(), admin)).Tables {
		for _, c := range table.Columns {
			if table.Name == "sales" {
				columns = append(columns, c.Name, c.Type)
			}
		}
	}
	for _, row := range result.Rows {
		for i, value := range row {
			if text, ok := value.(string); ok {
				row[i] = fmt.Sprintf("%q", text)
			}
		}
	}
	return fmt.Sprint(columns, result.Rows)
}

func TestHoweverItWasSaved(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":            clean,
		"mark and CRLF":    "\uFEFF" + with("\n", "\r\n"),
		"Windows-1252":     must(charmap.Windows1252.NewEncoder().String(clean)),
		"UTF-16 with tabs": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t"))),
		"German":           with("1234.5", "1.234,50 €", "-20.25", "-20,25 €", ",", ";", "2025-01-02", "02.01.2025", "2025-03-28", "28.03.2025"),
		"American":         with("1234.5", `"$1,234.50"`, "-20.25", "($20.25)", "2025-01-02", "1/2/25", "2025-03-28", "3/28/25"),
		"French spaces":    with("1234.5", "1\u202f234,5", "-20.25", "−20,25", ",", "|", "2025-01-02", "2 janv. 2025", "2025-03-28", "28 mars 2025"),
		"spelled months":   with("2025-01-02", `"January 2nd, 2025"`, "2025-03-28", "28-Mar-25"),
		"midnights":        with("2025-01-02", "2025-01-02 00:00:00", "2025-03-28", "3/28/2025 12:00 AM"),
		"sep line":         "sep=;\n" + with(",", ";"),
		"titles":           "Sales report,,,\nExported:,2025-04-01,,\n\n" + clean,
		"blank rows":       with("\n", "\n,,,\n\n"),
		"total and notes":  clean + "Total,,1214.25,\n\nSource: the shop\n",
		"repeated header":  with("\nOlé", "\nclient,day,amount,zip\nOlé"),
		"fence and rule":   "```csv\n" + with("zip\n", "zip\n--,--,--,--\n") + "```\n",
		"padding":          with(",", " , ", "\n", " ,\n"),
		"loose accents":    with("ü", "u\u0308"),
		"statistics":       clean + "Total,,1000,\nAverage,,607.13,\n",
		"total on top":     with("zip\n", "zip\nTotal,,1214.25,\n"),
		"guarded zeros":    with("01234", `="01234"`),
	} {
		if got := dump(t, openCSV(t, text, sheet.Options{})); got != read {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, read)
		}
	}
}

func TestColumns(t *testing.T) {
	for text, want := range map[string]string{
		"n,country\n1,NA\nn/a,\n":                                      `[n INTEGER country TEXT] [[1 "NA"] [<nil> <nil>]]`,
		"n\n9007199254740993\n":                                        `[n INTEGER] [[9007199254740993]]`,
		"n\n12345678901234567890123\n":                                 `[n TEXT] [["12345678901234567890123"]]`,
		"house,version\n12,1.2\n14,1.3\n12B,1.2.10\n":                  `[house TEXT version TEXT] [["12" "1.2"] ["14" "1.3"] ["12B" "1.2.10"]]`,
		"at,paid\n2025-01-31T23:30:00-02:00,TRUE\n":                    `[at DATETIME paid BOOLEAN] [["2025-02-01 01:30:00" 1]]`,
		"a;b\n1.234;0,5\n":                                             `[a INTEGER b REAL] [[1234 0.5]]`,
		"a,b\n01/02/2025,13/02/2025\n":                                 `[a DATE b DATE] [["2025-02-01" "2025-02-13"]]`,
		"order_date,sales to date\n45306,45306\n":                      `[order_date DATE sales to date INTEGER] [["2024-01-15" 45306]]`,
		",x,X,No. 1\n0,a,b,c\n":                                        `[column_1 INTEGER x TEXT X_2 TEXT No 1 TEXT] [[0 "a" "b" "c"]]`,
		"region,2024,2025\nNorth,1,2\n":                                `[region TEXT 2024 INTEGER 2025 INTEGER] [["North" 1 2]]`,
		"firm,n\nShell,1\nBP,2\nTotal,7\n":                             `[firm TEXT n INTEGER] [["Shell" 1] ["BP" 2] ["Total" 7]]`,
		"firm,n,fines\nTotal,7,0\nShell,1,0\nBP,2,0\n":                 `[firm TEXT n INTEGER fines INTEGER] [["Total" 7 0] ["Shell" 1 0] ["BP" 2 0]]`,
		"name,note\nAna,\"two\nlines\"\nBo,12\" vinyl\nCy,\n":          `[name TEXT note TEXT] [["Ana" "two\nlines"] ["Bo" "12\" vinyl"] ["Cy" <nil>]]`,
		"name,city\nAna,Oslo\nBo\n":                                    `[name TEXT city TEXT] [["Ana" "Oslo"] ["Bo" <nil>]]`,
		"owed,day\n$5,2025-01-31\n $ -  ,0000-00-00\n":                 `[owed INTEGER day DATE] [[5 "2025-01-31"] [0 <nil>]]`,
		",2024,,2025,\nteam,n,sum,n,sum\nx,1,2,3,4\n":                  `[team TEXT 2024 n INTEGER 2024 sum INTEGER 2025 n INTEGER 2025 sum INTEGER] [["x" 1 2 3 4]]`,
		"item,n,price\nSoap,1,2\nComb,1,3\nPaste Total,2,4\nGel,1,1\n": `[item TEXT n INTEGER price INTEGER] [["Soap" 1 2] ["Comb" 1 3] ["Paste Total" 2 4] ["Gel" 1 1]]`,
		"a,b\n": `[a TEXT b TEXT] []`,
	} {
		if got := dump(t, openCSV(t, text, sheet.Options{})); got != want {
			t.Errorf("%q:\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestDoubtIsNamedAndCanBeSettled(t *testing.T) {
	for _, test := range []struct {
		text, message string
		options       sheet.Options
		settled       string
	}{
		{"d\n03/04/2025\n", "column d: line 2 is ambiguous", sheet.Options{DateOrder: "dmy"}, `"2025-04-03"`},
		{"a;n\nx;7.777\n", "set decimal_mark", sheet.Options{DecimalMark: ","}, "7777"},
		{"n\n1.5\n2\nsecret\n", "line 4 does not", sheet.Options{TextColumns: []string{"N"}}, `"secret"`},
		{text: "d\n2025-01-31\n2025-01-30\n2025-02-30\n", message: "holds dates, but line 4"},
		{text: "d\n13/01/2025\n01/13/2025\n", message: "line 2 has the day first and line 3 the month"},
		{text: "a;n\nx;1.5\ny;2,5\n", message: "line 2 has a decimal point and line 3 a decimal comma"},
		{text: "n\n$5\n€5\n", message: "line 3 has another currency"},
		{text: "a,b\n1,2\nsecret, Ltd,3\n4,5\n", message: "line 3 has 3 cells"},
		{text: "a,b\n1,\"secret\n2,x\n", message: "line 2 opens a quote"},
		{text: "1,secret,2.5\n2,y,3.5\n", message: "line 1 holds data"},
		{text: "a,n\nx,1\ny,2\nSubtotal,3\nz,4\nw,5\n", message: "line 4 is a subtotal"},
		{text: "a,b,n\nx,p,1\nx Total,,1\ny,p,2\ny,q,3\ny Total,,5\nGrand Total,,6\n", message: "line 6 is a subtotal"},
		{text: "id,name\n1,x\n2,y\n\nTargets,\nregion,owner\nsecret,z\n", message: "line 6 starts a second table"},
		{text: "\n \n", message: "it is empty"},
		{text: "PK\x03\x04", message: "it is not text"},
	} {
		if got := dump(t, openCSV(t, test.text, sheet.Options{})); !strings.Contains(got, test.message) || strings.Contains(got, "secret") {
			t.Errorf("%q: got %s, want %q and no cell's value", test.text, got, test.message)
		}
		if got := dump(t, openCSV(t, test.text, test.options)); !strings.Contains(got, test.settled) {
			t.Errorf("%q with %+v: got %s, want %s", test.text, test.options, got, test.settled)
		}
	}
}

func TestChangesAreFollowed(t *testing.T) {
	path := save(t, filepath.Join(t.TempDir(), "sales.csv"), "n,email\n1,a\n")
	db := open(t, path, sheet.Options{})
	before := must(db.Schema(t.Context(), admin))
	for _, step := range [][2]string{{"n,email\n2,a\n", `[[2 "a"]]`}, {"", "it is empty"}, {"n,email\n3,a\n", `[[3 "a"]]`}} {
		save(t, path, step[0])
		if got := dump(t, db); !strings.Contains(got, step[1]) {
			t.Errorf("after saving %q: got %s, want %s", step[0], got, step[1])
		}
	}
	if must(db.Schema(t.Context(), admin)) != before {
		t.Error("new rows alone gave a new schema")
	}
	if err := db.Check(t.Context(), access.Analyst("test"), "SELECT email FROM sales"); err == nil {
		t.Error("an analyst may read a sheet's email addresses")
	}
}

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(book.SetSheetName("Sheet1", "sales"))
	for cell, row := range map[string][]any{
		"B1": {"Sales report"},
		"B3": {"client", "day", "amount", "zip"},
		"B4": {"Müller", 45659, 1234.5, 1234},
		"B5": {"Olé", "28.03.2025", "-20,25 €", "90210"},
		"B6": {"Total", nil, 1214.25},
	} {
		check(book.SetSheetRow("sales", cell, &row))
	}
	check(book.SetCellStyle("sales", "C4", "C4", must(book.NewStyle(&excelize.Style{NumFmt: 14}))))
	check(book.SetCellStyle("sales", "D4", "D4", must(book.NewStyle(&excelize.Style{CustomNumFmt: new(`[Red]#,##0 "days"`)}))))
	check(book.SetCellStyle("sales", "E4", "E4", must(book.NewStyle(&excelize.Style{CustomNumFmt: new("00000")}))))

	must(book.NewSheet("Teams"))
	must(book.NewSheet("Empty"))
	must(book.NewSheet("Hidden"))
	for cell, row := range map[string][]any{"A1": {"team", "active"}, "A2": {"north", true}, "A3": {nil, false}} {
		check(book.SetSheetRow("Teams", cell, &row))
	}
	check(book.MergeCell("Teams", "A2", "A3"))
	check(book.SetCellValue("Hidden", "A1", "x"))
	check(book.SetSheetVisible("Hidden", false))
	path := filepath.Join(t.TempDir(), "book.xlsx")
	check(book.SaveAs(path))

	db := open(t, path, sheet.Options{})
	if got := dump(t, db); got != read {
		t.Fatalf("got  %s\nwant %s", got, read)
	}
	teams := must(db.Query(t.Context(), admin, "SELECT * FROM Teams", 9)).Rows
	if got := fmt.Sprint(len(must(db.Schema(t.Context(), admin)).Tables), teams); got != "2 [[north 1] [north 0]]" {
		t.Errorf("tables and teams: %s", got)
	}

	save(t, path, clean)
	if got := dump(t, db); !strings.Contains(got, "not an xlsx workbook") {
		t.Errorf("text in a file named .xlsx: %s", got)
	}
}

func TestWorkbookUnits(t *testing.T) {
	book := excelize.NewFile()
	for cell, row := range map[string][]any{"A1": {"margin", "price", "fee", "n"}, "A2": {0.125, 5, 1, 1}, "A3": {"50%", 6, 2, 2}} {
		must(0, book.SetSheetRow("Sheet1", cell, &row))
	}
	for cell, format := range map[string]string{"A2": "0.0%", "B2": "#,##0 [$€-407]", "C2": `"$"0.00`, "C3": "[$£-809]0.00", "D2": "[$-409]0"} {
		must(0, book.SetCellStyle("Sheet1", cell, cell, must(book.NewStyle(&excelize.Style{CustomNumFmt: &format}))))
	}
	path := filepath.Join(t.TempDir(), "sales.xlsx")
	must(0, book.SaveAs(path))

	db := open(t, path, sheet.Options{})
	got := dump(t, db)
	for _, c := range must(db.Schema(t.Context(), admin)).Tables[0].Columns {
		got += "|" + c.Comment
	}
	const want = "[margin REAL price INTEGER fee INTEGER n INTEGER] [[0.125 5 1 1] [0.5 6 2 2]]" +
		"|a fraction: 0.12 is 12%|in €|in mixed units ($, £), so not to be added up|"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzCSV(f *testing.F) {
	f.Add(clean)
	f.Add("sep=;\nTitle\n\na;b;\n\"1.234,5 €\";3 Jan 25 1:00 pm +02\nTotal;;\n")
	f.Fuzz(func(t *testing.T, text string) {
		if got := dump(t, openCSV(t, text, sheet.Options{})); strings.Contains(got, "SQL logic error") {
			t.Errorf("%q gave %s", text, got)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for _, rows := range []int{20_000, 200_000} {
		var text strings.Builder
		book := excelize.NewFile()
		stream := must(book.NewStreamWriter("Sheet1"))
		for i := range rows {
			row := []any{i, fmt.Sprint("client ", i%977), fmt.Sprintf("2025-01-%02d", i%28+1), float64(i%9973) / 4}
			if i == 0 {
				row = []any{"id", "client", "day", "amount"}
			}
			fmt.Fprintf(&text, "%v,%v,%v,%v\n", row...)
			must(0, stream.SetRow(fmt.Sprint("A", i+1), row))
		}
		csv, xlsx := save(b, filepath.Join(b.TempDir(), "sales.csv"), text.String()), filepath.Join(b.TempDir(), "sales.xlsx")
		must(0, stream.Flush())
		must(0, book.SaveAs(xlsx))
		for _, path := range []string{csv, xlsx} {
			b.Run(fmt.Sprint(filepath.Ext(path)[1:], "/", rows), func(b *testing.B) {
				for b.Loop() {
					must(open(b, path, sheet.Options{}).Schema(b.Context(), admin))
				}
			})
		}
	}
}
