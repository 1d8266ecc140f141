package schema

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/layers"
	"footnote/agent/internal/xslices"
	"footnote/internal/catalog"
	"footnote/internal/catalog/dbt"
	"footnote/sql"
)

// A dbtBuilder adds what dbt's manifest says, wherever the catalog itself is silent.
type dbtBuilder struct{ builder }

// matchModels finds each model's table. A manifest that was built in someone's
// own schema describes the shared table of the same name.
func (b dbtBuilder) matchModels() {
	project := b.from.Catalog.Project
	if len(project.Models) == 0 {
		return
	}
	byName := map[string][]*sql.Table{}
	for _, table := range b.from.Whole.Tables {
		byName[strings.ToLower(table.Name)] = append(byName[strings.ToLower(table.Name)], table)
	}
	for _, model := range project.Models {
		namesakes := byName[strings.ToLower(model.Name)]
		table := xslices.First(namesakes, func(t *sql.Table) bool { return strings.EqualFold(t.Schema, model.Schema) || t.Schema == "" })
		if len(namesakes) > 0 && layers.OfSchema(model.Schema) == layers.Personal {
			table = slices.MaxFunc(namesakes, func(a, b *sql.Table) int { return cmp.Compare(layers.OfSchema(a.Schema), layers.OfSchema(b.Schema)) })
		}
		if table != nil && b.models[table.ID()] == nil {
			b.models[table.ID()], b.modelled[table.Schema] = model, true
		}
	}
	if len(b.models) == 0 {
		b.addFault(errors.New("none of the manifest's models is in this database; use the manifest of the target that builds it"), "dbt")
	}
}

func (b dbtBuilder) describeFromModel(table *Table) {
	model := b.models[table.ID()]
	if model == nil {
		return
	}
	b.byID[model.ID], table.Modelled = table, true
	table.Description = cmp.Or(b.visibleText(model.Description), table.Description)
	for name, description := range model.Columns {
		if column := table.Column(name); column != nil {
			column.Description = cmp.Or(b.visibleText(description), column.Description)
		}
	}
	for _, names := range model.Unique {
		if key := table.columns(names); len(key) > 0 {
			table.unique = append(table.unique, key)
		}
	}
}

// withModelDates fills in the dates that an entry leaves out.
func (b dbtBuilder) withModelDates(table *Table, entry tableEntry) tableEntry {
	model := b.models[table.ID()]
	if model == nil {
		return entry
	}
	if entry.Date == "" && table.Column(model.Date) != nil {
		entry.Date = model.Date
	}
	if entry.Snapshot.Date == "" && len(table.columns(model.Latest)) > 0 {
		flows := slices.DeleteFunc(append([]string{}, model.Flows...), func(name string) bool { return table.Column(name) == nil })
		entry.Snapshot = catalog.Snapshot{Date: model.Latest[0], Per: model.Latest[1:], Flows: flows}
	}
	return entry
}

func (b dbtBuilder) addRelationships() {
	for _, r := range b.from.Catalog.Project.Relationships {
		child, parent := b.byID[r.From.ID], b.byID[r.To.ID]
		if child == nil || parent == nil {
			continue
		}
		// A mart is often tested against the staging table that its parent is made from.
		if original := parent.Original; !child.IsIntermediate() && original != nil && original != child && original.Column(r.ToColumn) != nil {
			parent = original
		}
		connect(&Join{From: child.columns([]string{r.FromColumn}), To: parent.columns([]string{r.ToColumn})})
	}
}

func (b dbtBuilder) addModelMetrics() {
	for _, m := range b.from.Catalog.Project.Metrics {
		name := strings.ReplaceAll(m.Name, "_", " ")
		if b.byID[m.Model.ID] == nil || slices.ContainsFunc(b.from.Catalog.MetricNames(), func(own string) bool { return english.Key(own) == english.Key(name) }) {
			continue
		}
		if m.SQL == "" {
			b.addNote(cmp.Or(m.Label, name), cmp.Or(m.Description, "A metric that only dbt can compute."))
			continue
		}
		// It would only give "how many orders" a second reading.
		if table := b.byID[m.Model.ID]; table.Names[0].Is(name) && countsRows.MatchString(m.SQL) && len(m.Filters) == 0 && !m.Latest {
			b.addNote(name, strings.TrimSpace("As a metric, the number of rows in "+table.ID()+". "+m.Description))
			continue
		}
		entry := modelMetric(m)
		if short := b.withoutCurrency(m.Name); short != "" {
			entry.Synonyms = append(entry.Synonyms, short)
		}
		metric, err := b.metric(name, entry)
		if err != nil {
			b.addFault(fmt.Errorf("dbt's metric %s: %w", m.Name, err), "dbt")
			continue
		}
		metric.Modelled, metric.SpansDates = true, len(m.Model.Latest) > 0 && !m.Latest
		b.Metrics = append(b.Metrics, metric)
	}
}

var countsRows = regexp.MustCompile(`^(SUM|COUNT)\([1*]\)$`)

// withoutCurrency returns "revenue" for revenue_usd, unless another metric could be meant by that.
func (b dbtBuilder) withoutCurrency(name string) string {
	shorten := func(name string) string {
		if at := strings.LastIndex(name, "_"); at > 0 && isCurrencyCode(name[at+1:]) {
			return name[:at]
		}
		return name
	}
	short := shorten(name)
	if short == name || slices.ContainsFunc(b.Metrics, func(m *Metric) bool { return english.Key(m.Name) == english.Key(short) }) ||
		slices.ContainsFunc(b.from.Catalog.Project.Metrics, func(m dbt.Metric) bool { return m.Name != name && shorten(m.Name) == short }) {
		return ""
	}
	return strings.ReplaceAll(short, "_", " ")
}

func modelMetric(m dbt.Metric) catalog.Metric {
	entry := catalog.Metric{SQL: m.SQL, Description: m.Description, Table: m.Model.ID, Filters: m.Filters, Date: m.Date}
	if english.Key(m.Label) != english.Key(m.Name) {
		entry.Synonyms = []string{m.Label}
	}
	return entry
}
