package change

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"footnote/agent/internal/schema"
)

const (
	// maxCells bounds the rows that one statement is expected to return, and maxScreens
	// the statements that look for the dimensions worth combining.
	maxCells, maxScreens = 20_000, 4
	maxCandidates        = 6
	// fewestRows is the least that a segment must have in both periods together.
	fewestRows = 20
	// falseAlarms is the chance of a candidate, among all that are tested, when nothing happened.
	falseAlarms = 0.005
)

// A search looks for segments that moved unlike all other rows.
type search struct {
	*reader
	// turnover is readTurnover's.
	turnover float64
	// searched and skipped are the dimensions that were looked at, and those that were too many.
	searched, skipped []*schema.Column
}

// A candidate is a segment that history has yet to confirm.
type candidate struct {
	Segment
	// threshold is the score that it passed against chance, or zero if it only moved most.
	threshold float64
}

func (s *search) run(ctx context.Context) ([]candidate, error) {
	c, err := s.cube(ctx)
	if c == nil {
		return nil, err
	}
	return s.candidates(c), nil
}

// cube returns the cells to search. When all dimensions together have too many,
// it screens them in groups, and combines those in which most happened.
func (s *search) cube(ctx context.Context) (*cube, error) {
	dimensions := s.dimensions()
	kept := min(len(dimensions), maxDimensions)
	s.skipped, dimensions = dimensions[kept:], dimensions[:kept:kept]
	slices.SortStableFunc(dimensions, func(a, b *schema.Column) int { return valueCount(a) - valueCount(b) })
	groups := s.pack(dimensions)
	scores := map[*schema.Column]float64{}
	for i, group := range groups {
		if i >= maxScreens {
			s.skipped = append(s.skipped, group...)
			continue
		}
		c, err := s.readCube(ctx, group)
		switch {
		case err != nil:
			return nil, err
		case c == nil:
			s.skipped = append(s.skipped, group...)
			continue
		}
		s.searched = append(s.searched, group...)
		if len(groups) == 1 {
			return c, nil
		}
		all := sumOf(c.cells)
		for d, column := range c.dimensions {
			for _, g := range c.singles(c.cells, d) {
				scores[column] = max(scores[column], s.score(g, all.minus(g))-2*math.Log(float64(len(c.values[d]))))
			}
		}
	}
	if len(s.searched) == 0 {
		return nil, nil
	}
	best := slices.SortedStableFunc(slices.Values(s.searched), func(a, b *schema.Column) int { return cmp.Compare(scores[b], scores[a]) })
	c, err := s.readCube(ctx, s.pack(best)[0])
	if c == nil {
		s.searched, s.skipped = nil, append(s.skipped, s.searched...)
	}
	return c, err
}

