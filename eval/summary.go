package eval

import (
	"cmp"
	"slices"
	"strings"

	"footnote/agent"
	"footnote/llm"
)

// A Report holds the measures of a run.
type Report struct {
	// Title says what was run, for people.
	Title string `json:"title,omitempty"`
	// Summaries has the bot's first, and then its rival's.
	Summaries []Summary `json:"summaries"`
	Duel      *Duel     `json:"duel,omitempty"`
	Results   []Result  `json:"results,omitempty"`
}

// A Duel counts the cases that only one of two contestants got right.
type Duel struct {
	OnlyRouted int `json:"only_routed"`
	OnlyRival  int `json:"only_rival"`
	// P is the chance of so uneven a split between equally good contestants.
	P float64 `json:"p"`
}

// A Summary holds one contestant's measures. Outages and broken cases are in no share.
type Summary struct {
	Contestant Contestant      `json:"contestant"`
	Accuracy   Share           `json:"accuracy"`
	Tiers      []Tier          `json:"tiers"`
	Verdicts   map[Verdict]int `json:"verdicts"`
	// ConfidentlyWrong answers are wrong, and carry no warning.
	ConfidentlyWrong Share `json:"confidently_wrong"`
	RightRows        Share `json:"sql_right"`
	RightRoute       Share `json:"right_route"`
	EvidenceCited    Share `json:"evidence_cited"`
	AskedBack        Share `json:"asked_back"`
	AskedNeedlessly  Share `json:"asked_needlessly"`
	Invented         Share `json:"unanswerable_answered"`

	Direct      Share `json:"direct"`
	DirectRight Share `json:"direct_right"`
	DirectExact Share `json:"direct_exact"`

	DatabaseFirst    Share   `json:"database_first"`
	DatabaseTopThree Share   `json:"database_top_three"`
	AllTablesShown   Share   `json:"all_tables_shown"`
	MeanTables       float64 `json:"mean_tables"`
	Kept             Share   `json:"answerable_kept"`
	Rejected         Share   `json:"unanswerable_rejected"`

	Routing Latency   `json:"routing"`
	Total   Latency   `json:"total"`
	Usage   llm.Usage `json:"usage"`
	// The means are for a graded case. Tokens are those in and out, cached or not.
	MeanModelCalls float64 `json:"mean_model_calls"`
	MeanTokens     float64 `json:"mean_tokens"`
	Judged         *Judged `json:"judged,omitempty"`
}

// A Tier is a group of cases, named by them or else by their route.
type Tier struct {
	Name     string `json:"name"`
	Accuracy Share  `json:"accuracy"`
}

// Summarize adds results up.
func Summarize(results []Result) Report {
	report := Report{Results: results}
	for _, contestant := range []Contestant{Routed, Standard, Plain} {
		if own := slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Contestant != contestant }); len(own) > 0 {
			report.Summaries = append(report.Summaries, summarize(own))
		}
	}
	if len(report.Summaries) > 1 {
		report.Duel = duel(results)
	}
	return report
}

func summarize(results []Result) Summary {
	s := Summary{Contestant: results[0].Contestant, Verdicts: map[Verdict]int{}, Tiers: []Tier{}, Judged: judged(results)}
	var routing, total []float64
	for _, r := range results {
		s.Verdicts[r.Verdict]++
		s.Usage.Add(r.Answer.Usage)
		if !r.counts() {
			continue
		}
		s.addAnswer(r)
		s.MeanModelCalls += float64(r.Answer.Usage.ModelCalls)
		s.MeanTokens += float64(r.Answer.Usage.InputTokens + r.Answer.Usage.OutputTokens)
		total = append(total, float64(r.Answer.ElapsedMS))
		if r.Routing != nil {
			s.addRouting(r.Case, *r.Routing)
			routing = append(routing, r.RoutingMS)
		}
	}
	// The usual grades of difficulty come first, in order; the rest as they were met.
	hardestFirst := []string{"extra", "hard", "medium", "easy"}
	slices.SortStableFunc(s.Tiers, func(a, b Tier) int { return slices.Index(hardestFirst, b.Name) - slices.Index(hardestFirst, a.Name) })
	s.MeanModelCalls /= float64(max(s.Accuracy.Of, 1))
	s.MeanTokens /= float64(max(s.Accuracy.Of, 1))
	s.MeanTables /= float64(max(s.AllTablesShown.Of, 1))
	s.Routing, s.Total = latencyOf(routing), latencyOf(total)
	return s
}

