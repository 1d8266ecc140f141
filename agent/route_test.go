package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"footnote/llm"
	"footnote/llm/llmtest"
	"footnote/rag/ragtest"
)

func TestEachQuestionFindsItsDatabase(t *testing.T) {
	b := startBot(t, Options{}, "billing", "support", "shop")
	same(t, "database", b.ask("unpaid invoices?").is(Answered).Queries[0].Database, "billing")
	tickets := b.ask("open tickets?").is(Answered).says("Cannot log in (7)")
	same(t, "database", tickets.Queries[0].Database, "support")

	both := b.ask("How many invoices are unpaid, and how many tickets are open?").is(Answered).says("[1]", "[2]")
	same(t, "databases", [2]string{both.Queries[0].Database, both.Queries[1].Database}, [2]string{"billing", "support"})
}

func TestTwoDatabasesThatFitAlikeAreAskedAbout(t *testing.T) {
	b := startBot(t, Options{}, "billing", "support")
	asked := b.ask("How many employees are there?").is(Clarify)
	same(t, "options", asked.Options, []string{"billing", "support"})
	same(t, "rows", b.put(Question{Text: asked.Question, Who: admin, Choices: []Choice{{Topic: asked.Topic, Option: "support"}}}).rows(), "2")
	same(t, "rows", b.put(Question{Text: asked.Question, Who: admin, Database: "Billing"}).rows(), "1")
	b.put(Question{Text: asked.Question, Who: admin, Database: "biling"}).is(Failed).says(`did you mean "billing"`)
}

func TestMissingDataIsAdmitted(t *testing.T) {
	b := startBot(t, Options{Library: ragtest.Library(t, reports)}, "billing", "support")
	got := b.ask("Who painted our lobby?").is(NoData).says("lobby", "invoices")
	same(t, "route", got.Route, RouteNone)
	if len(got.Suggestions) == 0 {
		t.Fatal("nothing is suggested")
	}
	for _, source := range b.Sources(t.Context(), analyst) {
		for _, example := range source.Examples {
			if got := b.put(Question{Text: example, Who: analyst}); got.Outcome != Answered && got.Outcome != Clarify {
				t.Errorf("the example %q is %s", example, got.Outcome)
			}
		}
	}
}

func TestADatabaseThatIsDownIsNotMissingData(t *testing.T) {
	path := createDatabase(t, filepath.Join(t.TempDir(), "fleet.sqlite"), "CREATE TABLE vans (id INTEGER)")
	b := startBot(t, Options{Databases: []Database{openDatabase(t, path, "")}}, "billing")
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	lacks(t, b.ask("How many vans are there?").is(Failed).says("fleet").Text, path)
	b.ask("How many invoices are there?").is(Answered)
}

func TestModelRoutesOtherLanguages(t *testing.T) {
	model := llmtest.Script(sqlReply("SELECT COUNT(*) AS n FROM customers", "Tenemos {n} clientes."))
	got := startBot(t, Options{Model: model}, "billing", "support", "shop").ask("¿Cuántos compradores tenemos?").tookCalls(1)
	same(t, "text", got.Text, "Tenemos 4 clientes [1].")
	same(t, "route", got.Route, RouteSQL)

	startBot(t, Options{Model: llmtest.Script(`{"kind":"no_data"}`)}, "billing", "support").ask("¿Qué tiempo hace?").is(NoData).tookCalls(1)
}

type deciderFunc func(description string) (bool, error)

func (f deciderFunc) Decide(_ context.Context, _ string, descriptions []string) (needed []bool, usage llm.Usage, err error) {
	needed = make([]bool, len(descriptions))
	for i, description := range descriptions {
		if needed[i], err = f(description); err != nil {
			return nil, usage, err
		}
	}
	return needed, llm.Usage{ModelCalls: 1}, nil
}

func TestDeciderPicksDatabasesThenTables(t *testing.T) {
	question := Question{Text: "Wie viele Anfragen gibt es?", Who: admin}
	decider := deciderFunc(func(description string) (bool, error) { return strings.Contains(description, "tickets"), nil })
	routing, err := startBot(t, Options{Decider: decider}, "billing", "support").Route(t.Context(), question)
	if err != nil || routing.Route != RouteSQL || routing.Tables[0] != "support.tickets" || routing.Databases[0].Name != "support" {
		t.Errorf("the routing is %+v, %v", routing, err)
	}

	down := deciderFunc(func(string) (bool, error) { return false, errors.New("down") })
	model := llmtest.Script("SELECT COUNT(*) FROM tickets")
	same(t, "rows", startBot(t, Options{Decider: down, Model: model}, "billing", "support").put(question).rows(), "2")
}

func TestEmbeddingsRankWhatWordsCannot(t *testing.T) {
	embedder := llmtest.Embedder{Synonyms: map[string]string{"complaints": "tickets"}}
	routing, err := startBot(t, Options{Embedder: embedder}, "billing", "support").Route(t.Context(), Question{Text: "complaints?", Who: admin})
	if err != nil || routing.Tables[0] != "support.tickets" {
		t.Errorf("the routing is %+v, %v", routing, err)
	}
}

func TestChangesAreNoticed(t *testing.T) {
	path := createDatabase(t, filepath.Join(t.TempDir(), "fleet.sqlite"), "CREATE TABLE vans (id INTEGER); INSERT INTO vans VALUES (1)")
	b := startBot(t, Options{Databases: []Database{openDatabase(t, path, "")}, CacheDir: t.TempDir()})
	same(t, "rows", b.ask("How many vans?").rows(), "1")
	createDatabase(t, path, "INSERT INTO vans VALUES (2); CREATE TABLE depots (city TEXT); INSERT INTO depots VALUES ('Ghent')")
	same(t, "rows", b.ask("How many vans?").rows(), "2")
	eventually(t, func() bool { return b.ask("How many depots in ghent?").Outcome == Answered })
}
