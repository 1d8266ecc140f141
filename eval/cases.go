// Package eval measures an agent on cases with known answers. It grades by code:
// where a question was routed, and whether its rows are those of the gold query.
package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"footnote/internal/textfile"
)

const (
	maxFileSize  = 256 << 20
	unanswerable = "unanswerable"
)

// A Case is a question and what is expected of it. Other fields are ignored.
type Case struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	// Route is "sql", "docs", "both" or "unanswerable".
	Route    string `json:"route"`
	Database string `json:"database"`
	// Tables are those that the gold query reads.
	Tables []string `json:"tables"`
	// GoldSQL holds the acceptable queries.
	GoldSQL []string `json:"gold_sql"`
	// Hint is an instruction that goes with the question when it is answered.
	Hint string `json:"hint"`
}

// ReadCases reads a file that holds one JSON object a line.
func ReadCases(path string) ([]Case, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cases: %w", err)
	}
	var cases []Case
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		c := Case{ID: fmt.Sprintf("line %d", i+1)}
		err := json.Unmarshal([]byte(line), &c)
		switch mistyped, _ := errors.AsType[*json.UnmarshalTypeError](err); {
		case mistyped != nil && mistyped.Field != "":
			return nil, fmt.Errorf("%s, line %d: %q cannot be a %s; tables and gold_sql are lists, and the rest are texts", path, i+1, mistyped.Field, mistyped.Value)
		case err != nil:
			return nil, fmt.Errorf("%s, line %d: %w; write each case as one JSON object on a line of its own", path, i+1, err)
		case strings.TrimSpace(c.Question) == "":
			return nil, fmt.Errorf(`%s, line %d: the case has no "question"; add one`, path, i+1)
		case !slices.Contains([]string{"sql", "docs", "both", unanswerable}, c.Route):
			return nil, fmt.Errorf(`%s, line %d: "route" is %q; use sql, docs, both or unanswerable`, path, i+1, c.Route)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s holds no cases; write one JSON object on each line", path)
	}
	return cases, nil
}
