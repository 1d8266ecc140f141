package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"footnote/agent"
	"footnote/internal/access"
)

// A Contestant is a way of answering.
type Contestant string

// The contestants. They share one model, one set of rights and one guard.
const (
	// Routed is the bot itself.
	Routed Contestant = "routed"
	// Standard is shown every schema, and may mend a query that fails.
	Standard Contestant = "standard"
	// Plain is shown the right schema, and has one attempt.
	Plain Contestant = "plain"
)

// A Runner puts cases to an agent. Only Agent and Who are required.
type Runner struct {
	Agent *agent.Agent
	Who   access.Principal
	// Rival, when set, answers each case as well.
	Rival Contestant
	// Given tells the bot the database of each SQL case.
	Given bool
	Judge *Judge
	// Parallel is how many cases are worked on at once; 1 when zero.
	Parallel int
	// Earlier holds results that are graded again instead of being asked again.
	Earlier []Result
	// OnlyEarlier asks nothing: what Earlier lacks is left out.
	OnlyEarlier bool
	// Refresh runs their queries again too, the gold ones and the answers'.
	Refresh bool
	// Withheld are further cases whose verified queries must not be used.
	Withheld []Case
	// Progress is told of each result, one at a time. Its error ends the run.
	Progress func(r Result, done, of int) error
}

// A Result is how one contestant did on one case.
type Result struct {
	Case       Case         `json:"case"`
	Contestant Contestant   `json:"contestant"`
	Answer     agent.Answer `json:"answer"`
	// Routing is among all sources, and on the question without its hint.
	Routing   *agent.Routing `json:"routing,omitempty"`
	RoutingMS float64        `json:"routing_ms,omitempty"`
	Gold      []agent.Query  `json:"gold,omitempty"`
	Grade
	Opinion *Opinion `json:"judge,omitempty"`
}

// needsOpinion is also true of a case for review that was saved without an Agreement.
func (r Result) needsOpinion() bool {
	return r.Opinion == nil || r.Opinion.Error != "" || r.Verdict == Review && r.Opinion.Agreement == 0 && reference(r) != ""
}

// key is the same for results that may stand in for each other.
func (r Result) key() string {
	return strings.Join([]string{string(r.Contestant), r.Case.ID, r.Case.Database, r.Case.asked()}, "\x00")
}

// mostOutages in a row end a run, since the rest would only wait and fail too.
const mostOutages = 10

// Run answers and grades every case. Beside an error it returns the results so far.
func (r Runner) Run(ctx context.Context, cases []Case) ([]Result, error) {
	cases, err := r.withDatabases(ctx, cases)
	if err != nil {
		return nil, err
	}
	leaveOut := amongQuestions(slices.Concat(cases, r.Withheld))
	work := r.work(cases)
	if len(work) == 0 {
		return nil, errors.New("there are no cases to run or to grade")
	}
	results := make([]Result, len(work))
	var mu sync.Mutex
	done, outages := 0, 0
	finish := func(at int, result Result) error {
		mu.Lock()
		defer mu.Unlock()
		results[at], done = result, done+1
		if result.Verdict == Outage && !r.OnlyEarlier {
			outages++
		} else if result.Answer.Usage.ModelCalls > 0 {
			outages = 0
		}
		if r.Progress != nil {
			if err := r.Progress(result, done, len(results)); err != nil {
				return err
			}
		}
		if outages >= mostOutages {
			return fmt.Errorf("the model failed on %d cases in a row: %s", outages, result.Note)
		}
		return nil
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(max(r.Parallel, 1))
	for at := 0; at < len(results) && running.Err() == nil; at++ {
		group.Go(func() error {
			result := work[at]
			if result.Verdict == "" {
				result = r.ask(running, result, leaveOut)
			}
			r.assess(running, &result)
			if running.Err() != nil {
				return running.Err() // what was cut short is no result
			}
			return finish(at, result)
		})
	}
	err = cmp.Or(group.Wait(), ctx.Err())
	return slices.DeleteFunc(results, func(r Result) bool { return r.Contestant == "" }), err
}

// work returns a result for each contestant and case: an earlier one, or one
// with no verdict, which is yet to be asked.
func (r Runner) work(cases []Case) (work []Result) {
	earlier := map[string]Result{}
	for _, result := range r.Earlier {
		earlier[result.key()] = result
	}
	for _, contestant := range []Contestant{Routed, Standard, Plain} {
		for _, c := range cases {
			blank := Result{Case: c, Contestant: contestant}
			switch result, known := earlier[blank.key()]; {
			case contestant != Routed && contestant != r.Rival && !r.OnlyEarlier:
			case known && (result.Verdict != Outage || r.OnlyEarlier):
				result.Case = c
				work = append(work, result)
			case !r.OnlyEarlier:
				work = append(work, blank)
			}
		}
	}
	return work
}

// withDatabases checks, before anything is paid for, that each case has its
// database. Where there is only one, a case need not name it.
func (r Runner) withDatabases(ctx context.Context, cases []Case) ([]Case, error) {
	databases := slices.DeleteFunc(r.Agent.Sources(ctx, r.Who), func(s agent.Source) bool { return s.Kind != agent.RouteSQL })
	cases = slices.Clone(cases)
	for i, c := range cases {
		at := slices.IndexFunc(databases, func(s agent.Source) bool {
			return strings.EqualFold(s.Name, c.Database) || c.Database == "" && len(databases) == 1
		})
		switch {
		case c.Database == "" && len(c.GoldSQL) == 0:
		case at < 0 && c.Database == "":
			return nil, cmp.Or(ctx.Err(), fmt.Errorf(`case %s has gold SQL but no "database"; name the one that it is for`, c.ID))
		case at < 0:
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("case %s needs the database %s; add it to config.yaml, or pass it with --db", c.ID, c.Database))
		case databases[at].Down:
			return nil, fmt.Errorf(`case %s needs the database %s, which cannot be read just now; "bot doctor" says why`, c.ID, databases[at].Name)
		default:
			cases[i].Database = databases[at].Name
		}
	}
	return cases, nil
}

