package eval

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
)

// A Share is how many of the cases that a measure applies to met it.
type Share struct {
	Met int `json:"met"`
	Of  int `json:"of"`
}

func (s *Share) count(applies, met bool) {
	if applies {
		s.Of++
		if met {
			s.Met++
		}
	}
}

// Percent is 0 when the measure applies to no case.
func (s Share) Percent() float64 { return 100 * float64(s.Met) / float64(max(s.Of, 1)) }

// interval is Wilson's at 95%, in percent. It stays sound near 0 and 100 and for
// few cases, as the usual one does not.
func (s Share) interval() (low, high float64) {
	const z = 1.959964
	if s.Of == 0 {
		return 0, 100
	}
	n, p := float64(s.Of), s.Percent()/100
	centre, spread := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return 100 * max(0, centre-spread) / (1 + z*z/n), min(100, 100*(centre+spread)/(1+z*z/n))
}

func (s Share) String() string {
	if s.Of == 0 {
		return "-"
	}
	low, high := s.interval()
	return fmt.Sprintf("%.1f%% (%.1f-%.1f), %d of %d", s.Percent(), low, high, s.Met, s.Of)
}

// MarshalJSON adds the percentage, and the ends of its 95% interval.
func (s Share) MarshalJSON() ([]byte, error) {
	type counts Share
	low, high := s.interval()
	tenths := func(x float64) float64 { return math.Round(10*x) / 10 }
	return json.Marshal(struct {
		counts
		Percent float64 `json:"percent"`
		Low     float64 `json:"low"`
		High    float64 `json:"high"`
	}{counts(s), tenths(s.Percent()), tenths(low), tenths(high)})
}

// A Latency is in milliseconds.
type Latency struct {
	P50 float64 `json:"p50_ms"`
	P95 float64 `json:"p95_ms"`
}

func latencyOf(times []float64) Latency {
	if len(times) == 0 {
		return Latency{}
	}
	slices.Sort(times)
	rank := func(percent int) float64 { return times[(len(times)*percent+99)/100-1] }
	return Latency{rank(50), rank(95)}
}

func (l Latency) String() string {
	if l.P95 >= 1000 {
		return fmt.Sprintf("p50 %.2f s, p95 %.2f s", l.P50/1000, l.P95/1000)
	}
	return fmt.Sprintf("p50 %.1f ms, p95 %.1f ms", l.P50, l.P95)
}

// signTest is the chance of a split at least as uneven as a to b between equals:
// McNemar's exact test, two-sided.
func signTest(a, b int) (p float64) {
	logFactorial := func(n int) float64 {
		x, _ := math.Lgamma(float64(n + 1))
		return x
	}
	n := a + b
	for k := range min(a, b) + 1 {
		p += math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) - float64(n)*math.Ln2)
	}
	return min(1, 2*p)
}
