package sql

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"footnote/sql/internal/values"
)

// The bounds of a look at one table's values.
const (
	scanRows, scanBytes = 1000, 4 << 20
	scanTimeout         = 3 * time.Second
	// scanBudget is for all the tables of a new schema. The rest are scanned when first read.
	scanBudget = 2 * time.Second
	// A table is scanned again after rescanFactor times as long as that took, within these bounds.
	rescanFactor            = 2000
	soonestScan, latestScan = time.Minute, time.Hour
)

// A columnSet is never changed once it is shared.
type columnSet struct{ has map[Source]bool }

// A scanner finds the columns whose values look sensitive, from each table's
// first rows. It keeps no value, and a column that it has found stays found.
type scanner struct {
	engine Engine
	found  atomic.Pointer[columnSet]

	mu     sync.Mutex
	tables map[Source]*tableScan
}

// A tableScan is held while its table is scanned, so that no statement gets ahead of that.
type tableScan struct {
	sync.Mutex
	columns []string
	next    time.Time
}

func newScanner(engine Engine) *scanner {
	s := &scanner{engine: engine, tables: map[Source]*tableScan{}}
	s.found.Store(&columnSet{map[Source]bool{}})
	return s
}

// scanAll scans the tables that are due, until ctx ends.
func (s *scanner) scanAll(ctx context.Context, snap *snapshot) {
	for _, t := range snap.schema.Tables {
		if ctx.Err() != nil {
			return
		}
		s.scan(ctx, snap, t)
	}
}

// scanUsed scans those that are due among tables and all that they are made from.
func (s *scanner) scanUsed(ctx context.Context, snap *snapshot, tables []*Table) error {
	seen := map[*Table]bool{nil: true}
	for queue := slices.Clone(tables); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if seen[t] {
			continue
		}
		seen[t] = true
		s.scan(ctx, snap, t)
		for _, origin := range t.origins() {
			queue = append(queue, snap.tables[origin])
		}
	}
	return ctx.Err()
}

func (s *scanner) scan(ctx context.Context, snap *snapshot, t *Table) {
	columns := scannedColumns(snap, t)
	if len(columns) == 0 {
		return
	}
	s.mu.Lock()
	state := s.tables[t.source("")]
	if state == nil {
		state = &tableScan{}
		s.tables[t.source("")] = state
	}
	s.mu.Unlock()

	state.Lock()
	defer state.Unlock()
	started := time.Now()
	if started.Before(state.next) && slices.Equal(columns, state.columns) {
		return
	}
	tallies, rows, err := s.read(ctx, t, columns)
	for i, name := range columns {
		if tallies[i].IsSensitive() {
			s.add(t.source(name))
		}
	}
	// An empty table may be about to be loaded.
	if ctx.Err() == nil && (rows > 0 || err != nil || time.Since(started) > scanTimeout/10) {
		state.columns, state.next = columns, started.Add(min(max(rescanFactor*time.Since(started), soonestScan), latestScan))
	}
}

// scannedColumns names those of t that may be read and could hold such values.
// A view is left out if its tables are scanned, since it may be costly to run.
func scannedColumns(snap *snapshot, t *Table) (columns []string) {
	isUnread := func(t *Table) bool { return t == nil || t.Hidden || !snap.listed(t) }
	if isUnread(t) || t.View && !slices.ContainsFunc(t.origins(), func(origin Source) bool { return isUnread(snap.tables[origin]) }) {
		return nil
	}
	for _, c := range t.Columns {
		kind := strings.ToLower(c.Type)
		holdsText := c.Kind == Text || c.Kind == Other && (kind == "" || containsAny(kind, "json", "text", "char"))
		if !c.Hidden && !c.Sensitive && (holdsText || c.Kind == Integer && !slices.Contains(t.PrimaryKey, c.Name)) {
			columns = append(columns, c.Name)
		}
	}
	return columns
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// read tallies the first rows of t. After an error, it has tallied those before.
func (s *scanner) read(ctx context.Context, t *Table, columns []string) (tallies []values.Tally, rows int, err error) {
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	dialect := s.engine.Dialect()
	list := make([]string, len(columns))
	for i, name := range columns {
		list[i] = dialect.Ident(name)
	}
	from := dialect.Ident(t.Name)
	if t.Qualify {
		from = dialect.Ident(t.Schema) + "." + from
	}
	tallies, room := make([]values.Tally, len(columns)), scanBytes
	_, err = s.engine.Run(ctx, Job{
		Statement: "SELECT " + strings.Join(list, ", ") + " FROM " + from + " LIMIT " + strconv.Itoa(scanRows),
		Emit: func(row []any) bool {
			for i, value := range row {
				tallies[i].Add(value)
			}
			rows, room = rows+1, room-sizeOf(row)
			return room > 0
		},
	})
	return tallies, rows, err
}

func (s *scanner) add(column Source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.found.Load(); !old.has[column] {
		has := maps.Clone(old.has)
		has[column] = true
		s.found.Store(&columnSet{has})
	}
}

// ScanValues looks at every table for values that look sensitive, however long
// that takes, so that [DB.Schema] shows all of their columns as such.
func (db *DB) ScanValues(ctx context.Context) error {
	snap, err := db.watch.current(ctx, db.engine.Freshness().Describe)
	if err != nil {
		return db.unavailable(err)
	}
	snap.scanner.scanAll(ctx, snap)
	return ctx.Err()
}
