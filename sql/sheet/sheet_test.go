package sheet_test

import (
	"errors"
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
	return settled(path)
}

// settled spares a test the wait for a file that may still be being written.
func settled(path string) string {
	must(0, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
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

// dump writes the columns and rows of the table "sales", with their warnings, or why it has none.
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
	return strings.Join(append([]string{fmt.Sprint(columns, result.Rows)}, result.Warnings...), " ! ")
}

func TestHoweverItWasSaved(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":            clean,
		"mark and CRLF":    "\uFEFF" + with("\n", "\r\n"),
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
		"n,country\n1,NA\nn/a,\n":                                              `[n INTEGER country TEXT] [[1 "NA"] [<nil> <nil>]]`,
		"n\n9007199254740993\n":                                                `[n INTEGER] [[9007199254740993]]`,
		"n\n12345678901234567890123\n":                                         `[n TEXT] [["12345678901234567890123"]]`,
		"house,version\n12,1.2\n14,1.3\n12B,1.2.10\n":                          `[house TEXT version TEXT] [["12" "1.2"] ["14" "1.3"] ["12B" "1.2.10"]]`,
		"at,paid\n2025-01-31T23:30:00-02:00,TRUE\n":                            `[at DATETIME paid BOOLEAN] [["2025-02-01 01:30:00" 1]]`,
		"a;b\n1.234;0,5\n":                                                     `[a INTEGER b REAL] [[1234 0.5]]`,
		"a,b\n01/02/2025,13/02/2025\n":                                         `[a DATE b DATE] [["2025-02-01" "2025-02-13"]]`,
		"order_date,sales to date\n45306,45306\n":                              `[order_date DATE sales to date INTEGER] [["2024-01-15" 45306]]`,
		",x,X,No. 1\n0,a,b,c\n":                                                `[column_1 INTEGER x TEXT X_2 TEXT No 1 TEXT] [[0 "a" "b" "c"]]`,
		"region,2024,2025\nNorth,1,2\n":                                        `[region TEXT 2024 INTEGER 2025 INTEGER] [["North" 1 2]]`,
		"name,note\nAna,\"two\nlines\"\nBo,12\" vinyl\nCy,\n":                  `[name TEXT note TEXT] [["Ana" "two\nlines"] ["Bo" "12\" vinyl"] ["Cy" <nil>]]`,
		"name,city\nAna,Oslo\nBo\n":                                            `[name TEXT city TEXT] [["Ana" "Oslo"] ["Bo" <nil>]]`,
		"owed,day\n$5,2025-01-31\n $ -  ,0000-00-00\n":                         `[owed INTEGER day DATE] [[5 "2025-01-31"] [0 <nil>]]`,
		",2024,,2025,\nteam,n,sum,n,sum\nx,1,2,3,4\n":                          `[team TEXT 2024 n INTEGER 2024 sum INTEGER 2025 n INTEGER 2025 sum INTEGER] [["x" 1 2 3 4]]`,
		"item,n,price\nSoap,1,2\nComb,1,3\nPaste Total,2,4\nGel,1,1\n":         `[item TEXT n INTEGER price INTEGER] [["Soap" 1 2] ["Comb" 1 3] ["Paste Total" 2 4] ["Gel" 1 1]]`,
		"a,n\nx,1\ny,2\nSubtotal,3\nz,4\nw,5\n":                                `[a TEXT n INTEGER] [["x" 1] ["y" 2] ["z" 4] ["w" 5]]`,
		"a,b,n\nx,p,1\nx Total,,1\ny,p,2\ny,q,3\ny Total,,5\nGrand Total,,6\n": `[a TEXT b TEXT n INTEGER] [["x" "p" 1] ["y" "p" 2] ["y" "q" 3]]`,
		"name,id\na,1\nb,2\nc,3\n":                                             `[name TEXT id INTEGER] [["a" 1] ["b" 2] ["c" 3]]`,
		"site,mass,cost\n,kg,(EUR)\nx,5,7\n":                                   `[site TEXT mass INTEGER cost INTEGER] [["x" 5 7]]`,
		"Id,Rating,,Age\n,Food,Staff,\n7,1,2,30\n":                             `[Id INTEGER Rating Food INTEGER Rating Staff INTEGER Age INTEGER] [[7 1 2 30]]`,
		"Id,Rating,,,Cost,,\n,a,b,c,a,b,c\n7,1,,,4,5,6\n8,,2,3,4,5,6\n":        `[Id INTEGER Rating a INTEGER Rating b INTEGER Rating c INTEGER Cost a INTEGER Cost b INTEGER Cost c INTEGER] [[7 1 <nil> <nil> 4 5 6] [8 <nil> 2 3 4 5 6]]`,
		"part,version,n\n12E3,1.10,120*\n14E2,1.1,7 [p]\n":                     `[part TEXT version TEXT n INTEGER] [["12E3" "1.10" 120] ["14E2" "1.1" 7]]`,
		"city\nNew\u00a0York\nNew Yo\u200brk\n":                                `[city TEXT] [["New York"] ["New York"]]`,
		"team,1,2,3\nx,7,5,9\n":                                                `[team TEXT 1 INTEGER 2 INTEGER 3 INTEGER] [["x" 7 5 9]]`,
		"team,n,,\nx,7,a,5\ny,8,b,1\nz,2,c,4\n":                                `[team TEXT n INTEGER column_3 TEXT column_4 INTEGER] [["x" 7 "a" 5] ["y" 8 "b" 1] ["z" 2 "c" 4]]`,
		"n,name\n１２.５,A\x00l\n":                                                `[n REAL name TEXT] [[12.5 "Al"]]`,
		"a,b\n":                                                                `[a TEXT b TEXT] []`,
	} {
		if got := dump(t, openCSV(t, text, sheet.Options{})); got != want {
			t.Errorf("%q:\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestDoubtIsNamedAndCanBeSettled(t *testing.T) {
	for _, test := range []struct {
		text, warning string
		options       sheet.Options
		settled       string
	}{
		{"d\n03/04/2025\n", "column d: line 2 is ambiguous", sheet.Options{DateOrder: "dmy"}, `"2025-04-03"`},
		{"a;n\nx;7.777\n", "set decimal_mark", sheet.Options{DecimalMark: "."}, "7.777"},
		{"n\n1.5\n2\nlater\n", "(line 4) are counted as empty", sheet.Options{TextColumns: []string{"N"}}, `"later"`},
		{must(charmap.Windows1250.NewEncoder().String("city\nŁódź\n")), "Windows-1252 was assumed", sheet.Options{Encoding: "windows-1250"}, `"Łódź"`},
	} {
		if got := dump(t, openCSV(t, test.text, sheet.Options{})); !strings.Contains(got, test.warning) {
			t.Errorf("%q: got %s, want %q", test.text, got, test.warning)
		}
		if got := dump(t, openCSV(t, test.text, test.options)); !strings.HasSuffix(got, test.settled+"]]") {
			t.Errorf("%q with %+v: got %s, want %s", test.text, test.options, got, test.settled)
		}
	}
}

func TestADoubtfulReadingHasAWarning(t *testing.T) {
	for _, test := range []struct{ text, rows, warning string }{
		{must(charmap.Windows1252.NewEncoder().String("a\nOlé\n")), `[["Olé"]]`, "Windows-1252 was assumed"},
		{"d\n2025-01-31\n2025-01-30\n2025-02-30\n", `[["2025-01-31"] ["2025-01-30"] [<nil>]]`, "not hold a date (line 4)"},
		{"d\n13/01/2025\n01/14/2025\n", `[["2025-01-13"] ["2025-01-14"]]`, "line 2 has the day first and line 3 the month"},
		{"a;n\nx;1.5\ny;2,5\n", `[["x" 1.5] ["y" 2.5]]`, "line 2 has a decimal point and line 3 a decimal comma"},
		{"n\n$5\n€5\n", `[["$5"] ["€5"]]`, "another currency"},
		{"a,n\nx,#REF!\ny,**\nz,<5\nw,8\n", `[["x" <nil>] ["y" <nil>] ["z" <nil>] ["w" 8]]`, "(line 2 and 2 more) is counted as empty"},
		{"a,b\n1,2\nsecret, Ltd,3\n4,5\n", `[[1 2] [4 5]]`, "more cells than the header (line 3)"},
		{"id,name\n1,x\n2,y\n\nTargets,\nregion,owner\nsecret,z\n", `[[1 "x"] [2 "y"]]`, "line 6 starts a second table"},
		{"a,n\nx,5\ny,7\nz,11\nsecret,23\n", `[["x" 5] ["y" 7] ["z" 11]]`, "(line 5) was taken for a total"},
		{"a,n\nsecret,23\nx,5\ny,7\nz,11\n", `[["x" 5] ["y" 7] ["z" 11]]`, "(line 2) was taken for a total"},
		{"a,n\nx,5\ny,7\n,12\nz,1\nw,8\n,9\n,21\n", `[["x" 5] ["y" 7] ["z" 1] ["w" 8]]`, "(line 4 and 2 more) was taken for a total"},
		{"a,n\nx,5\ny,7\nz,12\n", `[["x" 5] ["y" 7] ["z" 12]]`, "(line 4) was kept as data"},
		{"firm,n\nShell,1\nBP,2\nTotal,7\n", `[["Shell" 1] ["BP" 2] ["Total" 7]]`, "(line 4) was kept as data"},
		{"a,n\nx,5\ny,7\nAll,12\nx,6\ny,9\nAll,15\n", `["y" 9] ["All" 15]]`, "if they are subtotals"},
		{"a,n\nTools,\nx,5\nToys,\ny,7\n", `[["x" 5 "Tools"] ["y" 7 "Toys"]]`, "were taken for headings"},
		{"a,b,n\nx,p,1\n,q,5\ny,p,2\n", `[["x" "p" 1] ["x" "q" 5] ["y" "p" 2]]`, `taken to mean "as above"`},
		{"a,n,,tax,rate\nx,1,,vat,20\ny,5,,,\n", `["y" 5 <nil> <nil>]]`, "from tax on may be a second table"},
		{"Costs (£m)\n\na,n\nx,5\n", `[["x" 5]]`, "figures are in £m"},
		{"a\nOSLO.\nOslo\nSan  Jose\nSan Jose\n", `[["Oslo"] ["Oslo"] ["San Jose"] ["San Jose"]]`, "differ only in capitals"},
		{"Id,Happy?,Town\n,Answer,Answer\n7,Yes,Oslo\n", `[[7 "Yes" "Oslo"]]`, "line 2 was taken for a second row of the header"},
		{"Roster\nMade by,secret,desk\nName,Team,Age\nAl,x,30\n", `[Name TEXT Team TEXT Age INTEGER] [["Al" "x" 30]]`, "line 2 for a note"},
	} {
		got := dump(t, openCSV(t, test.text, sheet.Options{}))
		rows, warnings, _ := strings.Cut(got, " ! ")
		if !strings.HasSuffix(rows, test.rows) || !strings.Contains(warnings, test.warning) || strings.Contains(got, "secret") {
			t.Errorf("%q:\ngot  %s\nwant %s ! %s", test.text, got, test.rows, test.warning)
		}
	}
}

func TestAWarningIsOnlyForItsColumn(t *testing.T) {
	db := openCSV(t, "a,n,m\nx,1,**\ny,5,3\n", sheet.Options{})
	if got := must(db.Query(t.Context(), admin, "SELECT sum(n) FROM sales", 1)).Warnings; got != nil {
		t.Errorf("got %q", got)
	}
}

func TestAFileThatCannotBeReadSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n1,\"secret\n2,x\n":        "line 2 opens a quote",
		"1,secret,2.5\n2,y,3.5\n":       "line 1 holds data",
		"a,b,c\nx,1,2\ny,3,5\nsecret,9": "ends in the middle of line 4",
		"\n \n":                         "it is empty",
		"PK\x03\x04":                    "it is not text",
	} {
		_, err := openCSV(t, text, sheet.Options{}).Schema(t.Context(), admin)
		fault, ok := errors.AsType[*sql.FileError](err)
		if !ok || !strings.Contains(fault.Error(), want) || strings.Contains(fault.Error(), "secret") {
			t.Errorf("%q: got %v, want %q and no cell's value", text, err, want)
		}
	}
}

func TestTimesWithAZoneMoveToTheConfiguredOne(t *testing.T) {
	db := openCSV(t, "at\n2025-04-01T01:00:00Z\n2025-03-01 10:00:00 +0100\n2025-03-02 08:00:00\n", sheet.Options{Location: time.FixedZone("west", -5*3600)})
	if got := dump(t, db); got != `[at DATETIME] [["2025-03-31 20:00:00"] ["2025-03-01 04:00:00"] ["2025-03-02 08:00:00"]]` {
		t.Error(got)
	}
}

func TestChangesAreFollowed(t *testing.T) {
	path := save(t, filepath.Join(t.TempDir(), "sales.csv"), "n,email\n1,a\n")
	db := open(t, settled(path), sheet.Options{})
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

	db := open(t, settled(path), sheet.Options{})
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

	db := open(t, settled(path), sheet.Options{})
	got := dump(t, db)
	for _, c := range must(db.Schema(t.Context(), admin)).Tables[0].Columns {
		got += "|" + c.Comment
	}
	const want = "[margin REAL price INTEGER fee INTEGER n INTEGER] [[0.125 5 1 1] [0.5 6 2 2]]" +
		" ! In sales, column fee: its cells are formatted in several units, which a total would mix." +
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
					must(open(b, settled(path), sheet.Options{}).Schema(b.Context(), admin))
				}
			})
		}
	}
}
