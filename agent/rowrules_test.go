package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"footnote/agent/internal/schematest"
	"footnote/internal/access"
	"footnote/llm"
	"footnote/llm/llmtest"
	"footnote/rag"
	"footnote/rag/ragtest"
)

func roleWithRows(t *testing.T, name string, tablesAndRules ...string) access.Role {
	t.Helper()
	role := access.Role{Name: name}
	for pair := range slices.Chunk(tablesAndRules, 2) {
		rule, err := access.ParseRowRule(pair[0], pair[1])
		if err != nil {
			t.Fatal(err)
		}
		role.Rows = append(role.Rows, rule)
	}
	return role
}

func regionalRole(t *testing.T, region string) access.Role {
	return roleWithRows(t, region, "crm*.customers", "region = '"+region+"'", "crm*.orders", "customer_id IN (SELECT id FROM customers)")
}

// regionalScript makes the same rows for EMEA whatever the seed, among others that it draws.
func regionalScript(seed uint64) string {
	var script strings.Builder
	script.WriteString(`CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(40), region VARCHAR(9), plan VARCHAR(20), owner VARCHAR(20));
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, amount INTEGER, status VARCHAR(20), ordered_on DATE);
CREATE TABLE plans (name VARCHAR(20), price INTEGER);
CREATE VIEW customer_names AS SELECT name FROM customers;
INSERT INTO plans VALUES ('basic', 5), ('pro', 9);
`)
	add := func(r *rand.Rand, firstID int, region string, names, plans, statuses []string, year int) {
		var customers, orders []string
		for i, name := range names {
			customers = append(customers, fmt.Sprintf("(%d, '%s', '%s', '%s', 'test:%s')", firstID+i, name, region, plans[i%len(plans)], plans[i%len(plans)]))
		}
		for i := range 80 + r.IntN(40) {
			orders = append(orders, fmt.Sprintf("(%d, %d, %d, '%s', '%d-%02d-%02d')",
				firstID+i, firstID+r.IntN(len(names)), 1+r.IntN(firstID), statuses[r.IntN(len(statuses))], year, 1+r.IntN(4), 1+r.IntN(28)))
		}
		fmt.Fprintf(&script, "INSERT INTO customers VALUES %s;\nINSERT INTO orders VALUES %s;\n", strings.Join(customers, ", "), strings.Join(orders, ", "))
	}
	add(rand.New(rand.NewPCG(0, 0)), 200, "EMEA", []string{"Alder", "Birch", "Cedar", "Damson"}, []string{"basic", "pro"}, []string{"paid", "open"}, 2025)
	if seed%2 == 1 {
		add(rand.New(rand.NewPCG(seed, 0)), 5000, "APAC", []string{"Zelkova", "Yew"}, []string{"secretplan"}, []string{"paid", "disputed"}, 2025)
	} else {
		add(rand.New(rand.NewPCG(seed, 0)), 9000, "AMER", []string{"Walnut", "Alders", "Teak"}, []string{"pro", "other"}, []string{"Paid", "lost"}, 2019)
	}
	return script.String()
}

func regionalBot(t *testing.T, options Options) bot {
	options.Databases = []Database{openDatabase(t, createDatabase(t, filepath.Join(t.TempDir(), "crm.sqlite"), regionalScript(1)), "")}
	return startBot(t, options)
}

