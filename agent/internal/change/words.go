package change

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/check"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
	"footnote/internal/display"
)

// Text words the explanation. premise is the sign of the change that the question
// assumes, or 0.
func (e *Explanation) Text(premise int) string {
	paragraphs := []string{e.headline(premise)}
	switch e.Finding {
	case answer.Segments, answer.Mix:
		for i, d := range e.drivers {
			paragraphs = append(paragraphs, e.driverText(i, d))
		}
		paragraphs = append(paragraphs, fmt.Sprintf("Everything else %s [1]. This shows where the change happened, not what caused it.", e.moved(e.rest)))
	case answer.MissingData:
		paragraphs = append(paragraphs, e.gapText())
	case answer.Outlier:
		paragraphs = append(paragraphs, fmt.Sprintf("One row of %s, on %s, accounts for %s the change [2]. It is larger than the usual largest row of a period, so check that it is right.",
			e.figure(e.outlier.value), e.outlier.day.Format(time.DateOnly), e.share(e.outlier.effect)))
	default:
		paragraphs = append(paragraphs, e.variationText())
	}
	if lacking := slices.Concat(e.gaps[0].days, e.gaps[1].days); len(lacking) > 0 && e.Finding != answer.MissingData {
		paragraphs = append(paragraphs, "There are next to no rows for "+listDays(lacking)+", which is unusual.")
	}
	if e.sampled {
		paragraphs = append(paragraphs, "I looked for segments in a sample of the rows. The figures are of all rows.")
	}
	return strings.Join(paragraphs, "\n\n")
}

var marker = regexp.MustCompile(` \[\d\]`)

// Unmarked is Text in one line and without its markers, for a writer who numbers sources anew.
func (e *Explanation) Unmarked() string {
	return english.OneLine(marker.ReplaceAllString(e.Text(0), ""))
}

func (e *Explanation) headline(premise int) string {
	p, n := e.periods, 1
	if len(e.drivers) > 0 {
		n = 2
	}
	text := check.Disarm(e.Metric)
	switch {
	case premise < 0 && e.change() > 0:
		text += " did not fall: it"
	case premise > 0 && e.change() < 0:
		text += " did not rise: it"
	}
	text = english.Sentence(fmt.Sprintf("%s %s, from %s %s to %s %s [%d]", text, verb(e.Before, e.After), e.figure(e.Before), e.during(p.Before), e.figure(e.After), e.during(p.After), n))
	if p.Partial {
		text = "The period is not over, so I compared its whole days with as many of the earlier one. " + text
	}
	return text
}

func (e *Explanation) during(p calendar.Period) string {
	if e.measure.level != nil {
		return "at the end of " + lastDay(p).Format(time.DateOnly)
	}
	return preposition(p) + " " + e.periods.name(p)
}

func preposition(p calendar.Period) string {
	if days(p) == 1 {
		return "on"
	}
	return "in"
}

func (e *Explanation) driverText(i int, d driver) string {
	name := check.Disarm(d.String())
	if d.overlaps {
		name += " (outside of the above)"
	}
	lead := "The change is in "
	if i > 0 {
		lead = "It is also in "
	}
	if d.effect.total()*e.change() < 0 {
		lead = "Against that stands "
	}
	share := ""
	if d.effect.total()*e.change() > 0 {
		share = " That is " + e.share(d.effect.total()) + " the change."
	}
	if e.measure.IsRatio() && math.Abs(d.effect.volume) > math.Abs(d.effect.rate) {
		others, _ := rates(e.rest)
		own, _ := rates(d.own)
		return fmt.Sprintf("%sthe mix: %s, at %s against %s elsewhere, went from %s to %s of the base [1].%s", lead, name, e.figure(own), e.figure(others),
			percent(divide(d.own.before.d, e.all.before.d)), percent(divide(d.own.after.d, e.all.after.d)), share)
	}
	return fmt.Sprintf("%s%s, which %s [1].%s%s", lead, name, e.moved(d.own), share, e.volumeOrPrice(d.own, "[1]"))
}

// volumeOrPrice says whether a total moved through its rows or their amounts.
func (e *Explanation) volumeOrPrice(g move, marker string) string {
	m := e.measure
	if m.IsRatio() || m.fraction.top.isCount() || m.fraction.unit() != nil || min(g.before.n, g.after.n) == 0 {
		return ""
	}
	split, kind := ownEffect(g), "both volume and amounts"
	const mostly = 3
	if math.Abs(split.volume) > mostly*math.Abs(split.rate) {
		kind = "mostly volume"
	} else if math.Abs(split.rate) > mostly*math.Abs(split.volume) {
		kind = "mostly amounts, not volume"
	}
	return fmt.Sprintf(" It is %s: %s went from %s to %s, and their average from %s to %s %s.", kind, check.Disarm(english.Plural(m.root.Noun())),
		display.Value(g.before.n, display.Number), display.Value(g.after.n, display.Number), e.figure(g.before.rate()), e.figure(g.after.rate()), marker)
}

