package eval

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"footnote/agent"
)

//go:embed page.html
var pageSource string

// A chart is groups of horizontal bars, one bar for each contestant.
type chart struct {
	Title  string
	Groups []barGroup
}

type barGroup struct {
	Label string
	Bars  []bar
}

// A bar's length and the ends of its interval are in percent of the chart's width.
type bar struct {
	Contestant        Contestant
	Text              string
	Length, Low, Span float64
}

// WriteHTML writes the report as one page that loads nothing and runs no script.
func (r Report) WriteHTML(w io.Writer) error {
	const rowsShown = 10
	page, err := template.New("page").Funcs(template.FuncMap{
		"cells": cells,
		"first": func(q agent.Query) [][]any { return q.Rows[:min(len(q.Rows), rowsShown)] },
		"more":  func(q agent.Query) int { return max(0, q.RowCount-rowsShown) },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{
		"Report": r, "Sections": r.sections(), "Charts": r.charts(), "Cases": byCase(r.Results),
		"Verdicts": slices.DeleteFunc([]Verdict{Right, Wrong, Missed, Review, Broken, Outage}, func(v Verdict) bool {
			return !slices.ContainsFunc(r.Results, func(result Result) bool { return result.Verdict == v })
		}),
	})
}

func (r Report) charts() []chart {
	accuracy := chart{Title: "Accuracy, with 95% intervals", Groups: []barGroup{r.shareBars("all cases", func(s Summary) Share { return s.Accuracy })}}
	for _, name := range r.tiers() {
		accuracy.Groups = append(accuracy.Groups, r.shareBars(name, func(s Summary) Share { return s.tier(name).Accuracy }))
	}
	return []chart{accuracy, {Title: "Where less is better", Groups: []barGroup{
		r.shareBars("wrong, no warning", func(s Summary) Share { return s.ConfidentlyWrong }),
		r.amountBars("model calls a case", "%.2f", func(s Summary) float64 { return s.MeanModelCalls }),
		r.amountBars("tokens a case", "%.0f", func(s Summary) float64 { return s.MeanTokens }),
		r.amountBars("time, p50", "%.0f ms", func(s Summary) float64 { return s.Total.P50 }),
		r.amountBars("time, p95", "%.0f ms", func(s Summary) float64 { return s.Total.P95 }),
	}}}
}

func (r Report) shareBars(label string, of func(Summary) Share) barGroup {
	group := barGroup{Label: label}
	for _, s := range r.Summaries {
		if share := of(s); share.Of > 0 {
			low, high := share.interval()
			group.Bars = append(group.Bars, bar{s.Contestant, fmt.Sprintf("%.0f%% of %d", share.Percent(), share.Of), share.Percent(), low, high - low})
		}
	}
	return group
}

func (r Report) amountBars(label, format string, of func(Summary) float64) barGroup {
	group, most := barGroup{Label: label}, 1.0
	for _, s := range r.Summaries {
		most = max(most, of(s))
	}
	for _, s := range r.Summaries {
		group.Bars = append(group.Bars, bar{Contestant: s.Contestant, Text: fmt.Sprintf(format, of(s)), Length: 100 * of(s) / most})
	}
	return group
}
