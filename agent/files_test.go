package agent

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"footnote/agent/internal/tools"
	"footnote/internal/access"
	"footnote/llm/llmtest"
	ragsqlite "footnote/rag/sqlite"
	"footnote/sql"
	"footnote/sql/sheet"
	"footnote/sql/sqlite"
)

func attached(name, content string) File {
	return File{ID: content, Name: name, Read: func(context.Context) ([]byte, error) { return []byte(content), nil }}
}

// withFiles lets a bot read attached files, and join them.
func withFiles(t *testing.T, options Options) Options {
	t.Helper()
	options.Combine, options.CacheDir = sqlite.FromResults, cmp.Or(options.CacheDir, t.TempDir())
	options.Files = FileReaders{
		IsTable: sheet.IsTable,
		OpenTables: func(path, cacheDir string) (sql.Engine, error) {
			return sheet.Open(path, sheet.Options{CacheDir: cacheDir})
		},
		OpenIndex: ragsqlite.Open,
	}
	return options
}

func combine(statement string) tools.Call { return tools.Call{Tool: tools.Combine, SQL: statement} }

// depot has 300 parcels of weight 1: 200 in Oslo, 99 in Lund and one in Graz.
func depot(t *testing.T) Database {
	t.Helper()
	return openDatabase(t, createDatabase(t, t.TempDir()+"/depot.sqlite", `CREATE TABLE parcels (id INTEGER PRIMARY KEY, city TEXT, weight INTEGER, email TEXT);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)
		INSERT INTO parcels SELECT i, CASE WHEN i <= 200 THEN 'Oslo' WHEN i < 300 THEN 'Lund' ELSE 'Graz' END, 1, 'x' FROM n`), "")
}

var quotas = attached("quotas.csv", "city,goal\nOslo,250\nLund,90\nTurku,40\n")

func TestAResultIsJoinedWholeToAnAttachedFile(t *testing.T) {
	model := llmtest.Script(
		toolsReply(runSQL("SELECT city, weight FROM parcels"),
			combine("SELECT q.city, SUM(r.weight) AS weight, q.goal FROM result_1 r JOIN quotas q ON q.city = r.city GROUP BY q.city, q.goal")),
		`{"kind":"answer","answer":"Oslo has 200 of 250, and Lund 99 of 90 [2].","show":2}`,
	)
	b := startBot(t, withFiles(t, Options{Model: model, Databases: []Database{depot(t)}}))
	got := b.put(Question{Text: "Which cities fall short in weight?", Who: analyst, Files: []File{quotas}})
	got.is(Answered).says("Lund 99 of 90 [1]", "[1] combines depot [2] and quotas.csv [3].")
	same(t, "warnings", got.Warnings, []string{`"Graz" in depot has no match in quotas.csv.`, `"Turku" in quotas.csv has no match in depot.`})
	same(t, "the asker may read it", b.MayRead(t.Context(), analyst, got.Answer), true)
	denied, _ := access.ParsePattern("*.quotas")
	same(t, "another role may read it", b.MayRead(t.Context(), access.As("test:other", access.Role{Name: "other", Deny: []access.Pattern{denied}}), got.Answer), false)
}

func TestCombineRefusesWhatItCannotJoinWholeOrMayNotRead(t *testing.T) {
	staff := attached("staff.csv", "city,email\nOslo,secret@example.com\n")
	for want, calls := range map[string][]tools.Call{
		"too large to combine":     {runSQL("SELECT a.id FROM parcels a, parcels b, (SELECT 1 UNION SELECT 2)"), combine("SELECT COUNT(*) FROM result_1")},
		"source 7 is not a result": {combine("SELECT * FROM result_7")},
		"names no input":           {combine("SELECT email FROM parcels")},
		"It has staff(city)":       {combine("SELECT email FROM staff")},
		"That did not work":        {combine("DELETE FROM staff")},
	} {
		model := llmtest.Script(toolsReply(calls...), `{"kind":"write"}`)
		startBot(t, withFiles(t, Options{Model: model, Databases: []Database{depot(t)}})).
			put(Question{Text: "How do parcels and staff relate?", Who: analyst, Files: []File{staff}})
		contains(t, lastResponse(model), want)
		same(t, "a closed value was shown", strings.Contains(everythingSent(model), "secret@"), false)
	}
}

