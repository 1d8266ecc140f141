package check

import (
	"strings"
	"testing"
)

var mixedSources = []Source{
	{N: 1, Document: "a.pdf", Text: "Acme (Dollars in millions), years ended June 30\n2022 2021 2019\nRevenue 2018 1,850 1,512\nCost of sales 1,211 1,147 990\n" +
		"Payables 302 288 240\nOther income (loss) (45) 37 8\nGross margin 40.0% 38.7% 34.5%\nWe have a $3.5 billion credit line. Yield rose 120 basis points."},
	{N: 2, Document: "a.pdf", Text: "Leases 611 587\nStock rose to $1.6\nbillion."},
	{N: 3, Document: "b.pdf", Text: "Birch, FY23 (€ million)\nSales 7,431 6,902\nThe dollar weakened."},
	{N: 4, Text: "orders", SQL: "SELECT id FROM orders WHERE day >= '2024-01-01' AND day < '2025-01-01' AND discount > 0.15 LIMIT 77", Rows: [][]any{}},
	{N: 5, Text: "team | state | paid", Formats: []string{"", "", "money:GBP"}, Rows: [][]any{
		{"Ann", "open", 110.5}, {"Bob", "open", 220.25}, {"Cy", "open", 63.0}, {"Di", "closed", 5400250.0},
	}},
	{N: 6, Text: "tickets", Cut: true, Rows: [][]any{{"late"}, {"lost"}, {"torn"}, {"wet"}, {"wrong"}, {"slow"}}},
	{N: 7, Text: "count", Rows: [][]any{{int64(6)}}},
}

func TestTrueStatementsPass(t *testing.T) {
	for text, calculations := range map[string][]string{
		"Revenue was $2,018 million, or $2.018 billion, or $2.0B [1].":     nil,
		"The other loss was $(45) million, after +$37 million [1].":        nil,
		"The 10-K shows -$45M for fiscal 2021/22 and Q4'22 [1].":           nil,
		"Leases were $611 million [2].":                                    nil,
		"Sales in 2023 were €7.43 billion, or EUR 7,431 million [3].":      nil,
		"The margin was roughly 40% in 2021 [1].":                          nil,
		"Yield rose 1.2 percentage points, or 120 bps [1].":                nil,
		"It went from 38.7% to 40.0%, up 1.3 points or 130 bps [1].":       nil,
		"Sales rose 7.7%, from €6,902 million to €7,431 million [3].":      nil,
		"No orders from January 1 to December 31, 2024 were over 15% [4].": nil,
		"It has three parts: a, b (c, d and e) and f (g) [2].":             nil,
		"Stock rose to $1.6 billion [2].":                                  nil,
		"It found 0 rows [4].":                                             nil,
		"3 of the 4 are open, and all were paid £5,400,643.75 [5].":        nil,
		"I read 6 tickets [6].":                                            nil,
		"There are 6 tickets [7].":                                         nil,
		"It has nine parts: a, b, c, d, e, f, g, h and i [2].":             nil,
		"The 3-year CAGR from 2019 to 2022 is 10.1% [1].":                  {"(2018 / 1512)^(1/3) - 1"},
		"It grew 10.1% a year [1].":                                        {"(pow(2,018/1,512, 0.3333) - 1) * 100"},
		"It grew 15.5% a year [1].":                                        {"sqrt(2018 / 1512) - 1"},
		"It grew 15.53% a year [1].":                                       {"((2018 / 1512) ** 0.5 - 1) × 100"},
		"DPO is 88.9 days: 365 × 295 / 1,211, on a 365-day year [1].":      {"365 * ((302 + 288) / 2) / 1211"},
		"DPO is 88.91, on average payables of $295 million [1].":           {"mean_ap = avg(302, 288)", "dpo = 365 * mean_ap / 1211"},
		"The ratio is 0.25x, or 0.25:1, well below 1.0 [1].":               {"302 / 1211"},
		"Gross profit was $807 million, or $0.81 billion [1].":             {"$2,018 million – $1,211 million"},
		"The line exceeds revenue by $1,482 million [1].":                  {"3500 - 2018"},
		"Gross profit was $716 million [1].":                               {"1850 * 38.7%"},
		"The margin rose 5.5 pp, or 550 basis points [1].":                 {"40.0% - 34.5%"},
		"The swing was $82 million [1].":                                   {"abs(-45 - 37)"},
	} {
		if faults := Answer(text, "How did they do?", mixedSources, calculations); faults != nil {
			t.Errorf("%q: %v", text, faults)
		}
	}
}

func TestFalseStatementsAreCaught(t *testing.T) {
	for _, c := range []struct{ text, calculation, fault string }{
		{"Revenue was €2,018 million [1].", "", "is in $ in the evidence, not in €"},
		{"Sales were $7,431 million [3].", "", "is in € in the evidence, not in $"},
		{"Sales were 7,431 million dollars [3].", "", "not in $"},
		{"Sales rose $529 million [3].", "7431 - 6902", "not in $"},
		{"Bob was paid $220.25 [5].", "", "is in £"},
		{"Revenue was $2,021 million [1].", "", "2,021 million is not"},
		{"Revenue was $30 million [1].", "", "30 million is not"},
		{"Leases were $611 thousand [2].", "", "611 thousand is not"},
		{"It grew 11.2% a year [1].", "(2018 / 1512)^(1/3) - 1", "11.2% is not"},
		{"It grew 11.3% a year [1].", "(2018 / 1512)^0.3712 - 1", "11.3% is not"},
		{"It is 26.2 [1].", "2018 / (7 * 11)", "26.2 is not"},
		{"It is 9,999 [1].", "max(2018, 9999)", "9,999 is not"},
		{"Sales rose 8.7%, from €6,902 million to €7,431 million [3].", "", "8.7% is not"},
		{"There were 77 orders [4].", "", "77 is not"},
		{"There were no orders in 2017 [4].", "", "2017 is not"},
		{"3 are closed [5].", "", "3 is"},
		{"There are 6 tickets [6].", "", "where the result was cut"},
		{"It has nine parts: a, b and c [2].", "", "nine is not"},
		{"The margin was about 50% [1].", "", "50% is not"},
		{"It took 365 days [2].", "", "365 is not"},
		{"It is 5 [2].", strings.Repeat("(", 1000) + "sum(", "5 is not"},
	} {
		if faults := strings.Join(Answer(c.text, "", mixedSources, []string{c.calculation}), " "); !strings.Contains(faults, c.fault) {
			t.Errorf("%q: got %q, want %q", c.text, faults, c.fault)
		}
	}
}
