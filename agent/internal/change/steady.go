package change

import (
	"math"
	"slices"

	"footnote/agent/internal/xslices"
)

// This file is for rows that are no matter of chance, such as daily totals or monthly
// invoices. Their figures vary far less than their number suggests, so that a test
// against chance misses real changes, and only history can judge them.

// movers returns the segments whose totals moved most for their size, however few their rows.
func (s *search) movers(c *cube, cells []cell) (found []candidate) {
	const most, manyRows, clearlyBetter = 2, 100_000, 1.3
	for len(found) < most && s.rows < manyRows && !s.isSample && !s.IsRatio() {
		var best place
		all := sumOf(cells)
		for p := range c.places(cells) {
			rest := all.minus(p.move)
			size, restSize := math.Abs(p.before.x)+math.Abs(p.after.x), math.Abs(rest.before.x)+math.Abs(rest.after.x)
			p.score = math.Pow(p.growth()-rest.growth(), 2) * divide(size*restSize, size+restSize)
			if len(p.dimensions) > 1 {
				p.score /= clearlyBetter
			}
			if p.score > best.score*(1+1e-9) && rest.before.n > 0.5 && math.Abs(p.growth()) > math.Abs(rest.growth()) {
				best = p
			}
		}
		if best.score == 0 {
			break
		}
		found, cells = append(found, candidate{Segment: c.segmentAt(best)}), slices.DeleteFunc(cells, best.holds)
	}
	return found
}

// growth is the relative change of the total.
func (m move) growth() float64 { return relative(m.before.x, m.after.x) }

// breaksHabit reports whether a steady part moved, against all other rows, far more than it ever does.
func (h *history) breaksHabit(part int, turnover float64) bool {
	lead := func(s step) float64 { return math.Abs(h.move(s, part).growth() - h.move(s, 0).growth()) }
	steps := slices.DeleteFunc(h.steps(h.periods.past()), func(s step) bool { return h.move(s, part).rows() == 0 })
	chance := turnover * (h.chance(h.move(h.now(), part)) + h.chance(h.move(h.now(), 0)))
	usual, ok := steadySpread(xslices.Map(steps, lead), slices.IndexFunc(steps, h.isYearAgo), chance)
	const farOut = 4.5 // more than clearly, since it was picked as the largest of many
	return ok && lead(h.now()) > farOut*usual
}

// steadySpread returns the standard deviation of some relative changes, if they are
// far smaller than chance would make them. The fewer they are, the more it errs high.
func steadySpread(sizes []float64, seasonal int, chance float64) (spread float64, ok bool) {
	const fewest, farSmaller, least = 4, 4, 0.003
	usual := usualSquare(sizes, seasonal)
	if len(sizes) < fewest || farSmaller*usual > chance {
		return 0, false
	}
	return max(least, math.Sqrt(usual)*(1+3/float64(len(sizes)))), true
}
