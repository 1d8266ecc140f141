package worklist

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// A Group holds the questions that lack the same term. A question that lacks
// none is a group of its own, with no Term.
type Group struct {
	ID, Term string
	Tally
	// Questions come most asked first.
	Questions []Question
}

// GroupByTerm puts each question under the one of its terms that most askings lack.
// "Churn rate" counts as "churn" if some question lacks just that, but shares no
// group with "bounce rate". keyOf makes the forms of a term equal, word by word.
func GroupByTerm(questions []Question, keyOf func(term string) string) []*Group {
	keys, spellings := map[string]string{}, map[string]string{}
	for _, q := range questions {
		for _, term := range q.Missing {
			if _, known := keys[term]; !known {
				keys[term] = keyOf(term)
			}
			// The shortest spelling is the plainest: "churn", and not "churned".
			if shortest := spellings[keys[term]]; shortest == "" || len(term) < len(shortest) {
				spellings[keys[term]] = term
			}
		}
	}
	options, askings := make([][]string, len(questions)), map[string]int{}
	for i, q := range questions {
		for _, term := range q.Missing {
			for _, part := range partsOf(keys[term]) {
				if spellings[part] != "" && !slices.Contains(options[i], part) {
					options[i] = append(options[i], part)
					askings[part] += q.Times
				}
			}
		}
	}
	var groups []*Group
	byKey := map[string]*Group{}
	for i, q := range questions {
		key := "\n" + string(q.Answer)
		if len(options[i]) > 0 {
			key = slices.MaxFunc(options[i], func(a, b string) int { return askings[a] - askings[b] })
		}
		if byKey[key] == nil {
			byKey[key] = &Group{ID: fmt.Sprintf("%.8x", sha256.Sum256([]byte(key))), Term: spellings[key]}
			groups = append(groups, byKey[key])
		}
		byKey[key].Add(q.Tally)
		byKey[key].Questions = append(byKey[key].Questions, q)
	}
	for _, g := range groups {
		slices.SortStableFunc(g.Questions, func(a, b Question) int { return b.Times - a.Times })
	}
	return groups
}

// partsOf returns each run of a key's words, longest first.
func partsOf(key string) (parts []string) {
	words := strings.Fields(key)
	for length := len(words); length > 0; length-- {
		for start := 0; start+length <= len(words); start++ {
			parts = append(parts, strings.Join(words[start:start+length], " "))
		}
	}
	return parts
}