func TestCombineWithholdsRows(t *testing.T) {
	model := llmtest.Script(
		toolsReply(runSQL("SELECT city, SUM(weight) AS weight FROM parcels GROUP BY city"), combine("SELECT * FROM result_1 r JOIN quotas q ON q.city = r.city")),
		`{"kind":"answer","answer":"Here they are side by side [2].","show":2}`,
	)
	startBot(t, withFiles(t, Options{Model: model, WithholdRows: true, Databases: []Database{depot(t)}})).
		put(Question{Text: "Which cities fall short in weight?", Who: analyst, Files: []File{quotas}}).is(Answered)
	for _, value := range []string{"Oslo", "Graz", "Turku"} {
		same(t, value+" was shown", strings.Contains(everythingSent(model), value), false)
	}
}

func TestAFileIsASourceOnlyWhereItIsAttached(t *testing.T) {
	dir := t.TempDir()
	b := startBot(t, withFiles(t, Options{Databases: []Database{depot(t)}, CacheDir: dir}))
	files := []File{quotas, attached("rules.md", "# Depot rules\n\nForklifts are inspected every 45 days.\n")}
	got := b.put(Question{Text: "total goal", Who: analyst, Files: files}).is(Answered).says("380")
	_, verifiable := got.Verifiable()
	same(t, "it can be approved", verifiable, false)
	b.put(Question{Text: "How often are forklifts inspected?", Who: analyst, Files: files}).is(Answered).says("45 days")
	for _, text := range []string{"total goal", "How often are forklifts inspected?"} {
		same(t, text+" is answered elsewhere", b.ask(text).Outcome == Answered, false)
	}

	for _, test := range []struct {
		file File
		want string
	}{
		{quotas, "quotas, with 3 rows of city and goal"},
		{attached("odd.csv", "a,n\nx,#REF!\ny,4\n"), "counted as empty"},
		{attached("empty.csv", "\n"), "it is empty"},
		{attached("old.xls", "x"), "save it as .xlsx"},
		{attached("blank.md", ""), "it holds no text"},
		{attached("../up.csv", "a\n1\n"), "its name is not"},
	} {
		summary, doubts, err := b.DescribeFile(t.Context(), analyst, test.file)
		contains(t, fmt.Sprint(summary, doubts, err), test.want)
		same(t, "a path was shown", strings.Contains(fmt.Sprint(doubts, err), dir), false)
	}
}

// A stalled engine gives its schema once released is closed.
type stalled struct {
	sql.Engine
	released chan struct{}
}

func (s stalled) Stamp(ctx context.Context) (string, error) {
	select {
	case <-s.released:
	case <-ctx.Done():
	}
	return s.Engine.Stamp(ctx)
}

func TestASourceThatIsLoadingHoldsUpOnlyItsOwnQuestions(t *testing.T) {
	t.Parallel()
	engine, err := sqlite.Open(createDatabase(t, t.TempDir()+"/farm.sqlite", "CREATE TABLE goats (id INTEGER PRIMARY KEY); INSERT INTO goats VALUES (1), (2)"))
	if err != nil {
		t.Fatal(err)
	}
	slow := stalled{engine, make(chan struct{})}
	farm := sql.New("farm", slow, sql.Options{Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { farm.Close() })
	b := startBot(t, Options{Databases: []Database{{DB: farm}, depot(t)}})

	got := b.ask("How many parcels are there?").is(Answered).says("300")
	contains(t, strings.Join(got.Warnings, " "), "I did not look in farm")
	b.put(Question{Text: "How many goats are there?", Who: admin, Progress: func(status string) {
		if strings.HasPrefix(status, "Waiting") {
			close(slow.released)
		}
	}}).is(Answered).says("2")
}