// amongQuestions picks the verified queries that would give the answers away.
func amongQuestions(cases []Case) func(string) bool {
	keys := map[string]bool{}
	for _, c := range cases {
		keys[agent.QuestionKey(c.Question)], keys[agent.QuestionKey(c.asked())] = true, true
	}
	return func(question string) bool { return keys[agent.QuestionKey(question)] }
}

func (r Runner) ask(ctx context.Context, result Result, leaveOut func(string) bool) Result {
	c := result.Case
	q := agent.Question{Text: c.asked(), Who: r.Who, LeaveOut: leaveOut}
	switch result.Contestant {
	case Standard:
		result.Answer = r.Agent.AskStandard(ctx, q, 0)
	case Plain:
		q.Database = r.schemaFor(ctx, c)
		result.Answer = r.Agent.AskStandard(ctx, q, 1)
	default:
		if r.Given && c.Route == wantSQL {
			q.Database = c.Database
		}
		started := time.Now()
		routed := func(routing agent.Routing) {
			result.Routing, result.RoutingMS = &routing, float64(time.Since(started).Microseconds())/1000
		}
		if q.Database == "" && c.Hint == "" {
			q.Routed = routed
		} else if routing, err := r.Agent.Route(ctx, agent.Question{Text: c.Question, Who: r.Who}); err == nil {
			routed(routing)
		}
		result.Answer = r.Agent.Ask(ctx, q)
	}
	for i := range result.Answer.Trace {
		result.Answer.Trace[i].Prompt = nil
	}
	return result
}

// schemaFor names the one database that the plain prompt shows, or none for all
// sources. An unanswerable case has no right one, so it gets the nearest.
func (r Runner) schemaFor(ctx context.Context, c Case) string {
	if c.Route == wantSQL {
		return c.Database
	}
	if c.Route == unanswerable {
		if routing, err := r.Agent.Route(ctx, agent.Question{Text: c.Question, Who: r.Who}); err == nil && len(routing.Databases) > 1 {
			return routing.Databases[0].Name
		}
	}
	return ""
}

// assess grades a result, has it judged if it is not yet, and cuts it to the size
// that is kept.
func (r Runner) assess(ctx context.Context, result *Result) {
	whole, err := r.wholeRows(ctx, result)
	result.Grade = grade(result.Case, result.Answer, whole, result.Gold, err)
	if r.Judge != nil && result.Answer.Outcome == agent.Answered && result.needsOpinion() {
		result.Opinion = new(r.Judge.Score(ctx, result.Answer, reference(*result)))
	}
	for i := range result.Gold {
		cut(&result.Gold[i])
	}
}
