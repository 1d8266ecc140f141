package values

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/xslices"
	"footnote/internal/display"
)

// A Profile says how a column's values are written, for a model that would otherwise guess.
type Profile struct {
	// Rows counts the rows that were read, NULLs included.
	Rows int
	// Min and Max bound the numbers, those kept as text too.
	Min, Max float64
	// DateFormats holds each format that fits all the texts. There are two when
	// day and month cannot be told apart. First and Last bound them in the first format.
	DateFormats []string
	First, Last time.Time
	// IsJSON is set when the values are JSON objects or arrays.
	IsJSON bool
	// JSONKeys come commonest first.
	JSONKeys []JSONKey
}

// A JSONKey is a path that many of a column's documents have, such as $.plan.tier.
type JSONKey struct {
	Path, Type string
	// Values holds the texts at the path, commonest first, if they are few and repeat.
	Values []string
}

// The bounds of what is read of JSON.
const (
	jsonRows, jsonDepth  = 500, 3
	jsonKeys, jsonValues = 40, 8
)

func newProfile(rows [][]any, i int) Profile {
	p := Profile{Rows: len(rows)}
	var numbers []float64
	var texts []string
	for _, row := range rows {
		switch value := row[i].(type) {
		case string:
			if value != "" {
				texts = append(texts, value)
			}
		case json.RawMessage:
			texts = append(texts, string(value))
		default:
			if number, ok := display.Float(value); ok {
				numbers = append(numbers, number)
			}
		}
	}
	for _, text := range texts {
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			break
		}
		numbers = append(numbers, number)
	}
	if len(numbers) > 0 {
		p.Min, p.Max = slices.Min(numbers), slices.Max(numbers)
	}
	if len(texts) > 0 {
		p.findDates(texts)
		p.findJSON(texts[:min(len(texts), jsonRows)])
	}
	return p
}

// dateLayouts holds Go's layouts, with padded ones before those that also fit them.
var dateLayouts = func() (layouts []string) {
	for _, day := range []string{
		"2006-01-02", "2006/01/02", "20060102", "02/01/2006", "01/02/2006", "02-01-2006", "01-02-2006", "02.01.2006", "02/01/06", "01/02/06",
		"2/1/2006", "1/2/2006", "2.1.2006", "2/1/06", "1/2/06", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "2 January 2006", "January 2, 2006",
	} {
		for _, clock := range []string{"", " 15:04", " 15:04:05", " 3:04 PM", " 3:04:05 PM", "T15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00"} {
			layouts = append(layouts, day+clock)
		}
	}
	return append(layouts, "2006-01", "01/2006", "Jan 2006", "January 2006")
}()

var formatNames = strings.NewReplacer("2006", "YYYY", "January", "Month", "Jan", "Mon", "Z07:00", "+zone", "15", "HH", "01", "MM", "02", "DD",
	"04", "MI", "05", "SS", "06", "YY", "1", "M", "2", "D", "3", "H", "PM", "AM/PM")

func (p *Profile) findDates(texts []string) {
	const shortest, longest = len("1/2/06"), 40
	if len(texts[0]) < shortest || len(texts[0]) > longest || !strings.ContainsAny(texts[0], "0123456789") {
		return
	}
	var fitting []string
	for _, layout := range dateLayouts {
		isUnpaddedTwin := slices.ContainsFunc(fitting, func(padded string) bool { return withoutZeros(padded) == withoutZeros(layout) })
		if isUnpaddedTwin {
			continue
		}
		dates := parseAll(layout, texts)
		if dates == nil {
			continue
		}
		if len(fitting) == 0 {
			p.First, p.Last = slices.MinFunc(dates, time.Time.Compare), slices.MaxFunc(dates, time.Time.Compare)
		}
		fitting = append(fitting, layout)
	}
	p.DateFormats = xslices.Map(fitting, formatNames.Replace)
}

func withoutZeros(layout string) string { return strings.ReplaceAll(layout, "0", "") }

// parseAll returns nil unless every text is a plausible date in the layout.
func parseAll(layout string, texts []string) (dates []time.Time) {
	for _, text := range texts {
		date, err := time.Parse(layout, text)
		if err != nil || layout == "20060102" && (date.Year() < 1900 || date.Year() > 2100) {
			return nil
		}
		dates = append(dates, date)
	}
	return dates
}

// A jsonPath is what was seen at one path.
type jsonPath struct {
	count int
	types []string
	texts map[string]int
}

type jsonPaths map[string]*jsonPath

func (p *Profile) findJSON(texts []string) {
	paths, documents := jsonPaths{}, 0
	for _, text := range texts {
		var document any
		if (text[0] == '{' || text[0] == '[') && json.Unmarshal([]byte(text), &document) == nil {
			documents++
			paths.add("$", document, 0)
		}
	}
	p.IsJSON = 2*documents > len(texts)
	if !p.IsJSON {
		return
	}
	// A key in fewer than one document in fifty is more likely data than structure.
	const rarest = 50
	counts := map[string]int{}
	for path, seen := range paths {
		if rarest*seen.count >= documents {
			counts[path] = seen.count
		}
	}
	for _, path := range commonestFirst(counts)[:min(len(counts), jsonKeys)] {
		seen := paths[path]
		key := JSONKey{Path: path, Type: strings.Join(slices.Sorted(slices.Values(seen.types)), " or ")}
		if len(seen.texts) <= jsonValues && len(seen.texts) < seen.count {
			key.Values = commonestFirst(seen.texts)
		}
		p.JSONKeys = append(p.JSONKeys, key)
	}
}

var plainKey = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

func (paths jsonPaths) add(path string, value any, depth int) {
	switch value := value.(type) {
	case map[string]any:
		if depth == jsonDepth {
			paths.note(path, "object")
			return
		}
		for key, inner := range value {
			if !plainKey.MatchString(key) {
				key = strconv.Quote(key)
			}
			if len(key) <= maxValueLength {
				paths.add(path+"."+key, inner, depth+1)
			}
		}
	case []any:
		if depth == jsonDepth {
			paths.note(path, "array")
			return
		}
		for _, element := range value {
			paths.add(path+"[*]", element, depth+1)
		}
	case string:
		seen := paths.note(path, "text")
		if len(seen.texts) <= jsonValues && len(value) <= maxValueLength {
			seen.texts[value]++
		}
	case float64:
		paths.note(path, "number")
	case bool:
		paths.note(path, "boolean")
	}
}

func (paths jsonPaths) note(path, kind string) *jsonPath {
	if paths[path] == nil {
		paths[path] = &jsonPath{texts: map[string]int{}}
	}
	seen := paths[path]
	seen.count++
	seen.types = xslices.AppendMissing(seen.types, kind)
	return seen
}

func commonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
}
