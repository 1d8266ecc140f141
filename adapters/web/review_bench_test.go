package web

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"footnote/adapters/internal/flowtest"
	"footnote/agent"
	"footnote/feedback"
	"footnote/feedback/postgres"
	"footnote/feedback/sqlite"
	"footnote/internal/access"
	"footnote/internal/catalog"
	"footnote/internal/demo"
	"footnote/internal/testkit/testdb"
	"footnote/rag"
	"footnote/rag/ragtest"
	"footnote/sql"
	engine "footnote/sql/sqlite"
)

// BenchmarkReviewLists reads each list's first page from a log of 100,000 answers.
func BenchmarkReviewLists(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) {
		store, err := sqlite.Open(b.Context(), filepath.Join(b.TempDir(), "answers.sqlite"))
		flowtest.Must(b, err)
		benchmarkLists(b, store, func() {})
	})
	b.Run("postgres", func(b *testing.B) {
		server := testdb.Postgres(b)
		store, err := postgres.Open(b.Context(), server.URL("postgres"), "")
		flowtest.Must(b, err)
		benchmarkLists(b, store, func() {
			_, err := server.Open(b, "postgres").ExecContext(b.Context(), "VACUUM ANALYZE") // as autovacuum would have by then
			flowtest.Must(b, err)
		})
	})
}

func benchmarkLists(b *testing.B, store feedback.Store, settle func()) {
	defer store.Close()
	log := slog.New(slog.DiscardHandler)
	paths, err := demo.Install(b.Context(), b.TempDir())
	flowtest.Must(b, err)
	db, err := engine.Open(paths.Database)
	flowtest.Must(b, err)
	defer db.Close()
	bot, err := agent.New(agent.Options{
		Approvals: store, Log: log, Library: ragtest.Open(b, rag.Options{Sources: []rag.Source{{Name: "briefs", Path: paths.Briefs}}}),
		Databases: []agent.Database{{DB: sql.New(demo.Name, db, sql.Options{Logger: log}), Catalog: catalog.Path(paths.CatalogDir, demo.Name)}},
	})
	flowtest.Must(b, err)
	fillLog(b, store, bot)
	settle()
	handler := New(Config{
		Callers: []Caller{{admin, admin, access.Role{Name: admin, Admin: true}}, {steward, steward, access.Role{Name: steward, Verify: true}}},
		Agent:   bot, Desk: feedback.Desk{Store: store, Agent: bot}, Directory: flowtest.New(b, "").Config.Directory, Location: time.UTC, Log: log,
	}).Handler(nil)
	for _, token := range []string{admin, steward} {
		for _, list := range []string{"answers", "answers?show=corrected", "answers?show=proposed", "unanswered", "approved"} {
			b.Run(token+"/"+list, func(b *testing.B) {
				for b.Loop() {
					request, reply := httptest.NewRequestWithContext(b.Context(), http.MethodGet, "/review/"+list, nil), httptest.NewRecorder()
					request.Header.Set("Authorization", "Bearer "+token)
					if handler.ServeHTTP(reply, request); reply.Code != http.StatusOK || reply.Body.Len() < 2000 {
						b.Fatalf("%d %s", reply.Code, reply.Body)
					}
				}
			})
		}
	}
}

// fillLog makes a tenth of the answers unanswered, a fifth rated, a fifth verified and
// half private, with 1,000 each of verified queries, corrections and proposals.
func fillLog(b *testing.B, store feedback.Store, bot *agent.Agent) {
	ctx, who, random := b.Context(), access.Analyst("slack:U1"), rand.New(rand.NewPCG(1, 2))
	answered := bot.Ask(ctx, agent.Question{Text: byGenre, Who: who})
	var approvals []agent.Approval
	for i := range 1000 {
		v, err := store.Approve(ctx, agent.VerifiedQuery{Question: fmt.Sprint("Verified ", i), Database: demo.Name, SQL: answered.Queries[0].SQL}, feedback.Pin{})
		flowtest.Must(b, err)
		approvals = append(approvals, v.Approval)
	}
	var writers errgroup.Group
	writers.SetLimit(32)
	terms := rand.NewZipf(random, 1.1, 1, 3000)
	for i := range 100_000 {
		e := feedback.Entry{Answer: answered, Asker: who.ID, Roles: who.Roles(), Private: random.IntN(2) == 0, At: time.Now().Add(time.Duration(i-100_000) * time.Minute)}
		e.Answer.Question = fmt.Sprint(byGenre, random.IntN(30_000))
		switch {
		case i%10 == 0:
			e.Answer = bot.Ask(ctx, agent.Question{Text: fmt.Sprintf("What is the zork%d of the top %d customers?", terms.Uint64(), random.IntN(100)), Who: who})
		case i%100 == 1:
			e.Answer.Proposal = &agent.Definition{Kind: "term", Database: demo.Name, Name: "active", Meaning: "paying"}
		case i%100 == 4:
			e.Corrects = agent.AnswerID(fmt.Sprint(i - 1))
		case i%5 == 2:
			query := answered.Queries[0]
			query.Approval = &approvals[random.IntN(len(approvals))]
			e.Answer.Queries = []agent.Query{query}
		}
		e.Answer.ID = agent.AnswerID(fmt.Sprint(i))
		writers.Go(func() error {
			if err := store.Save(ctx, e); err != nil || i%10 != 2 && i%10 != 3 {
				return err
			}
			return store.Rate(ctx, feedback.Vote{Answer: e.Answer.ID, Person: who.ID, Rating: []feedback.Rating{feedback.Up, feedback.Down}[i%2], At: e.At})
		})
	}
	flowtest.Must(b, writers.Wait())
}
