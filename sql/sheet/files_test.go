package sheet_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"footnote/internal/access"
	"footnote/sql"
	"footnote/sql/sheet"
)

func query(t *testing.T, db *sql.DB, statement string) string {
	t.Helper()
	result, err := db.Query(t.Context(), admin, statement, 100)
	if err != nil {
		return err.Error()
	}
	return strings.Join(append([]string{fmt.Sprint(result.Rows)}, result.Warnings...), " ! ")
}

func packed(text string) string {
	var data bytes.Buffer
	writer := gzip.NewWriter(&data)
	must(writer.Write([]byte(text)))
	must(0, writer.Close())
	return data.String()
}

func TestAFolderIsOneDatabase(t *testing.T) {
	dir := t.TempDir()
	type order struct {
		Email  string `parquet:"email"`
		Amount int64  `parquet:"amount"`
	}
	must(0, parquet.WriteFile(filepath.Join(dir, "orders_03.parquet"), []order{{"c", 100}}))
	settled(filepath.Join(dir, "orders_03.parquet"))
	whole := packed("email,amount\n" + strings.Repeat("d,1\n", 99))
	for name, text := range map[string]string{
		"orders_01.csv": "email,amount\na,1\n", "orders_02.csv.gz": packed("Amount;Email\n10,5;b\n"), "orders_04.csv.gz": whole[:len(whole)-9],
		"teams.tsv": "team\tsize\nx\t4\n", "README.txt": "Exports", "~$open.xlsx": "lock",
	} {
		save(t, filepath.Join(dir, name), text)
	}
	db := open(t, dir, sheet.Options{})
	for statement, want := range map[string]string{
		"SELECT file, amount FROM orders": "[[orders_01.csv 1] [orders_02.csv.gz 10.5] [orders_03.parquet 100]] ! In orders, 1 files or sheets that cannot be read are left out",
		"SELECT size FROM teams":          "[[4]]",
		"SELECT count(*) FROM orders_04":  "orders_04.csv.gz cannot be read: it is damaged or cut short",
	} {
		if got := query(t, db, statement); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", statement, got, want)
		}
	}
	if err := db.Check(t.Context(), access.Analyst("test"), "SELECT email FROM orders"); err == nil {
		t.Error("the table of all files opens a sensitive column")
	}
	save(t, filepath.Join(dir, "orders_04.csv.gz"), whole)
	if got := query(t, db, "SELECT sum(amount) FROM orders"); got != "[[210.5]]" {
		t.Errorf("after the file was completed: %s", got)
	}
}

func TestFilesWhoseHeadersDifferInCaseArePutTogether(t *testing.T) {
	dir := t.TempDir()
	save(t, filepath.Join(dir, "fuel_1.csv"), "İl,Ölpreis\na,5\nb,7\n")
	save(t, filepath.Join(dir, "fuel_2.csv"), "il,ölpreis\nc,2\nd,**\n")
	const want = "[[14]] ! In fuel_2, column ölpreis: an error or a marker"
	if got := query(t, open(t, dir, sheet.Options{}), `SELECT sum("Ölpreis") FROM fuel`); !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParquetKeepsItsTypes(t *testing.T) {
	type record struct {
		Day     int32     `parquet:"day,date"`
		At      time.Time `parquet:"at,timestamp(microsecond)"`
		Price   int64     `parquet:"price,decimal(2:10)"`
		Share   float32   `parquet:"share"`
		Paid    bool      `parquet:"paid"`
		Tags    []string  `parquet:"tags,list"`
		Note    *string   `parquet:"note,optional"`
		Address struct {
			Zip string `parquet:"zip"`
		} `parquet:"address"`
	}
	r := record{Day: 20089, At: time.Date(2025, 1, 1, 9, 30, 0, 0, time.UTC), Price: -1999, Share: 0.1, Paid: true, Tags: []string{"a", "b"}}
	r.Address.Zip = "01234"
	path := filepath.Join(t.TempDir(), "sales.parquet")
	must(0, parquet.WriteFile(path, []record{r}))
	const want = `[day DATE at DATETIME price REAL share REAL paid BOOLEAN note TEXT address_zip TEXT] [["2025-01-01" "2025-01-01 09:30:00" -19.99 0.1 1 <nil> "01234"]]`
	if got := dump(t, open(t, settled(path), sheet.Options{})); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSheetsStandAloneAndTogether(t *testing.T) {
	book := excelize.NewFile()
	for name, rows := range map[string][][]any{
		"May": {{"item", "n"}, {"pen", 1}}, "June": {{"item", "n"}, {"ink", 20}}, "Scratch": {{1, 2}, {3, 4}},
		"Stock": {{"item", "left"}, {"Tools"}, {"saw", 4}},
	} {
		must(book.NewSheet(name))
		for i, row := range rows {
			must(0, book.SetSheetRow(name, fmt.Sprint("A", i+1), &row))
		}
	}
	must(0, book.MergeCell("Stock", "A2", "B2"))
	path := filepath.Join(t.TempDir(), "book.xlsx")
	must(0, book.SaveAs(path))
	db := open(t, settled(path), sheet.Options{})
	for statement, want := range map[string]string{
		"SELECT sheet, n FROM all_sheets ORDER BY n": "[[May 1] [June 20]]",
		"SELECT * FROM Stock":                        "[[saw 4 Tools]]",
		"SELECT * FROM Scratch":                      "The sheet Scratch cannot be read: line 1 holds data",
	} {
		if got := query(t, db, statement); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", statement, got, want)
		}
	}
}

func TestTheCopyLastsUntilTheFileChanges(t *testing.T) {
	path, options := save(t, filepath.Join(t.TempDir(), "sales.csv"), "n\n1\n"), sheet.Options{CacheDir: t.TempDir()}
	copyAfterReading := func(want string) os.FileInfo {
		t.Helper()
		db := open(t, path, options)
		if got := query(t, db, "SELECT n FROM sales"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		must(0, db.Close())
		if entries := must(os.ReadDir(options.CacheDir)); len(entries) != 2 {
			t.Fatalf("the cache holds %v", entries)
		}
		return must(os.Stat(must(filepath.Glob(filepath.Join(options.CacheDir, "*.sqlite")))[0]))
	}
	first := copyAfterReading("[[1]]")
	if again := copyAfterReading("[[1]]"); !again.ModTime().Equal(first.ModTime()) {
		t.Error("an unchanged file was loaded again")
	}
	save(t, filepath.Join(options.CacheDir, first.Name()), "damaged")
	copyAfterReading("[[1]]")
	save(t, path, "n\n2\n")
	copyAfterReading("[[2]]")
}

func TestAFileThatIsBeingWrittenIsNotRead(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux says whether a file is open for writing")
	}
	t.Parallel()
	file := must(os.Create(filepath.Join(t.TempDir(), "sales.csv")))
	must(file.WriteString("n\n1\n"))
	db := open(t, file.Name(), sheet.Options{})
	if got := query(t, db, "SELECT sum(n) FROM sales"); !strings.Contains(got, "still being written") {
		t.Errorf("while it is open: %s", got)
	}
	must(file.WriteString("5\n"))
	must(0, file.Close())
	if got := query(t, db, "SELECT sum(n) FROM sales"); got != "[[6]]" {
		t.Errorf("once it is closed: %s", got)
	}
}
