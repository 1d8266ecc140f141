package feedback

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"footnote/agent"
	"footnote/internal/access"
	"footnote/internal/yamlfile"
)

const fileVersion = 1

// A file holds verified queries as people edit and keep them.
type file struct {
	Version int          `yaml:"version"`
	Queries []filedQuery `yaml:"queries"`
}

type filedQuery struct {
	Question   string        `yaml:"question"`
	Choices    []filedChoice `yaml:"choices,omitempty"`
	Database   string        `yaml:"database"`
	SQL        string        `yaml:"sql"`
	Written    string        `yaml:"written,omitempty"`
	Private    bool          `yaml:"private,omitempty"`
	ApprovedBy string        `yaml:"approved_by,omitempty"`
}

type filedChoice struct {
	Topic  string `yaml:"topic"`
	Option string `yaml:"option"`
}

// WriteYAML writes queries as Import reads them, in an order that suits version control.
func WriteYAML(w io.Writer, queries []Verified) error {
	f := file{Version: fileVersion, Queries: []filedQuery{}}
	for _, v := range queries {
		q := filedQuery{
			Question: v.Question, Database: v.Database, SQL: v.SQL, Written: v.Written.Format(time.RFC3339), Private: v.Private, ApprovedBy: v.Approver(),
		}
		for _, c := range v.Choices {
			q.Choices = append(q.Choices, filedChoice(c))
		}
		f.Queries = append(f.Queries, q)
	}
	slices.SortFunc(f.Queries, func(a, b filedQuery) int {
		return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Question, b.Question))
	})
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(f), encoder.Close())
}

// Import approves the queries in a YAML text, and says how many. Each must pass
// the checks for a verified query; if any does not, none is imported and the *[Refusal]
// names their lines. A day in it is a day in zone.
func (d Desk) Import(ctx context.Context, who access.Principal, text string, zone *time.Location) (int, error) {
	if !who.MayVerify() {
		return 0, errMayNotVerify
	}
	var f file
	document, err := yamlfile.Parse(text)
	if err == nil {
		err = decodeFile(document, &f)
	}
	if err != nil {
		return 0, &Refusal{Reason: err.Error()}
	}
	const mostFaults = 20
	var faults []string
	queries, seen := make([]agent.VerifiedQuery, len(f.Queries)), map[[2]string]int{}
	for i, filed := range f.Queries {
		line := func(i int) int { return yamlfile.Line(document, "queries", strconv.Itoa(i)) }
		if queries[i], err = filed.query(zone); err == nil {
			queries[i], err = d.Agent.Vet(ctx, who, queries[i])
		}
		key := [2]string{queries[i].Database, agent.QuestionKey(filed.Question)}
		if first, twice := seen[key]; twice && err == nil {
			err = fmt.Errorf("it is the question of line %d again; keep one of them", line(first))
		}
		seen[key] = i
		if err != nil {
			faults = append(faults, fmt.Sprintf("line %d, %.60q: %v", line(i), filed.Question, err))
		}
		if len(faults) == mostFaults || ctx.Err() != nil {
			break
		}
	}
	if len(faults) > 0 {
		return 0, cmp.Or[error](ctx.Err(), &Refusal{Reason: "nothing was imported:\n" + strings.Join(faults, "\n")})
	}
	for i, query := range queries {
		if _, err := d.Store.Approve(ctx, query, Pin{Person: who.ID, Name: f.Queries[i].ApprovedBy, Via: direct}); err != nil {
			return i, err
		}
	}
	return len(queries), nil
}

func decodeFile(document *yaml.Node, f *file) error {
	// The version comes first, since a later format will have unknown keys.
	if _, version := yamlfile.Find(document, "version"); version != nil {
		if n, _ := strconv.Atoi(version.Value); n > fileVersion {
			return fmt.Errorf("it has version %d and this release reads up to version %d; upgrade Footnote", n, fileVersion)
		}
	}
	if err := yamlfile.Decode(document, f); err != nil {
		return err
	}
	if key, _ := yamlfile.Find(document, "queries"); key == nil {
		return errors.New(`it has no "queries"; list each with its question, database and sql`)
	}
	return nil
}

func (q filedQuery) query(zone *time.Location) (agent.VerifiedQuery, error) {
	v := agent.VerifiedQuery{Question: strings.TrimSpace(q.Question), Database: strings.TrimSpace(q.Database), SQL: strings.TrimSpace(q.SQL), Private: q.Private}
	for _, c := range q.Choices {
		v.Choices = append(v.Choices, agent.Choice(c))
	}
	if v.Question == "" || v.Database == "" || v.SQL == "" {
		return v, errors.New("it needs a question, a database and sql")
	}
	if q.Written == "" {
		return v, nil
	}
	var err error
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", time.DateTime, time.DateOnly} {
		if v.Written, err = time.ParseInLocation(layout, strings.TrimSpace(q.Written), zone); err == nil {
			return v, nil
		}
	}
	return v, fmt.Errorf("written is %.40q; give a day as in 2026-03-02", q.Written)
}
