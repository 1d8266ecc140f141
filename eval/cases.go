package eval

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"footnote/internal/demo"
	"footnote/internal/textfile"
)

const maxFileSize = 256 << 20

// What a case may expect.
const (
	wantSQL      = "sql"
	wantDocs     = "docs"
	wantBoth     = "both"
	wantClarify  = "clarify"
	unanswerable = "unanswerable"
)

// A Case is a question and what is expected of it. Other fields are ignored.
type Case struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	// Route is "sql", "docs", "both", "clarify" or "unanswerable".
	Route    string `json:"route"`
	Database string `json:"database,omitempty"`
	// Tables are those that the gold query reads.
	Tables []string `json:"tables,omitempty"`
	// GoldSQL holds the acceptable queries.
	GoldSQL []string `json:"gold_sql,omitempty"`
	// Answer is what the documents say, and Evidence where.
	Answer   string  `json:"answer,omitempty"`
	Evidence []Place `json:"evidence,omitempty"`
	// Hint is an instruction that goes with the question when it is answered.
	Hint  string `json:"hint,omitempty"`
	Tier  string `json:"tier,omitempty"`
	Split string `json:"split,omitempty"`
}

// A Place is a document and, if it has pages, one of them.
type Place struct {
	Document string `json:"document"`
	Page     int    `json:"page,omitempty"`
}

func (c Case) wantsRows() bool      { return c.Route == wantSQL || c.Route == wantBoth }
func (c Case) wantsDocuments() bool { return c.Route == wantDocs || c.Route == wantBoth }
func (c Case) asked() string        { return strings.TrimSpace(c.Question + "\n" + c.Hint) }

// DemoCases returns the model-labelled suite for the built-in demo.
func DemoCases() []Case {
	cases, err := parseCases("the demo suite", demo.Suite)
	if err != nil {
		panic(err) // the suite is part of the program
	}
	return cases
}

// ReadCases reads a file that holds one JSON object a line, or an array of them.
func ReadCases(path string) ([]Case, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cases: %w", err)
	}
	return parseCases(path, text)
}

func parseCases(name, text string) (cases []Case, err error) {
	entries, unit := strings.Split(text, "\n"), "line"
	if array := []json.RawMessage{}; json.Unmarshal([]byte(text), &array) == nil {
		entries, unit = nil, "case"
		for _, entry := range array {
			entries = append(entries, string(entry))
		}
	}
	for i, entry := range entries {
		entry = strings.TrimSpace(entry)
		if entry == "" {
			continue
		}
		c := Case{ID: fmt.Sprint(unit, " ", i+1)}
		if err := c.parse(entry); err != nil {
			return nil, fmt.Errorf("%s, %s %d: %w", name, unit, i+1, err)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s holds no cases; write one JSON object on each line", name)
	}
	return cases, nil
}

func (c *Case) parse(line string) error {
	err := json.Unmarshal([]byte(line), c)
	c.Route, c.Database = strings.ToLower(strings.TrimSpace(c.Route)), strings.TrimSpace(c.Database)
	switch mistyped, _ := errors.AsType[*json.UnmarshalTypeError](err); {
	case mistyped != nil && mistyped.Field != "":
		return fmt.Errorf("%q cannot be a %s; tables, gold_sql and evidence are lists, page is a number, and the rest are texts", mistyped.Field, mistyped.Value)
	case err != nil:
		return fmt.Errorf("%w; write each case as one JSON object on a line of its own", err)
	case strings.TrimSpace(c.Question) == "":
		return errors.New(`the case has no "question"; add one`)
	case !slices.Contains([]string{wantSQL, wantDocs, wantBoth, wantClarify, unanswerable}, c.Route):
		return fmt.Errorf(`"route" is %q; use sql, docs, both, clarify or unanswerable`, c.Route)
	}
	return nil
}

// Sample draws n cases and keeps their order. With one seed, a smaller sample is
// part of a larger one, so a run can be extended.
func Sample(cases []Case, n int, seed uint64) []Case {
	lots, places := make([]string, len(cases)), make([]int, len(cases))
	for i, c := range cases {
		lot := sha256.Sum256(fmt.Append(nil, seed, " ", c.Question))
		lots[i], places[i] = string(lot[:]), i
	}
	slices.SortStableFunc(places, func(a, b int) int { return strings.Compare(lots[a], lots[b]) })
	var sample []Case
	for _, i := range slices.Sorted(slices.Values(places[:max(0, min(n, len(cases)))])) {
		sample = append(sample, cases[i])
	}
	return sample
}
