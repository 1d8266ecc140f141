package values

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
)

// A Hit is a value in its column.
type Hit struct {
	Column *Column
	Value  string
}

// An Index finds the values of a Sample. It knows no rights: its user must
// drop the hits in columns that the asker may not read.
type Index struct {
	*Sample
	columns map[[2]string]*Column
	// Each is built on first use: most questions touch few databases' words.
	byKey, byWord func() map[string][]place
}

// A place is smaller than a Hit and holds no pointer for the collector to trace.
type place struct{ column, value int32 }

// leadingCode matches up to the first letter of "1 - Critical" and "P2: High", which go by their words alone.
var leadingCode = regexp.MustCompile(`^[A-Z]?\d{1,2}(?: - | – |[:.)] |[-_])[A-Za-z]`)

// NewIndex indexes sample.
func NewIndex(sample *Sample) *Index {
	x := &Index{Sample: sample, columns: make(map[[2]string]*Column, len(sample.Columns))}
	for _, column := range sample.Columns {
		x.columns[[2]string{column.Table, column.Name}] = column
	}
	x.byKey = x.lazily(func(value string) []string {
		if code := leadingCode.FindStringIndex(value); code != nil {
			return []string{english.Key(value), english.Key(value[code[1]-1:])}
		}
		return []string{english.Key(value)}
	})
	x.byWord = x.lazily(func(value string) []string {
		if fields := english.Fields(value); len(fields) > 1 {
			return xslices.SortedSet(fields)
		}
		return nil
	})
	return x
}

func (x *Index) lazily(keys func(value string) []string) func() map[string][]place {
	return sync.OnceValue(func() map[string][]place {
		places := map[string][]place{}
		for c, column := range x.Columns {
			for v, value := range column.Values {
				for _, key := range keys(value) {
					places[key] = append(places[key], place{int32(c), int32(v)})
				}
			}
		}
		return places
	})
}

// Column returns what was seen of a column, or nil.
func (x *Index) Column(table, name string) *Column { return x.columns[[2]string{table, name}] }

// Exact returns the values whose english.Key is key.
func (x *Index) Exact(key string) []Hit { return x.hits(x.byKey()[key]) }

// Containing returns the longer values that hold the given folded words in a row.
func (x *Index) Containing(phrase []string) []Hit {
	places := x.byWord()[phrase[0]]
	for _, word := range phrase[1:] {
		if rarer := x.byWord()[word]; len(rarer) < len(places) {
			places = rarer
		}
	}
	if len(phrase) == 1 {
		return x.hits(places)
	}
	part := " " + strings.Join(phrase, " ") + " "
	return slices.DeleteFunc(x.hits(places), func(hit Hit) bool {
		whole := " " + strings.Join(english.Fields(hit.Value), " ") + " "
		return whole == part || !strings.Contains(whole, part)
	})
}

func (x *Index) hits(places []place) []Hit {
	return xslices.Map(places, func(p place) Hit { return Hit{x.Columns[p.column], x.Columns[p.column].Values[p.value]} })
}
