package chart

import (
	"bytes"
	"flag"
	"fmt"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"footnote/internal/answer"
	"footnote/internal/shape"
)

var gallery = flag.String("gallery", "", "write the charts to this `folder`, to be looked at")

// result takes its columns as "name" or "name=format".
func result(columns string, rows ...[]any) answer.Query {
	q := answer.Query{Rows: rows}
	for column := range strings.FieldsSeq(columns) {
		name, format, _ := strings.Cut(column, "=")
		q.Columns, q.Formats = append(q.Columns, name), append(q.Formats, format)
	}
	return q
}

func row(values ...any) []any { return values }

func rows(n int, each func(int) []any) (all [][]any) {
	for i := range n {
		all = append(all, each(i))
	}
	return all
}

func month(i int) string { return fmt.Sprintf("%d-%02d", 2018+i/12, i%12+1) }

func shownAs(chart string, q answer.Query) answer.Query {
	q.View.Chart = chart
	return q
}

func kindOf(q answer.Query) string {
	if figure := Describe(q); figure != nil {
		return figure.Kind
	}
	return "none"
}

func TestShapes(t *testing.T) {
	long := "The Royal Philharmonic Orchestra and Chorus of the Western Provinces, "
	for name, c := range map[string]struct {
		want string
		q    answer.Query
	}{
		"long labels": {"bars", result("artist total_revenue=money:USD", row(long+"first season", 1234567.5), row(long+"second season", 800000), row("U2", 12.5))},
		"negative":    {"bars", result("region margin=percent", row("North", 12.5), row("East", 0), row("West", nil), row("South", -7.25))},
		"accents":     {"bars", result("id=plain city orders", row(1, "São Paulo", 41), row(2, "Łódź", 30), row(3, "Київ", 22), row(4, "Hà Nội", 9))},
		"100 rows":    {"bars", result("supplier spend=money:EUR", rows(100, func(i int) []any { return row(fmt.Sprint("Supplier ", i), 9000-70*i) })...)},
		"best months": {"bars", result("month sales", row("2024-03", 9), row("2024-01", 8), row("2024-02", 7))},
		"two years":   {"bars", result("year=plain sales", row(2023, 9), row(2024, 8))},
		"years":       {"lines", result("year=plain profit=money:USD", row(2021, 420000), row(2022, -150000), row(2023, 310000), row(2024, 905000))},
		"quarters":    {"lines", result("quarter churn=ratio", row("2024-Q3", 0.031), row("2024-Q4", 0.028), row("2025-Q1", 0.041), row("2025-Q3", 0.02))},
		"100 months":  {"lines", result("month orders", rows(100, func(i int) []any { return row(month(i), 300+3*i+int(60*math.Sin(float64(i)/2))) })...)},
		"series": {"lines", result("country month revenue=money:EUR", rows(36, func(i int) []any {
			return row([]string{"España", "France", "Österreich"}[i/12], month(i%12), 100*(i/12+1)+i%12*i)
		})...)},
		"two months and their change": {"bars", result("region october november change", row("North", 4600, 9000, 4400), row("South", 3100, 2800, -300))},
		"one row of two months":       {"bars", result("october november change", row(4600, 9000, 4400))},
		"a trend with notes":          {"lines", result("month n note", row("2024-01", 9, "a"), row("2024-02", 4, "b"), row("2024-03", 7, "c"))},
		"asked for a line":            {"lines", shownAs(answer.LineChart, result("weekday orders", row("Monday", 9), row("Tuesday", 4), row("Wednesday", 7)))},
		"asked for bars":              {"bars", shownAs(answer.BarChart, result("month orders", rows(40, func(i int) []any { return row(month(i), 300+i) })...))},
		"asked for a table":           {"none", shownAs(answer.NoChart, result("name n", row("a", 1), row("b", 2)))},
		"one row":                     {"none", result("genre tracks", row("Rock", 1297))},
		"no measure":                  {"none", result("name id=plain", row("a", 1), row("b", 2))},
		"all zero":                    {"none", result("name n", row("a", 0), row("b", 0))},
		"repeated labels":             {"none", result("name n", row("a", 1), row("a", 2))},
	} {
		t.Run(name, func(t *testing.T) {
			if got := kindOf(c.q); got != c.want {
				t.Fatalf("got %s, want %s", got, c.want)
			}
			chart, err := Draw(c.q)
			if err != nil || (chart == nil) != (c.want == "none") {
				t.Fatalf("got %v, %v", chart, err)
			}
			if chart == nil {
				return
			}
			if _, err := png.Decode(bytes.NewReader(chart.PNG)); err != nil {
				t.Fatal(err)
			}
			if *gallery != "" {
				if err := os.WriteFile(filepath.Join(*gallery, name+".png"), chart.PNG, 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestMissingGlyphsAreLeftToABrowser(t *testing.T) {
	q := result("city n", row("東京", 1), row("大阪", 2))
	if chart, err := Draw(q); chart != nil || err != nil || kindOf(q) != "bars" {
		t.Errorf("got %v, %v and %s", chart, err, kindOf(q))
	}
}

func TestAMissingMonthLeavesAGap(t *testing.T) {
	d, _ := read(shape.Of(result("month n", row("2024-04-01", 4), row("2024-02-01", 2), row("2024-01-01", 1))))
	l, _ := d.overTime()
	if fmt.Sprint(l.series) != "[[1 2 NaN 4]]" || l.periods[2] != "2024-03" {
		t.Errorf("got %v at %v", l.series, l.periods)
	}
}

func TestACutResultSaysSo(t *testing.T) {
	q := result("name n", rows(100, func(i int) []any { return row(fmt.Sprint("n", i), i) })...)
	q.Truncated = true
	d, _ := read(shape.Of(q))
	if b, _ := d.byCategory(); b.subtitle != "First 25 of more than 100 rows" {
		t.Errorf("got %q", b.subtitle)
	}
}
