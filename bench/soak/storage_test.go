//go:build linux

package soak

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"footnote/agent"
	"footnote/bench/modelstub"
	"footnote/feedback"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/testenv"
)

// A history is a bot that stores something of every kind, or that is started
// on what another has stored. All is said by direct message, which a new Slack
// server can carry on with.
type history struct {
	*rig
	*chattest.Board

	mu      sync.Mutex
	prompts []string
	// hold keeps back the model's reply to heldQuestion until it is closed.
	hold chan struct{}
}

const (
	rater, doubter, chooser, waiter = "111", "112", "113", "114"
	heldQuestion                    = 18
	vagueQuestion                   = "Which orders are the best?"
)

func newHistory(t *testing.T, shared bool, documents string) *history {
	h := &history{hold: make(chan struct{})}
	h.rig = newRig(t, shared, modelstub.Start(0, h.reply))
	h.Board = h.slack.Seen()
	sources, err := filepath.Abs("testdata/sources")
	must(t, err)
	delete(h.config, "discord")
	h.config["databases"], h.config["catalog_dir"] = []object{{"name": "shop", "url": filepath.Join(sources, "orders.csv")}}, sources
	h.config["documents"] = []object{{"path": documents}}
	h.config["access"] = object{"roles": object{"admin": object{"members": []string{"slack:U" + rater}}}}
	h.config["chat"] = object{"takeover_after": "3s"}
	return h
}

func (h *history) reply(r modelstub.Request) modelstub.Reply {
	prompt := r.Last("user")
	h.mu.Lock()
	h.prompts = append(h.prompts, r.Last("system")+prompt)
	h.mu.Unlock()
	switch {
	case strings.Contains(prompt, `settled "best": "the newest"`):
		return modelstub.Reply{Text: "SELECT 'chosen' || max(id) AS newest FROM orders"}
	case strings.Contains(prompt, "Question: "+vagueQuestion):
		return modelstub.Reply{Text: `{"kind": "clarify", "sql": "", "sentence": "Best in what way?", "topic": "best", "options": ["the newest", "the oldest"]}`}
	case strings.Contains(prompt, "Question: "+question(heldQuestion)):
		select {
		case <-h.hold:
		case <-h.Context().Done():
		}
	}
	return writeSQL(r)
}

func (h *history) prompted(texts ...string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.ContainsFunc(h.prompts, func(prompt string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(prompt, text) })
	})
}

func (h *history) say(person, text string) { h.slack.Say(chattest.Words{Person: person, Text: text}) }

// live leaves ratings, a verified query, a choice, an open question, a
// question in hand and another that waits behind it.
func (h *history) live() {
	h.start(1)
	h.say(rater, question(7))
	good := h.Await(ticket(7))
	h.slack.React(rater, good, "👍", true)
	h.slack.React(rater, good, "📌", true)
	h.Await("Approved by")
	h.say(rater, question(10))
	h.slack.React(rater, h.Await(ticket(10)), "👎", true)
	h.say(chooser, vagueQuestion)
	h.Await("Best in what way?")
	h.say(chooser, "1")
	h.Await("chosen20")
	h.say(doubter, vagueQuestion)
	h.Until("a question back", func(m chattest.Message) bool { return m.OnlyFor == doubter && len(m.Buttons) == 2 })
	chattest.Eventually(h, "the bot is idle", func() bool { return h.inboxIsEmpty() && h.logged("documents indexed") > 0 })
	h.say(waiter, question(heldQuestion))
	h.say(waiter, question(19))
	chattest.Eventually(h, "the question is in hand", func() bool { return h.prompted(question(heldQuestion)) })
}

func (h *history) tool(name string, args ...string) {
	h.Helper()
	if out, err := exec.CommandContext(h.Context(), testenv.Program(h, name), args...).CombinedOutput(); err != nil {
		h.Fatalf("%s: %v\n%s", name, err, out)
	}
}

// backUp and restore take the steps in docs/storage.md.
func (h *history) backUp(folder string) {
	if out, err := h.replicas[0].run("backup", folder); err != nil {
		h.Fatal(out)
	}
	if h.redis != nil {
		// A fixture must not expire.
		h.redis.Do("eval", "for _, key in ipairs(redis.call('keys', '*')) do redis.call('persist', key) end", "0")
		h.redis.Do("--rdb", filepath.Join(folder, "state.rdb"))
		h.tool("pg_dump", "--format=custom", "--schema=footnote_store", "--file="+filepath.Join(folder, "store.dump"), h.postgres.URL("postgres"))
	}
}

// restore returns each answer's JSON as it was stored.
func (h *history) restore(folder string) (answers string) {
	data := filepath.Join(h.TempDir(), "data")
	must(h, os.CopyFS(data, os.DirFS(folder)))
	h.config["data_dir"] = data
	if h.redis == nil {
		querySQLite(h, filepath.Join(data, "state.sqlite"), "UPDATE memory SET expires = 1e15 RETURNING key")
		return querySQLite(h, filepath.Join(data, "answers.sqlite"), "SELECT json_group_array(json(answer)) FROM answers")
	}
	snapshot, err := os.ReadFile(filepath.Join(folder, "state.rdb"))
	must(h, err)
	h.redis.Restore(snapshot)
	h.tool("pg_restore", "--no-owner", "--dbname="+h.postgres.URL("postgres"), filepath.Join(folder, "store.dump"))
	must(h, h.postgres.Open(h, "postgres").QueryRowContext(h.Context(), "SELECT json_agg(answer::json) FROM footnote_store.answers").Scan(&answers))
	return answers
}

