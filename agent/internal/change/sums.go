package change

import "math"

// sums describe some rows well enough to test a change in them. Each row has a
// top value x and a bottom value d, which is 1 unless the figure is a ratio.
type sums struct {
	n, x, xx, d, dd, xd float64
	// logs, where they were read, describe the logarithms of the positive x.
	logs moments
}

func (s sums) plus(t sums) sums  { return s.add(1, t) }
func (s sums) minus(t sums) sums { return s.add(-1, t) }

func (s sums) add(k float64, t sums) sums {
	logs := moments{s.logs.n + k*t.logs.n, s.logs.sum + k*t.logs.sum, s.logs.squares + k*t.logs.squares}
	return sums{s.n + k*t.n, s.x + k*t.x, s.xx + k*t.xx, s.d + k*t.d, s.dd + k*t.dd, s.xd + k*t.xd, logs}
}

type moments struct{ n, sum, squares float64 }

func (m moments) mean() float64 { return divide(m.sum, m.n) }

// scatter is the sum of the squared distances from the mean.
func (m moments) scatter() float64 { return max(0, m.squares-m.sum*m.mean()) }

// rate is the mean of a row, or the ratio.
func (s sums) rate() float64 { return divide(s.x, s.d) }

// spread is the variance of the rate of a single row.
func (s sums) spread() float64 {
	r, meanBottom := s.rate(), divide(s.d, s.n)
	return divide(max(0, s.xx-2*r*s.xd+r*r*s.dd), s.n*meanBottom*meanBottom)
}

// divide gives 0 where there is nothing to divide by.
func divide(a, b float64) float64 {
	if math.Abs(b) < 1e-300 {
		return 0
	}
	return a / b
}

// relative is the change from a to b as a share of their mean size. Unlike a
// percentage it is symmetric, lies between -2 and 2, and allows zero and losses.
func relative(a, b float64) float64 { return divide(2*(b-a), math.Abs(a)+math.Abs(b)) }

// A move is the same kind of rows in two periods.
type move struct{ before, after sums }

func (m move) plus(o move) move  { return move{m.before.plus(o.before), m.after.plus(o.after)} }
func (m move) minus(o move) move { return move{m.before.minus(o.before), m.after.minus(o.after)} }
func (m move) both() sums        { return m.before.plus(m.after) }
func (m move) rows() float64     { return m.before.n + m.after.n }

// rateChange returns the relative change of the rate, and its variance by chance alone.
func (m move) rateChange() (change, variance float64, ok bool) {
	const fewestRows = 5
	a, b := m.before.rate(), m.after.rate()
	size := (math.Abs(a) + math.Abs(b)) / 2
	if min(m.before.n, m.after.n) < fewestRows || m.before.d == 0 || m.after.d == 0 {
		return 0, 0, false
	}
	return relative(a, b), divide(m.both().spread()*(1/m.before.n+1/m.after.n), size*size), true
}

// logChange is rateChange for the typical row. A few huge rows, which drown a
// change of price in the mean, hardly move it.
func (m move) logChange() (change, variance float64, ok bool) {
	const fewestRows, mostRows = 10, 0.8
	a, b := m.before.logs, m.after.logs
	if min(a.n, b.n) < fewestRows || a.n < mostRows*m.before.d || b.n < mostRows*m.after.d {
		return 0, 0, false
	}
	return b.mean() - a.mean(), (a.scatter() + b.scatter()) / (a.n + b.n - 2) * (1/a.n + 1/b.n), true
}

// A contrast says in standard deviations how differently two groups of rows
// moved, in their number and in their rate, if rows are independent.
type contrast struct{ volume, rate float64 }

func (c contrast) score() float64 { return c.volume*c.volume + c.rate*c.rate }

func contrastOf(group, rest move) (c contrast) {
	// Counts get a likelihood ratio test, which stays sound when a group vanishes.
	all, deviance := group.plus(rest), 0.0
	for _, g := range []move{group, rest} {
		for _, period := range [][2]float64{{g.before.n, all.before.n}, {g.after.n, all.after.n}} {
			if observed := period[0]; observed > 0.5 {
				deviance += 2 * observed * math.Log(observed*all.rows()/(g.rows()*period[1]))
			}
		}
	}
	c.volume = math.Sqrt(max(0, deviance))

	const roundingError = 1e-12
	for _, change := range []func(move) (float64, float64, bool){move.rateChange, move.logChange} {
		own, ownVariance, ok := change(group)
		others, othersVariance, othersOK := change(rest)
		if ok && othersOK {
			c.rate = max(c.rate, math.Abs(own-others)/math.Sqrt(ownVariance+othersVariance+roundingError))
		}
	}
	return c
}

// ratesDiffer reports whether two groups have clearly different rates, in both periods together.
func ratesDiffer(a, b sums) bool {
	return math.Abs(a.rate()-b.rate()) > clearly*math.Sqrt(divide(a.spread(), a.n)+divide(b.spread(), b.n))
}

// clearly is how many standard deviations make one planned comparison significant.
const clearly = 3

// An effect is what a group adds to a change, through the number of its rows
// (for a ratio, its share of them) and through their rate.
type effect struct{ volume, rate float64 }

func (e effect) total() float64 { return e.volume + e.rate }

// ownEffect splits the change in a group's total.
func ownEffect(g move) effect {
	a, b := rates(g)
	return effect{(g.after.d - g.before.d) * (a + b) / 2, (b - a) * (g.before.d + g.after.d) / 2}
}

// ratioEffect splits the difference between the change in the ratio of all rows
// and in that of the rest.
func ratioEffect(g, rest move) effect {
	all := g.plus(rest)
	was, is := divide(g.before.d, all.before.d), divide(g.after.d, all.after.d)
	a, b := rates(g)
	gapBefore, gapAfter := a-rest.before.rate(), b-rest.after.rate()
	return effect{(is - was) * (gapBefore + gapAfter) / 2, (gapAfter - gapBefore) * (was + is) / 2}
}

// rates lends the rate of one period to another that has no rows.
func rates(g move) (before, after float64) {
	switch {
	case g.before.d == 0:
		return g.after.rate(), g.after.rate()
	case g.after.d == 0:
		return g.before.rate(), g.before.rate()
	}
	return g.before.rate(), g.after.rate()
}