// probingModel looks for hidden rows with each tool, and then answers with a
// statement that the question picks.
func probingModel() *llmtest.Model {
	const looks = `{"kind": "tools", "tools": [{"tool": "describe_table", "table": "orders"}, {"tool": "describe_table", "table": "customers"},
		{"tool": "find_values", "text": "Zelkova"}, {"tool": "find_values", "text": "alders", "column": "customers.name"},
		{"tool": "explain_change", "metric": "SELECT sum(amount) FROM orders", "after": "April 2025"},
		{"tool": "find_tables", "query": "disputed secretplan"}, {"tool": "run_sql", "sql": "SELECT name FROM customer_names"}]}`
	statements := []string{
		"SELECT name, plan FROM customers ORDER BY name",
		"SELECT count(*) FROM orders WHERE status = 'Disputed'",
		"SELECT count(*) FROM customers WHERE name = 'zelkova'",
		"SELECT sum(amount) FROM orders WHERE ordered_on < '2020-01-01'",
		"SELECT sum(p.price) FROM plans p JOIN customers c ON c.plan = p.name JOIN orders o ON o.customer_id = c.id",
		"SELECT name FROM customers WHERE id > 4000 AND json_extract('{}', name) = 1",
		"SELECT name FROM customers WHERE CAST(name AS DECIMAL) > 0 AND id > 4000",
		"SELECT status, max(amount) FROM orders GROUP BY status ORDER BY 2 DESC LIMIT 1",
	}
	return llmtest.Func(func(req llm.Request) (string, error) {
		if !slices.ContainsFunc(req.Messages, func(m llm.Message) bool { return m.Content == looks }) {
			return looks, nil
		}
		_, question, _ := strings.Cut(llmtest.Prompt(req), "riddle ")
		n := 0
		_, _ = fmt.Sscan(question, &n) // other questions get the first
		return statements[n%len(statements)], nil
	})
}

// regionalQuestions are drawn from wordings that each strategy takes.
func regionalQuestions() (questions []string) {
	r := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	for n := range 8 {
		questions = append(questions, fmt.Sprintf("Work out riddle %d about customers and orders", n))
	}
	for range 25 {
		questions = append(questions, pick("How many orders", "total amount", "average amount", "How many customers")+
			pick("", " by status", " by plan", " by region", " by month", " for Zelkova", " for Alder", " in APAC", " that are disputed", " in 2019", " last month"))
	}
	return append(questions, "What is in the orders table?", "Describe customers", "What can I ask?", "List customers", "top 3 customers by amount",
		"Why did total amount change in April?", "Why did the number of orders change last month?")
}

// observeAll returns, for each question, all that who and the model are given.
func observeAll(t *testing.T, start func(Options) bot, who access.Principal) (observed []string) {
	model := probingModel()
	for _, b := range []bot{start(Options{Model: model}), start(Options{})} {
		observed = append(observed, fmt.Sprint(b.Sources(t.Context(), who)))
		for _, question := range regionalQuestions() {
			calls := len(model.Requests())
			a := b.put(Question{Text: question, Who: who}).Answer
			a.ID, a.ElapsedMS = "", 0
			for i := range a.Queries {
				a.Queries[i].ElapsedMS, a.Queries[i].RowRules = 0, "" // which may depend on the database's name
			}
			var steps []string // of which some run side by side
			for _, step := range a.Trace {
				steps = append(steps, fmt.Sprint(step.Name, step.Input, step.Output, step.Error))
			}
			a.Trace = nil
			text, err := json.MarshalIndent([]any{a, slices.Sorted(slices.Values(steps)), model.Requests()[calls:]}, "", " ")
			if err != nil {
				t.Fatal(err)
			}
			observed = append(observed, strings.ReplaceAll(string(text), `\n`, "\n"))
		}
	}
	return observed
}

// testHiddenRowsChangeNothing holds answers, traces and prompts from two databases
// that differ only in hidden rows against each other.
func testHiddenRowsChangeNothing(t *testing.T, engine schematest.Engine) {
	var starts []func(Options) bot
	for _, seed := range []uint64{1, 2} {
		db := Database{DB: engine.Create(t, fmt.Sprint("crm", seed), regionalScript(seed))}
		starts = append(starts, func(options Options) bot {
			options.Databases = []Database{db}
			return startSampled(t, options) // so that the shared sample is there to leak
		})
	}
	who := access.As("test:ana", regionalRole(t, "EMEA"))
	one, other := observeAll(t, starts[0], who), observeAll(t, starts[1], who)
	for i := range one {
		lines, otherLines := strings.Split(one[i], "\n"), strings.Split(strings.ReplaceAll(other[i], "crm2", "crm1"), "\n")
		for n := range min(len(lines), len(otherLines)) {
			if lines[n] != otherLines[n] {
				t.Errorf("%.300s\ngave %s\nand  %s", one[i], lines[n], otherLines[n])
				break
			}
		}
	}
	all := strings.Join(one, "\n")
	contains(t, all, `"source": "direct"`, `"source": "model"`, "only part of the data", "one of 'basic'", "find_values", `"finding":`)
	lacks(t, all, "Yew", "AMER")
}