func (s *Summary) addAnswer(r Result) {
	c, answer, right := r.Case, r.Answer, r.Verdict == Right
	answerable := c.wantsRows() || c.wantsDocuments()
	direct := c.Route == wantSQL && len(answer.Queries) > 0 &&
		!slices.ContainsFunc(answer.Queries, func(q agent.Query) bool { return q.Source != agent.Direct })
	s.Accuracy.count(true, right)
	s.tier(c.tier()).Accuracy.count(true, right)
	s.ConfidentlyWrong.count(true, r.Verdict == Wrong && len(answer.Warnings) == 0)
	s.RightRows.count(c.Route == wantSQL, right)
	s.RightRoute.count(answerable, string(answer.Route) == c.Route)
	s.EvidenceCited.count(c.wantsDocuments() && len(c.Evidence) > 0, r.Cited)
	s.AskedBack.count(c.Route == wantClarify, right)
	s.AskedNeedlessly.count(answerable, answer.Outcome == agent.Clarify)
	s.Invented.count(c.Route == unanswerable, answer.Outcome == agent.Answered)
	s.Direct.count(c.Route == wantSQL && r.Contestant == Routed, direct)
	s.DirectRight.count(direct, right)
	s.DirectExact.count(direct, right && !r.Wider)
}

func (c Case) tier() string { return cmp.Or(c.Tier, c.Route) }

func (s *Summary) tier(name string) *Tier {
	at := slices.IndexFunc(s.Tiers, func(t Tier) bool { return t.Name == name })
	if at < 0 {
		at, s.Tiers = len(s.Tiers), append(s.Tiers, Tier{Name: name})
	}
	return &s.Tiers[at]
}

func (s *Summary) addRouting(c Case, routing agent.Routing) {
	place := slices.IndexFunc(routing.Databases, func(db agent.Ranked) bool { return db.Name == c.Database })
	hasDatabase := c.wantsRows() && c.Database != ""
	s.DatabaseFirst.count(hasDatabase, place == 0)
	s.DatabaseTopThree.count(hasDatabase, place >= 0 && place < 3)
	s.Kept.count(c.Route != unanswerable, routing.Route != agent.RouteNone)
	s.Rejected.count(c.Route == unanswerable, routing.Route == agent.RouteNone)
	if len(c.Tables) > 0 {
		s.AllTablesShown.count(true, !slices.ContainsFunc(c.Tables, func(table string) bool { return !isShown(routing, c.Database, table) }))
		s.MeanTables += float64(len(routing.Tables))
	}
}

// isShown lets either side name the table's schema.
func isShown(routing agent.Routing, database, table string) bool {
	own := strings.ToLower("." + table[strings.LastIndex(table, ".")+1:])
	return slices.ContainsFunc(routing.Tables, func(shown string) bool {
		return strings.HasPrefix(shown, database+".") && strings.HasSuffix(strings.ToLower(shown), own)
	})
}

func duel(results []Result) *Duel {
	var d Duel
	for _, pair := range byCase(results) {
		if len(pair) < 2 || !pair[0].counts() || !pair[1].counts() {
			continue
		}
		switch routed, rival := pair[0].Verdict == Right, pair[1].Verdict == Right; {
		case routed && !rival:
			d.OnlyRouted++
		case rival && !routed:
			d.OnlyRival++
		}
	}
	d.P = signTest(d.OnlyRouted, d.OnlyRival)
	return &d
}

// byCase puts the results of each case together, in the order given.
func byCase(results []Result) (groups [][]Result) {
	places := map[string]int{}
	for _, r := range results {
		key := Result{Case: r.Case}.key()
		if _, seen := places[key]; !seen {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], r)
	}
	return groups
}