// pack puts each dimension in the first group whose cells it does not make too many.
func (s *search) pack(dimensions []*schema.Column) (groups [][]*schema.Column) {
	for _, c := range dimensions {
		i := slices.IndexFunc(groups, func(group []*schema.Column) bool {
			cells := 2 * float64(valueCount(c))
			for _, other := range group {
				cells *= float64(valueCount(other))
			}
			const columnsAtMost = 14 // wider rows must be fewer, to fit in a result
			return min(cells, s.rows) <= float64(maxCells*columnsAtMost/max(columnsAtMost, len(group)+10))
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	return groups
}

func sumOf(cells []cell) (all move) {
	for _, c := range cells {
		all = all.plus(c.move)
	}
	return all
}

// singles sums cells by the values of one dimension.
func (c *cube) singles(cells []cell, d int) []move {
	moves := make([]move, len(c.values[d]))
	for _, cell := range cells {
		moves[cell.at[d]] = moves[cell.at[d]].plus(cell.move)
	}
	return moves
}

// contrast leaves out a change in volume that cannot move a ratio.
func (m *Measure) contrast(group, rest move) contrast {
	c := contrastOf(group, rest)
	if m.IsRatio() && !ratesDiffer(group.both(), rest.both()) {
		c.volume = 0
	}
	return c
}

func (s *search) score(group, rest move) float64 {
	if min(group.rows(), rest.rows()) < fewestRows {
		return 0
	}
	return s.contrast(group, rest).score() / s.turnover
}

// differ reports whether two groups moved clearly apart.
func (s *search) differ(a, b move) bool {
	return contrastOf(a, b).score()/s.turnover > clearly*clearly+2 // two tests in one
}

// A place is a segment of a cube: a value's index for each of its dimensions.
type place struct {
	dimensions, values []int
	move
	score float64
}

func (p place) holds(c cell) bool {
	for i, d := range p.dimensions {
		if c.at[d] != p.values[i] {
			return false
		}
	}
	return true
}

// candidates takes the strongest segment, removes its rows and looks again. So a
// segment is never found twice under two names, nor through its overlap with another.
func (s *search) candidates(c *cube) (found []candidate) {
	cells := slices.Clone(c.cells)
	for len(found) < maxCandidates {
		best, tested := s.strongest(c, cells)
		// The score is chi-squared with two degrees of freedom.
		threshold := 2 * math.Log(float64(max(tested, 1))/falseAlarms)
		if best.score < threshold {
			break
		}
		best = s.widest(c, cells, best)
		found, cells = append(found, candidate{c.segmentAt(best), threshold}), slices.DeleteFunc(cells, best.holds)
	}
	found = append(found, s.movers(c, cells)...)
	return found[:min(len(found), maxCandidates)]
}

func (c *cube) segmentAt(p place) (segment Segment) {
	for i, d := range p.dimensions {
		segment = append(segment, Condition{c.dimensions[d], c.values[d][p.values[i]]})
	}
	return segment
}

// places yields every single value that has rows among cells, and then every such pair.
func (c *cube) places(cells []cell) iter.Seq[place] {
	return func(yield func(place) bool) {
		for d := range c.dimensions {
			for v, g := range c.singles(cells, d) {
				if g.rows() > 0 && !yield(place{dimensions: []int{d}, values: []int{v}, move: g}) {
					return
				}
			}
		}
		for d := range c.dimensions {
			for e := range d {
				width := len(c.values[e])
				for i, g := range c.pairs(cells, d, e) {
					if g.rows() > 0 && !yield(place{dimensions: []int{e, d}, values: []int{i % width, i / width}, move: g}) {
						return
					}
				}
			}
		}
	}
}

// pairs sums cells by the values of two dimensions, unless one has too many.
func (c *cube) pairs(cells []cell, d, e int) []move {
	width := len(c.values[e])
	if max(len(c.values[d]), width) > maxPairedValues {
		return nil
	}
	moves := make([]move, len(c.values[d])*width)
	for _, cell := range cells {
		i := cell.at[d]*width + cell.at[e]
		moves[i] = moves[i].plus(cell.move)
	}
	return moves
}

func (s *search) strongest(c *cube, cells []cell) (best place, tested int) {
	all := sumOf(cells)
	singles := make([][]move, len(c.dimensions))
	for d := range singles {
		singles[d] = c.singles(cells, d)
	}
	standsAlone := func(p place) bool {
		d, movedMore := p.dimensions[0], s.movedMore(p.move, all.minus(p.move))
		if len(p.dimensions) == 1 {
			// Among very few values, one that stood still is only the mirror of those that moved.
			const veryFew = 3
			present := slices.DeleteFunc(slices.Clone(singles[d]), func(g move) bool { return g.rows() == 0 })
			return movedMore || len(present) > veryFew
		}
		// A pair must differ from the rest of each of its values.
		return movedMore && s.differ(p.move, singles[d][p.values[0]].minus(p.move)) && s.differ(p.move, singles[p.dimensions[1]][p.values[1]].minus(p.move))
	}
	for p := range c.places(cells) {
		if p.rows() >= fewestRows {
			tested++
		}
		p.score = s.score(p.move, all.minus(p.move))
		if p.score > best.score*(1+1e-9) && standsAlone(p) {
			best = p
		}
	}
	return best, tested
}

func (s *search) movedMore(group, rest move) bool {
	distance := func(g move) float64 {
		rate, _, _ := g.rateChange()
		return math.Abs(relative(g.before.n/days(s.periods.Before), g.after.n/days(s.periods.After))) + math.Abs(rate)
	}
	return distance(group) > distance(rest)
}

// widest returns a country in place of its city, if the rest of the country moved as the city did.
func (s *search) widest(c *cube, cells []cell, p place) place {
	all, first := sumOf(cells), slices.IndexFunc(cells, p.holds)
	best := p
	for d := range c.dimensions {
		v := cells[first].at[d]
		if slices.ContainsFunc(cells, func(cell cell) bool { return p.holds(cell) && cell.at[d] != v }) {
			continue
		}
		g := c.singles(cells, d)[v]
		score := s.score(g, all.minus(g))
		const nearly = 0.85
		if g.rows() > best.rows() && score > nearly*p.score && !s.differ(p.move, g.minus(p.move)) {
			best = place{[]int{d}, []int{v}, g, score}
		}
	}
	return best
}