func (e *Explanation) gapText() string {
	usual := e.gaps[0].usual - e.gaps[1].usual
	return fmt.Sprintf("Data seems to be missing: there are next to no rows for %s [2]. At their usual level, those days account for %s the change. Check that they were loaded before you read anything into it.",
		listDays(slices.Concat(e.gaps[0].days, e.gaps[1].days)), e.share(usual))
}

func (e *Explanation) variationText() string {
	v := e.variation
	usual := fmt.Sprintf("Judged by its last %d changes, %s [2].", v.past, ordinaryMoves(clearly*v.usual, e.change() < 0))
	if v.past < 2 {
		usual = fmt.Sprintf("It has too little history to go by, but by chance alone %s [2].", ordinaryMoves(clearly*v.usual, e.change() < 0))
	}
	const noticeable = 0.01
	if math.Abs(v.calendar) > noticeable {
		usual = fmt.Sprintf("The periods' lengths and weekdays alone would give %s [2]. %s", riseOrFall(math.Abs(v.calendar), v.calendar < 0), usual)
	}
	segments := fmt.Sprintf("No segment stands out in the %d columns that I searched.", e.searched)
	switch e.searched {
	case 0:
		segments = "I found no column to split it by."
	case 1:
		segments = "No segment stands out in the one column that I could search."
	}
	switch {
	case v.seasonal:
		return "That is seasonal: it moved much the same way a year earlier [2]. " + segments
	case e.Finding == answer.Noise:
		return "That is nothing unusual. " + usual + " " + segments
	case e.all.rows() < 2*fewestRows:
		return "That is an unusual move, but there are too few rows to tell where it happened. " + usual + e.volumeOrPrice(e.all, "[1]")
	}
	return "That is an unusual move, and a broad one. " + usual + " " + segments + e.volumeOrPrice(e.all, "[1]")
}

// riseOrFall words the size of a relative change as the percentage that people expect.
func riseOrFall(size float64, falls bool) string {
	if falls {
		return "a fall of " + percent(2*size/(2+size))
	}
	return "a rise of " + percent(2*size/(2-size))
}

func ordinaryMoves(size float64, falls bool) string {
	const threefold = 1
	if size > threefold {
		return "it swings so widely that even a threefold change is ordinary"
	}
	return "anything up to " + riseOrFall(size, falls) + " is ordinary"
}

// Waterfall returns the steps from the figure before to the figure after.
func (e *Explanation) Waterfall() *answer.Waterfall {
	w := &answer.Waterfall{Title: "Change in " + e.Metric, Format: e.measure.Format}
	left, rest := e.change(), everythingElse
	add := func(label string, value float64) {
		w.Bars, left = append(w.Bars, answer.Bar{Label: label, Value: tidy(value)}), left-value
	}
	w.Bars = []answer.Bar{{Label: e.periods.name(e.periods.Before), Value: e.Before}}
	switch e.Finding {
	case answer.MissingData:
		add("missing days (estimate)", e.gaps[0].usual-e.gaps[1].usual)
	case answer.Outlier:
		add("one row on "+e.outlier.day.Format(time.DateOnly), e.outlier.effect)
	case answer.Noise:
		rest = "ordinary variation"
	case answer.Broad:
		rest = "all segments alike"
	default:
		for _, d := range e.drivers {
			add(d.String(), d.effect.total())
		}
	}
	add(rest, left)
	w.Bars = append(w.Bars, answer.Bar{Label: e.periods.name(e.periods.After), Value: e.After})
	return w
}

func (e *Explanation) figure(value float64) string {
	return display.Value(tidy(value), e.measure.Format)
}

func (e *Explanation) moved(g move) string {
	before, after := tidy(e.measure.value(g.before)), tidy(e.measure.value(g.after))
	if e.measure.IsRatio() && (g.before.d == 0 || g.after.d == 0) {
		return "has rows in only one of the periods"
	}
	return fmt.Sprintf("%s, from %s to %s", verb(before, after), e.figure(before), e.figure(after))
}

// share says how much of the change something is, up to "the change".
func (e *Explanation) share(effect float64) string {
	switch share := divide(effect, e.change()); {
	case share < 0.995:
		return percent(share) + " of"
	case share > 1.1:
		return "more than all of"
	}
	return "all of"
}

func verb(before, after float64) string {
	word := "rose"
	if after < before {
		word = "fell"
	}
	switch {
	case after == before:
		return "did not change"
	case before <= 0 || after < 0:
		return word
	}
	return word + " " + percent(math.Abs(after-before)/before)
}

func percent(share float64) string { return display.Value(math.Round(1000*share)/10, display.Percent) }

// listDays writes days that follow each other as one stretch.
func listDays(days []time.Time) string {
	const most = 5
	var runs []calendar.Period
	for _, day := range days {
		if n := len(runs) - 1; n >= 0 && runs[n].To.Equal(day) {
			runs[n].To = day.AddDate(0, 0, 1)
		} else {
			runs = append(runs, calendar.Period{From: day, To: day.AddDate(0, 0, 1)})
		}
	}
	names := xslices.Map(runs[:min(len(runs), most)], Periods{}.name)
	if len(runs) > most {
		names = append(names, "other days")
	}
	return english.List(names, "and")
}

func listColumns(columns []*schema.Column) string {
	return english.List(xslices.Map(columns, (*schema.Column).String), "and")
}
