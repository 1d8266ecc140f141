package agent

import (
	"context"
	"strings"
	"time"

	"footnote/agent/internal/review"
	"footnote/internal/access"
	"footnote/sql"
)

// A critique says why a statement that ran may still be wrong.
type critique struct {
	// repair tells a model what to mend. It is empty if nothing can be.
	repair string
	// warnings go with the result if it is used as it is.
	warnings []string
}

// review examines a statement of any source, with its result. It adds no
// warning itself, since the caller may yet get a better statement.
func (in *inquiry) review(ctx context.Context, f *finding, statement string, result *sql.Result) (c critique) {
	s, err := in.source(f.db.DB.Name)
	if err != nil {
		return c
	}
	started, probes := time.Now(), []string{}
	faults, err := review.Check(ctx, review.Query{
		DB: f.db.DB, Question: f.text, SQL: statement, Result: result, Now: in.now, Probe: s.prober(in.Who, &probes),
	})
	var kinds, repairs []string
	for _, fault := range faults {
		kinds, c.warnings = append(kinds, string(fault.Kind)), append(c.warnings, fault.Warning)
		if fault.Repair != "" && (!fault.Quotes || !in.options.WithholdRows) {
			repairs = append(repairs, fault.Repair)
		}
	}
	c.repair = strings.Join(repairs, " ")
	if len(probes)+len(faults) > 0 || err != nil {
		in.notes.record(Step{Name: "review", Input: strings.Join(probes, ";\n"), Output: strings.Join(kinds, ", ")}, started, err)
	}
	return c
}

// prober runs a review's statements as who, and lists them in asked.
func (s *source) prober(who access.Principal, asked *[]string) func(context.Context, string, int) (*sql.Result, error) {
	return func(ctx context.Context, statement string, maxRows int) (*sql.Result, error) {
		*asked = append(*asked, statement)
		return s.Query(ctx, who, statement, maxRows)
	}
}