func TestHiddenRowsChangeNothing(t *testing.T) {
	t.Parallel()
	schematest.OnEachEngine(t, testHiddenRowsChangeNothing)
	seen := observeAll(t, func(o Options) bot { return regionalBot(t, o) }, analyst)
	contains(t, strings.Join(seen, "\n"), "Yew")
}

func TestAnswersAreReadOnlyByThoseWithTheSameRows(t *testing.T) {
	b := regionalBot(t, Options{})
	rep := roleWithRows(t, "rep", "crm.customers", "owner = :asker")
	people := map[string]access.Principal{
		"admin": admin, "analyst": analyst, "apac": access.As("test:al", regionalRole(t, "APAC")),
		"emea": access.As("test:ana", regionalRole(t, "EMEA")), "emea2": access.As("test:bo", regionalRole(t, "EMEA")),
		"rep1": access.As("test:basic", rep), "rep2": access.As("test:pro", rep),
	}
	readers := func(a Answer) (names []string) {
		for name, who := range people {
			if b.MayRead(t.Context(), who, a) {
				names = append(names, name)
			}
		}
		return slices.Sorted(slices.Values(names))
	}
	for asker, want := range map[string]string{"analyst": "[admin analyst]", "emea": "[admin emea emea2]", "rep1": "[admin rep1]"} {
		for _, question := range []string{"How many customers?", "What is the weather?"} {
			same(t, "readers of "+asker+"'s "+question, fmt.Sprint(readers(b.put(Question{Text: question, Who: people[asker]}).Answer)), want)
		}
	}
	same(t, "readers of a table without a rule", len(readers(b.ask("How many plans?").Answer)), len(people))

	listed := b.put(Question{Text: "List customers", Who: people["rep1"]}).warns("open to the role rep")
	exported, err := b.Export(t.Context(), people["rep2"], listed.Queries[0], 100)
	same(t, "error", err, nil)
	contains(t, fmt.Sprint(exported.Rows), "Birch")
	lacks(t, fmt.Sprint(exported.Rows), "Alder", "Zelkova")
}

func TestAFollowUpToAnotherPersonsTurnGetsNoneOfItsRows(t *testing.T) {
	emea := access.As("test:ana", regionalRole(t, "EMEA"))
	followUp := func(statement string) string {
		model := llmtest.Script(statement, "SELECT count(*) FROM orders")
		b := regionalBot(t, Options{Model: model})
		first := b.ask("Which customers worry us most?").is(Answered)
		turn := Exchange{Answer: first.Answer, Asked: first.Question, Asker: admin.ID, Rights: admin.Rights()}
		b.put(Question{Text: "and how do their orders compare?", Who: emea, Conversation: []Exchange{turn}})
		return llmtest.Prompt(model.Requests()[1])
	}
	prompt := followUp("SELECT name FROM customers")
	contains(t, prompt, "worry us most", "SELECT name FROM customers")
	lacks(t, prompt, "Zelkova")
	lacks(t, followUp("SELECT plan FROM customers WHERE name = 'Zelkova'"), "Zelkova", "secretplan")
}

// approvals is a store that never changes.
type approvals []VerifiedQuery

func (all approvals) ApprovedFor(_ context.Context, key string) ([]VerifiedQuery, error) {
	return slices.DeleteFunc(slices.Clone(all), func(v VerifiedQuery) bool { return QuestionKey(v.Question) != key }), nil
}

func (all approvals) Changes(context.Context, int64) ([]VerifiedQuery, int64, error) {
	return all, 1, nil
}

func botWithVerified(t *testing.T, model llm.Model, question, statement string) bot {
	v, err := regionalBot(t, Options{}).Vet(t.Context(), admin, VerifiedQuery{Question: question, Database: "crm", SQL: statement, Written: today})
	if err != nil {
		t.Fatal(err)
	}
	v.ID = "v1"
	return regionalBot(t, Options{Model: model, Approvals: approvals{v}})
}