// carryOn starts a bot on a backup, and finds there all that live left.
func carryOn(t *testing.T, folder, documents string, verifies bool) {
	_, err := os.Stat(filepath.Join(folder, "store.dump"))
	h := newHistory(t, err == nil, documents)
	answers := h.restore(folder)
	h.start(1)
	h.checkLog(answers)

	close(h.hold) // only now, since its answer adds to the log
	h.Await(ticket(heldQuestion))
	h.Await(ticket(19))
	h.say(doubter, "1")
	h.Await("chosen20")
	h.say(chooser, vagueQuestion)
	h.Await("chosen20", "Your choice")
	h.say(rater, "and what about the others?")
	chattest.Eventually(t, "a follow-up draws on the conversation", func() bool { return h.prompted("the others", question(10)) })
	if verifies {
		h.say(rater, question(7))
		h.Await(ticket(7), "Verified query")
	}
	if !h.prompted("One purchase at the counter") {
		t.Error("the catalog was not read")
	}
	// The documents themselves are gone, so only the index can know this.
	if out, err := h.replicas[0].run("search", "When may a customer return a record?"); err != nil || !strings.Contains(out, "45 days") {
		t.Errorf("a search gives %v:\n%s", err, out)
	}
}

func (h *history) checkLog(stored string) {
	var answers []object
	must(h, json.Unmarshal([]byte(stored), &answers))
	store, ratings := h.openAnswers(), map[string]string{}
	for _, want := range answers {
		entry, err := store.Entry(h.Context(), agent.AnswerID(want["id"].(string)))
		must(h, err)
		text, err := json.Marshal(entry.Answer)
		must(h, err)
		var got any
		if must(h, json.Unmarshal(text, &got)); !covers(got, want) || entry.Asked == "" || !entry.Private {
			h.Errorf("stored %v\nread back %+v", want, entry)
		}
		votes, err := store.Ratings(h.Context(), entry.Answer.ID)
		must(h, err)
		for _, vote := range votes {
			ratings[entry.Asked] = fmt.Sprint(vote.Person, " ", vote.Rating)
		}
	}
	if want := map[string]string{question(7): "slack:U" + rater + " up", question(10): "slack:U" + rater + " down"}; !reflect.DeepEqual(ratings, want) {
		h.Errorf("the ratings are %v", ratings)
	}
	summary, err := store.Summary(h.Context(), time.Unix(0, 0))
	if want := []feedback.Group{{Name: "shop", Tally: feedback.Tally{Answers: 3, Up: 1, Down: 1}}}; err != nil || !reflect.DeepEqual(summary.ByDatabase, want) {
		h.Errorf("the summary is %+v, %v", summary, err)
	}
}

// covers reports whether got has all that want has. It may have new fields.
func covers(got, want any) bool {
	switch want := want.(type) {
	case object:
		fields, _ := got.(object)
		for name, value := range want {
			if !covers(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := got.([]any)
		return slices.EqualFunc(items, want, covers)
	}
	return got == want
}

// fixtureDocuments is where the documents of every fixture were, and are no more.
const fixtureDocuments = "/tmp/footnote-fixture/handbook"

// With FOOTNOTE_FIXTURE set to a name, this keeps its backups as fixtures.
func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	for _, setUp := range []string{"embedded", "shared"} {
		t.Run(setUp, func(t *testing.T) {
			folder, documents := filepath.Join(t.TempDir(), "backup"), filepath.Join(t.TempDir(), "handbook")
			if name := os.Getenv("FOOTNOTE_FIXTURE"); name != "" {
				folder, _ = filepath.Abs(filepath.Join("testdata", "formats", name+"-"+setUp))
				documents = fixtureDocuments
			}
			must(t, os.CopyFS(documents, os.DirFS("testdata/sources/handbook")))
			backedUp := false
			t.Run("before", func(t *testing.T) {
				h := newHistory(t, setUp == "shared", documents)
				h.live()
				h.backUp(folder)
				backedUp = true
			})
			if !backedUp {
				t.Skip("there is no backup to restore")
			}
			must(t, os.RemoveAll(documents))
			carryOn(t, folder, documents, true)
		})
	}
}

// The first release had no verified queries.
func TestStoredFormatsOpenWhole(t *testing.T) {
	t.Parallel()
	fixtures, err := os.ReadDir("testdata/formats")
	must(t, err)
	for _, fixture := range fixtures {
		t.Run(fixture.Name(), func(t *testing.T) {
			carryOn(t, filepath.Join("testdata", "formats", fixture.Name()), fixtureDocuments, fixture.Name() != "1-embedded")
		})
	}
}

func TestANewerFormatIsRefusedByName(t *testing.T) {
	t.Parallel()
	bot, err := binary()
	must(t, err)
	for _, name := range []string{"state.sqlite", "answers.sqlite", "documents.sqlite"} {
		dir := t.TempDir()
		must(t, os.CopyFS(filepath.Join(dir, ".footnote"), os.DirFS("testdata/formats/2-embedded")))
		path := filepath.Join(dir, ".footnote", name)
		querySQLite(t, path, "PRAGMA user_version = 99; SELECT 1")
		cmd := exec.CommandContext(t.Context(), bot, "doctor", "--docs", fixtureDocuments)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
		out, err := cmd.CombinedOutput()
		if err == nil || !strings.Contains(string(out), name+": it has format 99") || querySQLite(t, path, "PRAGMA user_version") != "99" {
			t.Errorf("%s in a newer format gives %v:\n%s", name, err, out)
		}
	}
}
