package dbt

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Metric is a figure that the project defines.
type Metric struct {
	Name, Label, Description string
	// Model holds the rows that are aggregated, or the first of them.
	Model *Model
	// SQL is empty when no one aggregate over one model computes the metric. In
	// it and in Filters, another model's column is qualified by that model's ID.
	SQL     string
	Filters []string
	Date    string
	// Latest is set when only its model's last rows count.
	Latest bool
}

type semanticModel struct {
	Name, Description string
	DependsOn         dependencies `json:"depends_on"`
	Defaults          struct {
		Date string `json:"agg_time_dimension"`
	}
	Entities, Dimensions []element
	Measures             []measure
}

// An element is an entity or a dimension. Without Expr, its name is its column.
type element struct{ Name, Type, Expr string }

type measure struct {
	Name, Description, Agg, Expr string
	Date                         string `json:"agg_time_dimension"`
	NonAdditive                  *struct {
		Name   string
		Choice string   `json:"window_choice"`
		Per    []string `json:"window_groupings"`
	} `json:"non_additive_dimension"`
}

type metric struct {
	Name, Label, Description, Type string
	Filter                         filter
	Params                         struct {
		Measure, Numerator, Denominator input
		Expr                            string
		Metrics                         []input
		Hidden                          bool `json:"is_private"`
		// Own is set, since dbt 1.12, on a simple metric that is its own measure.
		Own *struct {
			measure
			SemanticModel string `json:"semantic_model"`
		} `json:"metric_aggregation_params"`
	} `json:"type_params"`
	DependsOn dependencies `json:"depends_on"`
}

// An input is a measure or a metric, as another metric uses it.
type input struct {
	Name, Alias string
	Filter      filter
	Offset      any `json:"offset_window"`
	OffsetGrain any `json:"offset_to_grain"`
}

type filter struct {
	Where []struct {
		Template string `json:"where_sql_template"`
	} `json:"where_filters"`
}

func (s semanticModel) column(name string) string {
	for _, e := range slices.Concat(s.Dimensions, s.Entities) {
		if e.Name == name {
			return cmp.Or(e.Expr, name)
		}
	}
	return ""
}

// A home is a semantic model with the table that it describes.
type home struct {
	semanticModel
	model *Model
}

type semantics struct {
	// byMeasure finds a measure's home, and byEntity the one whose rows are that entity.
	byMeasure, byEntity map[string]home
	metrics             map[string]metric
}

