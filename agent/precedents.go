package agent

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"footnote/agent/internal/english"
)

const (
	mostPrecedents = 3
	// mostTried bounds how many examples are put to the guard.
	mostTried = 12
	// leastLikeness is the share of a question's weight that an example must have.
	leastLikeness = 0.3
	// longestPrecedent, in bytes, keeps one from crowding out the schema.
	longestPrecedent = 2000
)

// A precedent is a verified query for a similar question, shown to the model.
type precedent struct{ Question, SQL string }

// precedents returns the examples for a part, best first. Each has today's
// dates, and passes the guard for those who will read the answer.
func (in *inquiry) precedents(ctx context.Context, f *finding) (examples []precedent) {
	s, err := in.source(f.db.DB.Name)
	if in.options.Approvals == nil || err != nil {
		return nil
	}
	started := time.Now()
	similar, err := in.casebook.similar(ctx, in.options.Approvals, s.Name(), f.text, in.leavesOut)
	if err != nil {
		in.options.Log.Warn("verified queries cannot be read, so the model gets no examples", "error", err)
	}
	for _, q := range similar {
		if statement, err := in.statementOf(ctx, q.VerifiedQuery); err == nil && s.Check(ctx, in.Who, statement) == nil {
			examples = append(examples, precedent{oneLine(q.Resolved()), statement})
			in.notes.record(Step{Name: "verified", Input: q.Question, Output: "an example: " + q.ID}, started, nil)
		}
		if len(examples) == mostPrecedents {
			break
		}
	}
	return examples
}

// A casebook indexes the verified queries that may be examples. It catches up
// with the store before each use, by reading only what has changed.
type casebook struct {
	mu       sync.Mutex
	revision int64
	byID     map[string]*indexed
	byWord   map[databaseWord]map[*indexed]bool
}

type indexed struct {
	VerifiedQuery
	stems []string
}

type databaseWord struct{ database, stem string }

func distinctStems(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(english.Stems(text))))
}

func (c *casebook) apply(q VerifiedQuery) {
	if c.byID == nil {
		c.byID, c.byWord = map[string]*indexed{}, map[databaseWord]map[*indexed]bool{}
	}
	if old := c.byID[q.ID]; old != nil {
		for _, stem := range old.stems {
			delete(c.byWord[databaseWord{old.Database, stem}], old)
		}
		delete(c.byID, q.ID)
	}
	if q.Ended || q.Private || len(q.Question)+len(q.SQL) > longestPrecedent {
		return
	}
	entry := &indexed{q, distinctStems(q.Question)}
	c.byID[q.ID] = entry
	for _, stem := range entry.stems {
		word := databaseWord{q.Database, stem}
		if c.byWord[word] == nil {
			c.byWord[word] = map[*indexed]bool{}
		}
		c.byWord[word][entry] = true
	}
}

// similar returns the few of a database's queries that share most words with
// question, best first. Rare words weigh more.
func (c *casebook) similar(ctx context.Context, store Approvals, database, question string, unwanted func(VerifiedQuery) bool) ([]*indexed, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	changes, revision, err := store.Changes(ctx, c.revision)
	if err != nil {
		return nil, err
	}
	for _, q := range changes {
		c.apply(q)
	}
	c.revision = revision

	shared, whole := map[*indexed]float64{}, 0.0
	for _, stem := range distinctStems(question) {
		having := c.byWord[databaseWord{database, stem}]
		weight := math.Log(1 + float64(len(c.byID))/float64(max(len(having), 1)))
		if len(having) == 0 {
			weight = math.Ln2 // no example can have it, so it says little against any
		}
		whole += weight
		for entry := range having {
			shared[entry] += weight
		}
	}
	better := func(a, b *indexed) int {
		return cmp.Or(cmp.Compare(shared[b], shared[a]), len(a.stems)-len(b.stems), cmp.Compare(a.ID, b.ID))
	}
	var best []*indexed
	for entry, weight := range shared {
		if weight < leastLikeness*whole || len(best) == mostTried && better(entry, best[mostTried-1]) > 0 || unwanted(entry.VerifiedQuery) {
			continue
		}
		i, _ := slices.BinarySearchFunc(best, entry, better)
		best = slices.Insert(best, i, entry)[:min(len(best)+1, mostTried)]
	}
	return best, nil
}
