package dateshift

import (
	"testing"
	"time"

	"footnote/agent/internal/calendar"
)

func TestMove(t *testing.T) {
	const refused, kept = "refused", "kept"
	written, now := time.Date(2025, 5, 1, 9, 0, 0, 0, time.UTC), time.Date(2026, 3, 17, 9, 0, 0, 0, time.UTC)
	for _, c := range [][3]string{
		{"sales last month", "d >= '2025-04-01' AND d < '2025-05-01'", "d >= '2026-02-01' AND d < '2026-03-01'"},
		{"sales last month", "d BETWEEN DATE '2025-04-01' AND '2025-04-30 23:59:59'", "d BETWEEN DATE '2026-02-01' AND '2026-02-28 23:59:59'"},
		{"sales last month", "d LIKE '2025-04%' AND total > 2000", "d LIKE '2026-02%' AND total > 2000"},
		{"sales last\u00a0 year", "y = 2024", "y = 2025"},
		{"sales yesterday", "day_key = 20250430", "day_key = 20260316"},
		{"this year against last year", "y IN (2025, '2024')", "y IN (2026, '2025')"},
		{"sales this year", "d >= '2025-01-01' AND d <= '2025-05-01'", "d >= '2026-01-01' AND d <= '2026-03-17'"},
		{"sales month to date", "d BETWEEN '2025-05-01' AND '2025-05-01'", "d BETWEEN '2026-03-01' AND '2026-03-17'"},
		{"sales in the last 7 days", "d >= '2025-04-25'", "d >= '2026-03-11'"},
		{"sales in February", "d >= '2025-02-01' AND d < '2025-03-01'", "d >= '2026-02-01' AND d < '2026-03-01'"},
		{"last month against March 2024", "m IN ('2025-04', '2024-03')", "m IN ('2026-02', '2024-03')"},

		{"sales last month", "d >= date('now', 'start of month', '-1 month')", kept},
		{"sales in 2024", "d >= '2024-01-01' AND d < '2025-01-01'", kept},
		{"sales in FY25", "d >= '2024-07-01' AND d < '2025-07-01'", kept},
		{"sales in the last quarter of 2024", "d >= '2024-10-01' AND d < '2025-01-01'", kept},
		{"2025 against the previous year", "d >= '2024-01-01' AND d < '2025-01-01' OR y = 2025", kept},
		{"sales in March", "strftime('%m', d) = '03'", kept},
		{"current prices", "valid_to = '9999-12-31' AND valid_from > '1970-01-01'", kept},
		{"orders by last name", "code = 'A2025' AND total > 1999.5", kept},

		{"sales last month", "year = 2025 AND month = 4", refused},
		{"sales last month", "max(total) FROM t WHERE month = 4", refused},
		{"sales last month", "ts >= 1743465600", refused},
		{"sales last month", "d >= '2025-04-01' AND d < '2025-04-15'", refused},
		{"sales three months ago", "d LIKE '2025-02%'", refused},
		{"sales last year", "d >= '2024-01-01' AND d < '2025-01-01' OR d = '2023-01-01'", refused},
		{"ventas del mes pasado", "d >= '2025-04-01'", refused},
		{"overdue invoices", "due < '2025-05-01'", refused},
		{"customers over 30", "born < '1995-05-01'", refused},
		{"sales in 2025 so far", "d >= '2025-01-01' AND d <= '2025-05-01'", refused},
	} {
		got, err := Move(calendar.Calendar{}, c[0], c[1], written, now)
		if err != nil {
			got = refused
		} else if got == c[1] {
			got = kept
		}
		if vetted := Check(calendar.Calendar{}, c[0], c[1], written); got != c[2] || (vetted == nil) != (err == nil) {
			t.Errorf("%s, %s: got %s (%v), want %s", c[0], c[1], got, vetted, c[2])
		}
	}
}
