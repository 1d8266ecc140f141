// Package series judges the latest value of a series against its own history.
//
// Each value is forecast from those before it, by weekday for a daily series. The
// errors of the past forecasts then say how far off the latest may ordinarily be.
package series

import (
	"math"
	"slices"

	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// A Verdict says whether a series' latest value is unusual.
type Verdict struct {
	// Known is false when there is too little history to tell.
	Known, Unusual bool
	// Expected is the forecast, and Low and High bound the ordinary values.
	Expected, Low, High float64
}

// A rhythm says, in periods, how a series of some unit is forecast.
type rhythm struct {
	// week is the length of the short cycle, and recent how many values set the level.
	week, recent int
	// errors is how many past forecasts count, and fewest how many must be there.
	errors, fewest int
	// years holds the distances to the same time a year earlier.
	years []int
}

var rhythms = map[sql.Unit]rhythm{
	sql.Day:     {week: 7, recent: 12, errors: 180, fewest: 14, years: []int{364, 365, 366}},
	sql.Week:    {week: 1, recent: 3, errors: 52, fewest: 5, years: []int{52, 53}},
	sql.Month:   {week: 1, recent: 3, errors: 24, fewest: 4, years: []int{12}},
	sql.Quarter: {week: 1, recent: 1, errors: 12, fewest: 4, years: []int{4}},
	sql.Year:    {week: 1, recent: 1, errors: 8, fewest: 4},
}

// Length returns how many values of a unit Judge can use.
func Length(unit sql.Unit) int {
	r := rhythms[unit]
	return slices.Max(append([]int{r.errors}, r.years...)) + r.recent + r.week + 1
}

// Judge judges the last of values, which are whole periods that follow each other,
// oldest first. NaN stands for a value that is not known.
func Judge(values []float64, unit sql.Unit) Verdict {
	r, ok := rhythms[unit]
	last := len(values) - 1
	if !ok || last < 0 || math.IsNaN(values[last]) {
		return Verdict{}
	}
	f := newForecaster(r, values)
	var errors []float64
	for i := max(0, last-r.errors); i < last; i++ {
		if e := f.errorAt(i); !math.IsNaN(e) {
			errors = append(errors, e)
		}
	}
	expected := f.forecast(last)
	if len(errors) < r.fewest || math.IsNaN(expected) {
		return Verdict{}
	}
	low, middle, high := ordinaryErrors(errors)
	// An error recurs only if it was itself beyond the ordinary.
	down, up := f.recurring(last)
	const leeway = 1.25
	if down < low {
		low += leeway * down
	}
	if up > high {
		high += leeway * up
	}
	const leastShare = 0.02 // a series that never varied is not alarming for a trifle
	scale, trifle := f.scale(expected), leastShare*math.Abs(expected-f.shift)
	v := Verdict{Known: true, Expected: expected + middle*scale - f.shift}
	v.Low = min(v.Expected-trifle, expected+low*scale-f.shift)
	v.High = max(v.Expected+trifle, expected+high*scale-f.shift)
	if largest, ok := f.intermittent(last); ok {
		v.Low, v.High = 0, max(v.High, 2*largest)
	}
	v.Unusual = values[last] < v.Low || values[last] > v.High
	return v
}

// ordinaryErrors gives each side its own bound, since large orders make the upper
// one wider. Quantiles keep a few past incidents from hiding the next.
func ordinaryErrors(errors []float64) (low, middle, high float64) {
	const fewErrors, enoughForTails = 6, 30
	middle = quantile(errors, 0.5)
	// Both estimate the standard deviation of normal errors.
	down, up := (middle-quantile(errors, 0.1))/1.28, (quantile(errors, 0.95)-middle)/1.64
	if len(errors) < enoughForTails {
		down = quantile(xslices.Map(errors, func(e float64) float64 { return math.Abs(e - middle) }), 0.5) / 0.6
		up = down
	}
	const below, above = 2.55, 3.3
	caution := 1 + fewErrors/float64(len(errors))
	return middle - below*caution*down, middle, middle + above*caution*max(up, down)
}

type forecaster struct {
	rhythm
	// values have shift added, so that none of the history is negative.
	values []float64
	shift  float64
	// factors holds the weight of each place in the week, and typical the mean value.
	factors []float64
	typical float64
}

func newForecaster(r rhythm, values []float64) *forecaster {
	f := &forecaster{rhythm: r, values: slices.Clone(values), factors: []float64{1}}
	last := len(values) - 1
	for _, v := range known(values[:last]) {
		f.shift = max(f.shift, -4*v)
	}
	for i := range f.values {
		f.values[i] += f.shift
	}
	f.typical = mean(known(f.values[:last]))
	if r.week == 1 {
		return f
	}
	shares := make([][]float64, r.week)
	for end := last; end >= max(r.week, last-r.errors); end -= r.week {
		level := mean(known(f.values[end-r.week : end]))
		for i := end - r.week; i < end && level > 0; i++ {
			shares[i%r.week] = append(shares[i%r.week], f.values[i]/level)
		}
	}
	f.factors = make([]float64, r.week)
	for i := range shares {
		f.factors[i] = middleMean(known(shares[i]))
	}
	// The factors average 1, unless rows are too rare to show any rhythm.
	if average := mean(f.factors); math.IsNaN(average) || average < 0.5 {
		f.factors = slices.Repeat([]float64{1}, r.week)
	}
	return f
}

// isClosed holds for a weekday that has next to nothing.
func (f *forecaster) isClosed(i int) bool { return f.factors[i%f.week] < 0.05 }

// intermittent reports whether zeros are common before last, and gives the largest value.
func (f *forecaster) intermittent(last int) (largest float64, ok bool) {
	var open, zeros int
	for i := max(0, last-f.errors); i < last; i++ {
		if f.isClosed(i) || math.IsNaN(f.values[i]) {
			continue
		}
		open, largest = open+1, max(largest, f.values[i])
		if f.values[i] == 0 {
			zeros++
		}
	}
	return largest, 8*zeros > open
}

// forecast returns NaN if too few of the values before i are known.
func (f *forecaster) forecast(i int) float64 {
	var levels []float64
	drift := f.drift(i)
	for j := max(0, i-f.recent); j < i; j++ {
		if !f.isClosed(j) && !math.IsNaN(f.values[j]) {
			levels = append(levels, f.values[j]/f.factors[j%f.week]+float64(i-j)*drift)
		}
	}
	if i < min(f.recent, f.week) {
		return math.NaN()
	}
	return middleMean(levels) * f.factors[i%f.week]
}

// drift is the usual step before i. Days lie too close together for it to matter.
func (f *forecaster) drift(i int) float64 {
	const most, fewest = 8, 3
	var steps []float64
	for j := max(1, i-most); j < i && f.week == 1; j++ {
		steps = append(steps, f.values[j]-f.values[j-1])
	}
	steps = known(steps)
	if len(steps) < fewest {
		return 0
	}
	return middleMean(steps)
}

// scale is how errors grow with the forecast: faster than those of a count, and
// slower than in proportion.
func (f *forecaster) scale(expected float64) float64 {
	return math.Pow(max(expected, f.typical/4, math.SmallestNonzeroFloat64), 0.75)
}

func (f *forecaster) errorAt(i int) float64 {
	if i < 0 {
		return math.NaN()
	}
	expected := f.forecast(i)
	if f.isClosed(i) && f.values[i] == 0 { // its errors of zero would make other days look wild
		return math.NaN()
	}
	return (f.values[i] - expected) / f.scale(expected)
}

// recurring returns the errors to allow for because they came at the same time a
// year earlier, as a holiday's do, or in both of the last two months.
func (f *forecaster) recurring(i int) (down, up float64) {
	extremes := func(distances ...int) (least, most float64) {
		for _, distance := range distances {
			if e := f.errorAt(i - distance); !math.IsNaN(e) {
				least, most = min(least, e), max(most, e)
			}
		}
		return least, most
	}
	down, up = extremes(f.years...)
	if f.week > 1 {
		downOne, upOne := extremes(28, 29, 30, 31)
		downTwo, upTwo := extremes(59, 60, 61, 62)
		down, up = min(down, max(downOne, downTwo)), max(up, min(upOne, upTwo))
	}
	return down, up
}

func known(values []float64) []float64 { return slices.DeleteFunc(slices.Clone(values), math.IsNaN) }

// mean is NaN for no values.
func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// middleMean leaves out the lowest and the highest quarter.
func middleMean(values []float64) float64 {
	cut := (len(values) + 1) / 4
	return mean(slices.Sorted(slices.Values(values))[cut : len(values)-cut])
}

func quantile(values []float64, share float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	whole, part := math.Modf(share * float64(len(sorted)-1))
	i := int(whole)
	return sorted[i] + part*(sorted[min(i+1, len(sorted)-1)]-sorted[i])
}
