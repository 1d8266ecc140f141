package eval

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"footnote/internal/display"
)

// A section is measures as people read them, in the terminal or on a page.
type section struct {
	Title string
	Lines []line
}

// A line has one cell for each contestant.
type line struct {
	Label string
	Cells []string
}

const absent = "-"

// add leaves out a line that applies to no contestant.
func (s *section) add(summaries []Summary, label string, cell func(Summary) any) {
	l := line{Label: label}
	for _, summary := range summaries {
		l.Cells = append(l.Cells, fmt.Sprint(cell(summary)))
	}
	if slices.ContainsFunc(l.Cells, func(cell string) bool { return cell != absent }) {
		s.Lines = append(s.Lines, l)
	}
}

func orAbsent(applies bool, cell any) any {
	if applies {
		return cell
	}
	return absent
}

func (r Report) sections() []section {
	var sections []section
	begin := func(title string) { sections = append(sections, section{Title: title}) }
	add := func(label string, cell func(Summary) any) { sections[len(sections)-1].add(r.Summaries, label, cell) }
	verdicts := func(label string, v Verdict) {
		add(label, func(s Summary) any { return orAbsent(s.Verdicts[v] > 0, s.Verdicts[v]) })
	}
	count := func(n int) string { return display.Value(n, display.Number) }

	begin("Accuracy, with 95% intervals")
	add("all cases", func(s Summary) any { return s.Accuracy })
	for _, name := range r.tiers() {
		add("  "+name, func(s Summary) any { return s.tier(name).Accuracy })
	}
	add("wrong, with no warning", func(s Summary) any { return s.ConfidentlyWrong })
	add("judged: right, by code or else the judge", func(s Summary) any { return s.judged().Accuracy })
	add("judged: wrong, with no warning", func(s Summary) any { return s.judged().ConfidentlyWrong })
	verdicts("wrong in all", Wrong)
	verdicts("not answered", Missed)
	verdicts("for review, not counted as right", Review)
	verdicts("broken cases, left out", Broken)
	verdicts("provider outages, left out", Outage)

	begin("Answers")
	add("SQL cases with the gold rows", func(s Summary) any { return s.RightRows })
	add("right route", func(s Summary) any { return s.RightRoute })
	add("evidence cited", func(s Summary) any { return s.EvidenceCited })
	add("asked back when unclear", func(s Summary) any { return s.AskedBack })
	add("asked back when clear", func(s Summary) any { return s.AskedNeedlessly })
	add("unanswerable, yet answered", func(s Summary) any { return s.Invented })
	add("answered directly", func(s Summary) any { return s.Direct })
	add("  with the gold rows", func(s Summary) any { return s.DirectRight })
	add("  and no further column", func(s Summary) any { return s.DirectExact })

	begin("Routing, among all sources")
	add("right database first", func(s Summary) any { return s.DatabaseFirst })
	add("in the first three", func(s Summary) any { return s.DatabaseTopThree })
	add("all gold tables shown", func(s Summary) any { return s.AllTablesShown })
	add("tables shown, on average", func(s Summary) any { return orAbsent(s.MeanTables > 0, fmt.Sprintf("%.2f", s.MeanTables)) })
	add("answerable kept", func(s Summary) any { return s.Kept })
	add("unanswerable rejected", func(s Summary) any { return s.Rejected })

	begin("Cost")
	add("model calls", func(s Summary) any { return count(s.Usage.ModelCalls) })
	add("  a case, on average", func(s Summary) any { return fmt.Sprintf("%.2f", s.MeanModelCalls) })
	add("tokens a case, on average", func(s Summary) any { return count(int(math.Round(s.MeanTokens))) })
	add("tokens in, not cached", func(s Summary) any { return count(s.Usage.InputTokens - s.Usage.CachedTokens) })
	add("tokens in, cached", func(s Summary) any { return count(s.Usage.CachedTokens) })
	add("tokens out", func(s Summary) any { return count(s.Usage.OutputTokens) })
	add("price", func(s Summary) any { return orAbsent(s.Usage.CostUSD > 0, fmt.Sprintf("$%.4f", s.Usage.CostUSD)) })
	add("time to route", func(s Summary) any { return orAbsent(s.Routing.P95 > 0, s.Routing) })
	add("time in all", func(s Summary) any { return s.Total })

	begin("The judge's opinion, from 1 to 5")
	for _, name := range r.criteria() {
		add(name, func(s Summary) any {
			mean := s.judged().Means[name]
			return orAbsent(mean > 0, fmt.Sprintf("%.2f", mean))
		})
	}
	add("answers passed", func(s Summary) any { return s.judged().Passed })
	add("agrees with code", func(s Summary) any { return s.judged().AgreesWithCode })
	add("no opinion", func(s Summary) any { return orAbsent(s.judged().Failed > 0, s.judged().Failed) })
	add("its own tokens", func(s Summary) any {
		u := s.judged().Usage
		return orAbsent(u.ModelCalls > 0, count(u.InputTokens+u.OutputTokens))
	})
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.Lines) == 0 })
}

func (s Summary) judged() Judged {
	if s.Judged == nil {
		return Judged{}
	}
	return *s.Judged
}

func (r Report) tiers() (names []string) {
	for _, s := range r.Summaries {
		for _, tier := range s.Tiers {
			if !slices.Contains(names, tier.Name) {
				names = append(names, tier.Name)
			}
		}
	}
	return names
}

func (r Report) criteria() []string {
	all := map[string]float64{}
	for _, s := range r.Summaries {
		maps.Copy(all, s.judged().Means)
	}
	return slices.Sorted(maps.Keys(all))
}

func (d Duel) String() string {
	meaning := "The difference may be chance"
	if d.P < 0.05 {
		meaning = "The difference is unlikely to be chance"
	}
	return fmt.Sprintf("Cases that only the bot got right: %d; only its rival: %d. %s (p = %.2g).", d.OnlyRouted, d.OnlyRival, meaning, d.P)
}

// Print writes the measures for people, and names the cases that need a look.
func (r Report) Print(w io.Writer) error {
	const mostNamed = 10
	out := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	if r.Title != "" {
		fmt.Fprintf(out, "%s\n\n", display.Line(r.Title))
	}
	for _, s := range r.sections() {
		fmt.Fprint(out, s.Title)
		for _, summary := range r.Summaries {
			fmt.Fprint(out, "\t", summary.Contestant)
		}
		for _, l := range s.Lines {
			fmt.Fprintf(out, "\n  %s\t%s", display.Line(l.Label), strings.Join(l.Cells, "\t"))
		}
		fmt.Fprint(out, "\n\n")
	}
	if r.Duel != nil {
		fmt.Fprintln(out, r.Duel)
	}
	flagged := slices.DeleteFunc(slices.Clone(r.Results), func(r Result) bool { return r.Verdict != Review && r.Verdict != Broken })
	for _, result := range flagged[:min(len(flagged), mostNamed)] {
		fmt.Fprintln(out, display.Line(fmt.Sprintf("%s %s (%s): %s", result.Verdict, result.Case.ID, result.Contestant, result.Note)))
	}
	if len(flagged) > mostNamed {
		fmt.Fprintf(out, "and %d more, which the HTML and JSON reports list\n", len(flagged)-mostNamed)
	}
	return out.Flush()
}
