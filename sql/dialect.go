package sql

// A Dialect writes the parts of a query that differ between engines. The rest
// of what Footnote writes is SQL that every engine accepts.
type Dialect interface {
	// Name is how a prompt refers to the dialect, such as "PostgreSQL".
	Name() string
	// Advice is what a model must know to write this dialect for the guard,
	// in a few short sentences.
	Advice() string
	// Ident writes a name, quoted only where it has to be.
	Ident(name string) string
	// String writes a text literal.
	String(text string) string
	// Day writes the start of a day, given as YYYY-MM-DD, so that a column
	// of the given kind can be compared with it. zone is an IANA name and
	// matters for an Instant only.
	Day(day string, kind Kind, zone string) string
	// Period writes an expression that labels the period in which expr, a
	// value of the given kind, falls. Labels are text and sort by time: 2025,
	// 2025-Q1, 2025-01, and 2025-01-27 for a day or a week's first day. A
	// fiscal year is FY2025, after the year in which it ends.
	Period(expr string, unit Unit, kind Kind, calendar Calendar) string
	// DropsFractions reports whether one integer divided by another is an integer.
	DropsFractions() bool
}

// A Calendar says where days, weeks and years begin.
type Calendar struct {
	// Zone is an IANA name, and matters for an Instant only.
	Zone string
	// WeekLead is how many days before Monday a week starts, from 0 to 6, and
	// YearLead how many months before January a year does, from 0 to 11.
	WeekLead, YearLead int
}

// IsFiscal reports whether c's periods of the given unit are not the usual ones.
func (c Calendar) IsFiscal(unit Unit) bool {
	return c.YearLead > 0 && (unit == Year || unit == Quarter)
}

// A Unit is a length of calendar time.
type Unit string

// The units that dates are grouped by.
const (
	Year    Unit = "year"
	Quarter Unit = "quarter"
	Month   Unit = "month"
	Week    Unit = "week"
	Day     Unit = "day"
)