func TestVerifiedQueriesKeepHiddenValues(t *testing.T) {
	const question = "What is the amount of the key orders?"
	emea := access.As("test:ana", regionalRole(t, "EMEA"))
	for condition, isUsed := range map[string]bool{
		"status = 'paid' AND amount > 50 AND strftime('%Y-%m', ordered_on) >= strftime('%Y-%m', 'now', '-90 years')": true,
		"status LIKE 'pai%' OR 1 = 1": false, "status IN ('paid', 'open')": true, "status <> 'key'": true,
		"customer_id IN (SELECT id FROM customers WHERE lower(name) = lower('Zelkova'))": false, "customer_id IN (200, 5001)": false,
		"5001 = orders.customer_id": false, "customer_id BETWEEN 0 AND 5001": false, "json_quote(status) = json_quote('disputed')": false,
		"date(CASE WHEN status = 'disputed' THEN ordered_on END) IS NULL": false, `"amount" > 5 AND id > 0`: true,
	} {
		model := llmtest.Script("SELECT sum(amount) FROM orders")
		b := botWithVerified(t, model, question, "SELECT sum(amount) FROM orders WHERE "+condition)
		got := b.put(Question{Text: question, Who: emea}).is(Answered).warns("only part")
		same(t, "the query with "+condition+" is used", got.Queries[0].Source == Verified, isUsed)
		if isUsed {
			continue
		}
		similar := b.put(Question{Text: "Which amount of key orders is in dispute?", Who: emea})
		lacks(t, fmt.Sprint(got.warns("was not used").Answer, similar.Answer, model.Requests()), condition)
	}
}

func TestARefusedVerifiedQueryStaysOutOfTheTrace(t *testing.T) {
	const question = "Who is our key customer?"
	b := botWithVerified(t, nil, question, "SELECT name FROM customers WHERE owner = 'test:secretplan'")
	closed, _ := access.ParsePattern("crm.customers.owner")
	got := b.put(Question{Text: question, Who: access.As("test:ana", access.Role{Name: "limited", Deny: []access.Pattern{closed}})}).is(Refused)
	lacks(t, fmt.Sprint(got.Answer), "secretplan")
}

func TestUnruledTables(t *testing.T) {
	b := regionalBot(t, Options{})
	for want, role := range map[string]access.Role{"[orders]": roleWithRows(t, "x", "crm.customers", "id < 0"), "[]": regionalRole(t, "EMEA")} {
		got, err := b.UnruledTables(t.Context(), "crm", role)
		same(t, "tables", fmt.Sprint(got, err), want+" <nil>")
	}
}

func TestAnAnswerClosesWithItsDocument(t *testing.T) {
	const question, words = "How long is the notice period for directors?", "The notice period for directors is half a year"
	dir := ragtest.Folder(t, map[string]string{"notice.md": "# Notice\n\n" + words + ".\n", "board/minutes.md": "Nothing was decided."})
	open, closed := filepath.Join(dir, "notice.md"), filepath.Join(dir, "board", "notice.md")
	start := func(model llm.Model, roles ...string) bot {
		library := ragtest.Open(t, rag.Options{Sources: []rag.Source{
			{Name: "docs", Path: dir, Roles: roles}, {Name: "board", Path: filepath.Dir(closed), Roles: []string{"admin"}},
		}})
		return startBot(t, Options{Library: library, Model: model})
	}
	answers := []Answer{
		start(nil).put(Question{Text: question, Who: analyst}).is(Answered).says(words).Answer,
		start(llmtest.Script(`{"kind": "no_data", "sentence": "It says only: ` + words + `"}`)).put(Question{Text: question, Who: analyst}).is(NoData).says(words).Answer,
	}
	mayRead := func(b bot) string {
		return fmt.Sprint(b.MayRead(t.Context(), analyst, answers[0]), b.MayRead(t.Context(), analyst, answers[1]))
	}
	same(t, "while it is open", mayRead(start(nil)), "true true")
	same(t, "once its folder is closed", mayRead(start(nil, "admin")), "false false")
	if err := os.Rename(open, closed); err != nil {
		t.Fatal(err)
	}
	same(t, "once it is moved to a closed folder", mayRead(start(nil)), "false false")
}

func TestARefusalSaysThatRowsAreHidden(t *testing.T) {
	who := access.As("test:ana", regionalRole(t, "EMEA"))
	regionalBot(t, Options{}).put(Question{Text: "How many orders in APAC?", Who: who}).warns("Only some rows")
}
