package series

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"footnote/internal/testkit/testsales"
	"footnote/sql"
)

// rates judges each day after the first 90 as it is, and with a drop of 30%.
func rates(perDay float64, firstSeed, seeds uint64) (fired, caught float64) {
	const days, warmUp = 540, 90
	from := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	for seed := range seeds {
		values := make([]float64, days)
		for _, s := range (testsales.Business{Seed: firstSeed + seed, From: from, To: from.AddDate(0, 0, days), PerDay: perDay}).Shipments() {
			values[s.At.Sub(from)/(24*time.Hour)] += s.Value
		}
		for i := warmUp; i < days; i++ {
			v := Judge(values[:i+1], sql.Day)
			if v.Unusual {
				fired++
			}
			if 0.7*values[i] < v.Low { // the bounds do not depend on the value that is judged
				caught++
			}
		}
	}
	judged := float64(seeds * (days - warmUp))
	return fired / judged, caught / judged
}

func TestOrdinaryDaysPassAndDropsAreCaught(t *testing.T) {
	fired, caught := rates(600, 1, 3)
	if fired >= 0.02 || caught < 0.9 {
		t.Errorf("it fires on %.1f%% of ordinary days, and catches %.1f%% of drops", 100*fired, 100*caught)
	}
}

// BenchmarkDailyAlerts measures how often Judge is right, for businesses of several sizes.
func BenchmarkDailyAlerts(b *testing.B) {
	for name, perDay := range map[string]float64{"150 a day": 150, "600 a day": 600, "2000 a day": 2000} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				fired, caught := rates(perDay, 101, 10)
				b.ReportMetric(100*fired, "%fired")
				b.ReportMetric(100*caught, "%caught")
			}
		})
	}
}

func TestKindsOfSeries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	wobble := func() float64 { return 1 + 0.04*random.NormFloat64() }
	pick := func(holds bool, a, b float64) float64 {
		if holds {
			return a
		}
		return b
	}
	for _, c := range []struct {
		name              string
		unit              sql.Unit
		length            int
		value             func(i int) float64
		ordinary, unusual float64
	}{
		{"closed at weekends, on one", sql.Day, 139, func(i int) float64 { return pick(i%7 >= 5, 0, 100*wobble()) }, 0, 90},
		{"closed at weekends, on a Monday", sql.Day, 140, func(i int) float64 { return pick(i%7 >= 5, 0, 100*wobble()) }, 95, 70},
		{"losses", sql.Day, 100, func(int) float64 { return -100 * wobble() }, -104, -150},
		{"constant", sql.Day, 60, func(int) float64 { return 50 }, 50.1, 60},
		{"always zero", sql.Day, 60, func(int) float64 { return 0 }, 0, 5},
		{"rare events", sql.Day, 200, func(int) float64 { return pick(random.IntN(25) == 0, 1, 0) }, 1, 12},
		{"after an outage", sql.Day, 120, func(i int) float64 { return pick(i > 80 && i < 87, 0, 100*wobble()) }, 97, 70},
		{"a yearly holiday", sql.Day, 400, func(i int) float64 { return pick(i == 35, 20, 100*wobble()) }, 20, 150},
		{"billing once a month", sql.Day, 122, func(i int) float64 { return pick(i == 61 || i == 92, 900, 100*wobble()) }, 900, 50},
		{"with holes", sql.Week, 40, func(i int) float64 { return pick(i%9 == 4, math.NaN(), 100*wobble()) }, 103, 65},
		{"fast growth", sql.Month, 20, func(i int) float64 { return 100 * math.Pow(1.08, float64(i)) }, 466, 350},
		{"a yearly peak", sql.Month, 35, func(i int) float64 { return pick(i%12 == 11, 160, 100) * wobble() }, 160, 50},
	} {
		var history []float64
		for i := range c.length {
			history = append(history, c.value(i))
		}
		if v := Judge(append(history, c.ordinary), c.unit); !v.Known || v.Unusual {
			t.Errorf("%s: %v is ordinary, got %+v", c.name, c.ordinary, v)
		}
		if v := Judge(append(history, c.unusual), c.unit); !v.Unusual {
			t.Errorf("%s: %v is unusual, got %+v", c.name, c.unusual, v)
		}
	}
}

func TestTooLittleIsUnknown(t *testing.T) {
	for _, values := range [][]float64{nil, {1}, {5, 5, 5, 500}, append(slices.Repeat([]float64{math.NaN()}, 50), 1), append(slices.Repeat([]float64{1}, 50), math.NaN())} {
		for unit := range rhythms {
			if v := Judge(values, unit); v != (Verdict{}) {
				t.Errorf("%v by %s: got %+v", values, unit, v)
			}
		}
	}
}