func (r *reader) addSemantics() {
	s := semantics{byMeasure: map[string]home{}, byEntity: map[string]home{}, metrics: map[string]metric{}}
	ownMeasures := map[string][]measure{}
	for _, id := range slices.Sorted(maps.Keys(r.Metrics)) {
		m := r.Metrics[id]
		if own := m.Params.Own; own != nil {
			// Under its ID it cannot be taken for a measure of the metric's name.
			own.Name, own.Expr, m.Params.Measure.Name = id, cmp.Or(m.Params.Expr, m.Name), id
			ownMeasures[own.SemanticModel] = append(ownMeasures[own.SemanticModel], own.measure)
		}
		s.metrics[m.Name] = m
	}
	var homes []home
	for _, id := range slices.Sorted(maps.Keys(r.SemanticModels)) {
		if semantic := r.SemanticModels[id]; len(semantic.DependsOn.Nodes) > 0 && r.models[semantic.DependsOn.Nodes[0]] != nil {
			semantic.Measures = append(semantic.Measures, ownMeasures[semantic.Name]...)
			homes = append(homes, home{semantic, r.models[semantic.DependsOn.Nodes[0]]})
			s.add(homes[len(homes)-1])
		}
	}
	for _, h := range homes {
		for _, entity := range h.Entities {
			if parent, ok := s.byEntity[entity.Name]; ok && entity.Type == "foreign" {
				r.project.Relationships = append(r.project.Relationships, Relationship{h.model, parent.model, h.column(entity.Name), parent.column(entity.Name)})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.metrics)) {
		m := s.metrics[name]
		translated, ok := s.translate(m, nil, 0)
		if !ok {
			translated = Metric{Model: r.firstModel(m.DependsOn, 0)}
		}
		if m.Description != "" || m.Type != "simple" || len(translated.Filters) > 0 { // else its measure's fits
			translated.Description = m.Description
		}
		translated.Name, translated.Label = m.Name, m.Label
		if translated.Model != nil && !m.Params.Hidden {
			r.project.Metrics = append(r.project.Metrics, translated)
		}
	}
}

func (s semantics) add(h home) {
	h.model.Date, h.model.Description = h.dateColumn(h.Defaults.Date), cmp.Or(h.model.Description, h.Description)
	for _, entity := range h.Entities {
		if entity.Type == "primary" || entity.Type == "unique" {
			h.model.Unique = append(h.model.Unique, []string{h.column(entity.Name)})
		}
		if _, known := s.byEntity[entity.Name]; entity.Type == "primary" || entity.Type == "unique" && !known {
			s.byEntity[entity.Name] = h
		}
	}
	var levels []string
	for _, m := range h.Measures {
		s.byMeasure[m.Name] = h
		switch names := identifier.FindAllString(cmp.Or(m.Expr, m.Name), -1); {
		case m.NonAdditive != nil:
			levels = append(levels, names...)
			if h.model.Latest == nil {
				h.model.Latest = h.latest(m)
			}
		case m.Agg == "sum":
			h.model.Flows = append(h.model.Flows, names...)
		}
	}
	h.model.Flows = slices.DeleteFunc(h.model.Flows, func(name string) bool { return slices.Contains(levels, name) })
}

// latest returns a Model's Latest for a measure of the last rows, and otherwise nil.
func (h home) latest(m measure) []string {
	if m.NonAdditive == nil || m.NonAdditive.Choice != "max" {
		return nil
	}
	columns := []string{h.dateColumn(m.NonAdditive.Name)}
	for _, entity := range m.NonAdditive.Per {
		columns = append(columns, h.column(entity))
	}
	return columns
}

var toDay = regexp.MustCompile(`(?i)^(?:(\w+)(?:::date)?|cast\(\s*(\w+) as date\s*\)|date\(\s*(\w+)\s*\)|date_trunc\(\s*'day',\s*(\w+)\s*\))$`)

// dateColumn returns the column behind a time dimension, which is often cut to its day, or "".
func (h home) dateColumn(dimension string) string {
	if match := toDay.FindStringSubmatch(h.column(dimension)); match != nil {
		return strings.Join(match[1:], "")
	}
	return ""
}

// maxDepth ends a cycle of metrics, and bounds the size of one that is spelt out.
const maxDepth = 4

func (r *reader) firstModel(of dependencies, depth int) *Model {
	if len(of.Nodes) == 0 || depth > 2*maxDepth {
		return nil
	}
	id := of.Nodes[0]
	return cmp.Or(r.models[id], r.firstModel(dependencies{slices.Concat(r.SemanticModels[id].DependsOn.Nodes, r.Metrics[id].DependsOn.Nodes)}, depth+1))
}

var aggregates = map[string]string{
	"sum": "SUM(%s)", "min": "MIN(%s)", "max": "MAX(%s)", "average": "AVG(%s)", "count": "COUNT(%s)",
	"count_distinct": "COUNT(DISTINCT %s)", "sum_boolean": "SUM(CASE WHEN %s THEN 1 ELSE 0 END)",
}

// translate writes a metric as one aggregate expression. Inside another metric,
// at a depth above zero, its filters go into the aggregate.
func (s semantics) translate(m metric, filters []filter, depth int) (_ Metric, ok bool) {
	filters = append(slices.Clip(filters), m.Filter)
	switch params := m.Params; {
	case depth > maxDepth:
	case m.Type == "simple":
		return s.simple(params.Measure.Name, append(filters, params.Measure.Filter), depth > 0)
	case m.Type == "ratio":
		params.Numerator.Alias, params.Denominator.Alias = "a", "b"
		// With 1.0, Trino would round the ratio to one decimal.
		return s.derived("1e0 * a / NULLIF(b, 0)", []input{params.Numerator, params.Denominator}, filters, depth)
	case m.Type == "derived":
		return s.derived(params.Expr, params.Metrics, filters, depth)
	}
	return Metric{}, false
}

func (s semantics) simple(name string, filters []filter, inline bool) (_ Metric, ok bool) {
	h, ok := s.byMeasure[name]
	if !ok {
		return Metric{}, false
	}
	m := h.Measures[slices.IndexFunc(h.Measures, func(m measure) bool { return m.Name == name })]
	conditions, ok := s.conditions(h, filters)
	latest := h.latest(m)
	if !ok || aggregates[m.Agg] == "" || m.NonAdditive != nil && (latest == nil || !slices.Equal(latest, h.model.Latest)) {
		return Metric{}, false
	}
	expr := cmp.Or(m.Expr, name)
	if inline && len(conditions) > 0 {
		expr, conditions = fmt.Sprintf("CASE WHEN (%s) THEN %s END", strings.Join(conditions, ") AND ("), expr), nil
	}
	return Metric{
		Description: m.Description, Model: h.model, SQL: fmt.Sprintf(aggregates[m.Agg], expr), Filters: conditions,
		Date: h.dateColumn(cmp.Or(m.Date, h.Defaults.Date)), Latest: latest != nil,
	}, true
}

var identifier = regexp.MustCompile(`[A-Za-z_]\w*`)

func (s semantics) derived(expr string, inputs []input, filters []filter, depth int) (whole Metric, ok bool) {
	parts := map[string]string{}
	for _, in := range inputs {
		part, ok := s.translate(s.metrics[in.Name], append(slices.Clip(filters), in.Filter), depth+1)
		if !ok || in.Offset != nil || in.OffsetGrain != nil || whole.Model != nil && (whole.Model != part.Model || whole.Date != part.Date || whole.Latest != part.Latest) {
			return Metric{}, false
		}
		whole, parts[cmp.Or(in.Alias, in.Name)] = part, part.SQL
		if s.metrics[in.Name].Type != "simple" {
			parts[cmp.Or(in.Alias, in.Name)] = "(" + part.SQL + ")"
		}
	}
	whole.SQL = identifier.ReplaceAllStringFunc(expr, func(name string) string { return cmp.Or(parts[name], name) })
	return whole, whole.Model != nil
}

var reference = regexp.MustCompile(`\{\{\s*(?:Dimension|Entity)\(\s*['"](?:(\w+?)__)?(\w+)['"]\s*\)\s*\}\}`)

// conditions turns {{ Dimension('order__status') }} into its column.
func (s semantics) conditions(h home, filters []filter) (conditions []string, ok bool) {
	for _, f := range filters {
		for _, where := range f.Where {
			condition := reference.ReplaceAllStringFunc(where.Template, func(call string) string {
				match := reference.FindStringSubmatch(call)
				owner, known := s.byEntity[match[1]]
				if !known {
					owner = h
				}
				switch column := owner.column(match[2]); {
				case column == "":
				case identifier.FindString(column) == column && owner.model != h.model:
					return `"` + owner.model.ID + `".` + column
				case identifier.FindString(column) == column:
					return column
				case owner.model == h.model:
					return "(" + column + ")"
				}
				return call
			})
			conditions = append(conditions, strings.TrimSpace(condition))
			if strings.Contains(condition, "{{") {
				return nil, false
			}
		}
	}
	return conditions, true
}
