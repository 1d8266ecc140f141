package answer

// A Change says how a figure differs between two periods, and where.
type Change struct {
	Metric  string  `json:"metric"`
	Before  float64 `json:"before"`
	After   float64 `json:"after"`
	Finding Finding `json:"finding"`
	// Drivers is empty unless Finding is Segments or Mix.
	Drivers []Driver `json:"drivers"`
	// BeforeDays and AfterDays are the periods that were compared.
	BeforeDays Days `json:"before_days"`
	AfterDays  Days `json:"after_days"`
}

// Days run from the first to the last, both included and written as YYYY-MM-DD.
type Days struct {
	First string `json:"first"`
	Last  string `json:"last"`
}

// FigureQuery returns the query that holds a's figure as a whole: of an explanation
// the one with both totals, and otherwise the first.
func FigureQuery(a Answer) (Query, bool) {
	i := 0
	if a.Change != nil && len(a.Change.Drivers) > 0 {
		i = 1
	}
	if i >= len(a.Queries) {
		return Query{}, false
	}
	return a.Queries[i], true
}

// A Finding is the kind of a Change.
type Finding string

// The findings.
const (
	Segments    Finding = "segments"     // a few segments moved unlike the rest
	Mix         Finding = "mix"          // an average moved because the shares of its segments did
	Broad       Finding = "broad"        // an unusual move, alike in all segments
	Noise       Finding = "noise"        // ordinary variation
	MissingData Finding = "missing_data" // days lack their rows
	Outlier     Finding = "outlier"      // one huge row
)

// A Driver is a segment that moved unlike the rest, with its figure in both periods.
type Driver struct {
	// Segment maps columns, as table.column, to values.
	Segment map[string]string `json:"segment"`
	Before  float64           `json:"before"`
	After   float64           `json:"after"`
}

// A Waterfall leads from one figure to another. Its first and last bars are those
// figures, and the others are the steps between them.
type Waterfall struct {
	Title  string `json:"title"`
	Format string `json:"format"`
	Bars   []Bar  `json:"bars"`
}

// A Bar is one of a Waterfall's.
type Bar struct {
	Label string  `json:"label"`
	Value float64 `json:"value"`
}
