package verified

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"footnote/agent/internal/english"
	"footnote/internal/answer"
)

const (
	mostSimilar = 12
	// leastSimilarity is the share of a question's weight that a query must have.
	leastSimilarity = 0.3
	// longestExample, in bytes, keeps one from crowding out the schema.
	longestExample = 2000
)

// An index finds verified queries by the words of their questions.
type index struct {
	mu       sync.Mutex
	revision int64
	byID     map[string]*entry
	byWord   map[databaseWord]map[*entry]bool
}

type entry struct {
	answer.VerifiedQuery
	stems []string
}

type databaseWord struct{ database, stem string }

func distinctStems(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(english.Stems(text))))
}

// update reads what has changed in the store. It holds no lock while it waits,
// so another caller may get there first.
func (x *index) update(ctx context.Context, store answer.Approvals) error {
	for {
		x.mu.Lock()
		since := x.revision
		x.mu.Unlock()
		changes, revision, err := store.Changes(ctx, since)
		if err != nil {
			return err
		}
		if x.apply(since, revision, changes) {
			return nil
		}
	}
}

// apply reports whether the index has reached revision.
func (x *index) apply(since, revision int64, changes []answer.VerifiedQuery) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.revision != since {
		return x.revision >= revision
	}
	for _, q := range changes {
		x.put(q)
	}
	x.revision = revision
	return true
}

func (x *index) put(q answer.VerifiedQuery) {
	if x.byID == nil {
		x.byID, x.byWord = map[string]*entry{}, map[databaseWord]map[*entry]bool{}
	}
	if old := x.byID[q.ID]; old != nil {
		for _, stem := range old.stems {
			delete(x.byWord[databaseWord{old.Database, stem}], old)
		}
		delete(x.byID, q.ID)
	}
	if q.Ended || q.Private || len(q.Question)+len(q.SQL) > longestExample {
		return
	}
	e := &entry{q, distinctStems(q.Question)}
	x.byID[q.ID] = e
	for _, stem := range e.stems {
		word := databaseWord{q.Database, stem}
		if x.byWord[word] == nil {
			x.byWord[word] = map[*entry]bool{}
		}
		x.byWord[word][e] = true
	}
}

// similar weighs rare words more.
func (x *index) similar(database, question string, unwanted func(question string) bool) []answer.VerifiedQuery {
	x.mu.Lock()
	defer x.mu.Unlock()
	shared, whole := map[*entry]float64{}, 0.0
	for _, stem := range distinctStems(question) {
		having := x.byWord[databaseWord{database, stem}]
		weight := math.Log(1 + float64(len(x.byID))/float64(max(len(having), 1)))
		if len(having) == 0 {
			weight = math.Ln2 // no query has it, so it says little against any
		}
		whole += weight
		for e := range having {
			shared[e] += weight
		}
	}
	better := func(a, b *entry) int {
		return cmp.Or(cmp.Compare(shared[b], shared[a]), len(a.stems)-len(b.stems), cmp.Compare(a.ID, b.ID))
	}
	var best []*entry
	for e, weight := range shared {
		if weight < leastSimilarity*whole || len(best) == mostSimilar && better(e, best[mostSimilar-1]) > 0 || unwanted(e.Question) {
			continue
		}
		i, _ := slices.BinarySearchFunc(best, e, better)
		best = slices.Insert(best, i, e)[:min(len(best)+1, mostSimilar)]
	}
	queries := make([]answer.VerifiedQuery, len(best))
	for i, e := range best {
		queries[i] = e.VerifiedQuery
	}
	return queries
}
