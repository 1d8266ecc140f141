package eval

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"footnote/agent"
	"footnote/llm"
)

// A Share is how many of the cases that a measure applies to met it.
type Share struct {
	Met int `json:"met"`
	Of  int `json:"of"`
}

func (s *Share) count(applies, met bool) {
	if applies {
		if s.Of++; met {
			s.Met++
		}
	}
}

// A Summary holds the measures of a run.
type Summary struct {
	DatabaseFirst    Share   `json:"database_first"`
	DatabaseTopThree Share   `json:"database_top_three"`
	AllTablesShown   Share   `json:"all_tables_shown"`
	MeanTables       float64 `json:"mean_tables"`
	RightRoute       Share   `json:"right_route"`
	// Kept is of the answerable cases, Rejected and Invented of the others.
	Kept     Share `json:"answerable_kept"`
	Rejected Share `json:"unanswerable_rejected"`
	Invented Share `json:"unanswerable_answered"`

	Direct      Share `json:"direct"`
	DirectRight Share `json:"direct_right"`
	DirectExact Share `json:"direct_exact"`
	RightRows   Share `json:"right_rows"`
	Ungraded    int   `json:"ungraded"`

	RoutingP50MS float64   `json:"routing_p50_ms"`
	RoutingP95MS float64   `json:"routing_p95_ms"`
	Usage        llm.Usage `json:"usage"`
}

// Summarize adds results up.
func Summarize(results []Result) (s Summary) {
	var times []float64
	tables := 0
	for _, r := range results {
		answerable, right := r.Expected != unanswerable, r.Verdict == Exact || r.Verdict == Wider
		graded, direct := r.Expected == "sql" && r.Verdict != Ungraded, r.Source == agent.Direct
		s.DatabaseFirst.count(r.hasDatabase, r.Rank == 1)
		s.DatabaseTopThree.count(r.hasDatabase, r.Rank >= 1 && r.Rank <= 3)
		s.AllTablesShown.count(r.hasTables, len(r.TablesMissing) == 0)
		s.RightRoute.count(answerable, string(r.Route) == r.Expected)
		s.Kept.count(answerable, r.Route != agent.RouteNone)
		s.Rejected.count(!answerable, r.Route == agent.RouteNone)
		s.Invented.count(!answerable, r.Outcome == agent.Answered)
		s.Direct.count(r.Expected == "sql", direct)
		s.DirectRight.count(direct && graded && r.Verdict != "", right)
		s.DirectExact.count(direct && graded && r.Verdict != "", r.Verdict == Exact)
		s.RightRows.count(graded, right)
		s.Usage.Add(r.Usage)
		if r.Verdict == Ungraded {
			s.Ungraded++
		}
		if r.hasTables {
			tables += r.TablesShown
		}
		times = append(times, r.RoutingMS)
	}
	s.MeanTables = float64(tables) / float64(max(s.AllTablesShown.Of, 1))
	if slices.Sort(times); len(times) > 0 {
		s.RoutingP50MS, s.RoutingP95MS = times[len(times)/2], times[len(times)*95/100]
	}
	return s
}

// Print writes the measures that apply, for people.
func (s Summary) Print(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	line := func(label string, share Share) {
		if share.Of > 0 {
			fmt.Fprintf(out, "  %s\t%5.1f%%\t%d of %d\n", label, 100*float64(share.Met)/float64(share.Of), share.Met, share.Of)
		}
	}
	fmt.Fprintln(out, "Routing, among all sources\t\t")
	line("right database first", s.DatabaseFirst)
	line("right database in the first three", s.DatabaseTopThree)
	line(fmt.Sprintf("all gold tables shown, of %.2f on average", s.MeanTables), s.AllTablesShown)
	line("right route", s.RightRoute)
	line("answerable kept", s.Kept)
	line("unanswerable rejected", s.Rejected)
	line("unanswerable answered all the same", s.Invented)
	fmt.Fprintf(out, "  time\t\tp50 %.2f ms, p95 %.2f ms\n", s.RoutingP50MS, s.RoutingP95MS)
	fmt.Fprintln(out, "Answers, with the database given\t\t")
	line("gold rows", s.RightRows)
	line("answered directly", s.Direct)
	line("direct answers with the gold rows", s.DirectRight)
	line("direct answers with no further column", s.DirectExact)
	fmt.Fprintf(out, "  not graded\t\t%d\n", s.Ungraded)
	fmt.Fprintf(out, "  model calls\t\t%d (%d tokens in, %d out)\n", s.Usage.ModelCalls, s.Usage.InputTokens, s.Usage.OutputTokens)
	return out.Flush()
}
