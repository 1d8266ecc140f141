package verified

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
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
	byGist   map[string][]*entry
	// taught holds the approvals of definitions, oldest first, and definitions the
	// same as a list that is replaced and never changed.
	taught      []answer.VerifiedQuery
	definitions []answer.Definition
}

type entry struct {
	answer.VerifiedQuery
	gist  string
	stems []string // nil if it is too long for an example
}

type databaseWord struct{ database, stem string }

func distinctStems(text string) []string { return xslices.SortedSet(english.Stems(text)) }

// update reads what has changed in the store. It holds no lock while it waits,
// so another caller may get there first.
func (x *index) update(ctx context.Context, store answer.Approvals, onChange func([]answer.Definition)) error {
	for {
		x.mu.Lock()
		since := x.revision
		x.mu.Unlock()
		changes, revision, err := store.Changes(ctx, since)
		if err != nil {
			return err
		}
		if x.apply(since, revision, changes, onChange) {
			return nil
		}
	}
}

// apply reports whether the index has reached revision.
func (x *index) apply(since, revision int64, changes []answer.VerifiedQuery, onChange func([]answer.Definition)) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.revision != since {
		return x.revision >= revision
	}
	for _, q := range changes {
		x.put(q)
	}
	x.revision = revision
	if len(changes) > 0 {
		slices.SortFunc(x.taught, func(a, b answer.VerifiedQuery) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
		x.definitions = xslices.Map(x.taught, func(q answer.VerifiedQuery) answer.Definition { return *q.Definition })
		onChange(x.definitions)
	}
	return true
}

func (x *index) put(q answer.VerifiedQuery) {
	if x.byID == nil {
		x.byID, x.byWord, x.byGist = map[string]*entry{}, map[databaseWord]map[*entry]bool{}, map[string][]*entry{}
	}
	if old := x.byID[q.ID]; old != nil {
		for _, stem := range old.stems {
			delete(x.byWord[databaseWord{old.Database, stem}], old)
		}
		x.byGist[old.gist] = slices.DeleteFunc(x.byGist[old.gist], func(e *entry) bool { return e == old })
		delete(x.byID, q.ID)
	}
	x.taught = slices.DeleteFunc(x.taught, func(old answer.VerifiedQuery) bool { return old.ID == q.ID })
	if q.Ended {
		return
	}
	if q.Definition != nil {
		x.taught = append(x.taught, q)
		return
	}
	e := &entry{VerifiedQuery: q, gist: gist(q.Question)}
	if len(q.Question)+len(q.SQL) <= longestExample {
		e.stems = distinctStems(q.Question)
	}
	x.byID[q.ID], x.byGist[e.gist] = e, append(x.byGist[e.gist], e)
	for _, stem := range e.stems {
		word := databaseWord{q.Database, stem}
		if x.byWord[word] == nil {
			x.byWord[word] = map[*entry]bool{}
		}
		x.byWord[word][e] = true
	}
}

// withGist returns, for each database, the query with that gist that was approved last.
func (x *index) withGist(gist string) (queries []answer.VerifiedQuery) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, e := range x.byGist[gist] {
		i := slices.IndexFunc(queries, func(q answer.VerifiedQuery) bool { return q.Database == e.Database })
		switch {
		case i < 0:
			queries = append(queries, e.VerifiedQuery)
		case e.At.After(queries[i].At):
			queries[i] = e.VerifiedQuery
		}
	}
	return queries
}

// similar weighs rare words more.
func (x *index) similar(database, question string, unwanted func(answer.VerifiedQuery) bool) []answer.VerifiedQuery {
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
		if weight < leastSimilarity*whole || len(best) == mostSimilar && better(e, best[mostSimilar-1]) > 0 || unwanted(e.VerifiedQuery) {
			continue
		}
		i, _ := slices.BinarySearchFunc(best, e, better)
		best = slices.Insert(best, i, e)[:min(len(best)+1, mostSimilar)]
	}
	return xslices.Map(best, func(e *entry) answer.VerifiedQuery { return e.VerifiedQuery })
}
