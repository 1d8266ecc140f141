package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/prompt"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/source"
	"footnote/agent/internal/trace"
	"footnote/internal/access"
	"footnote/internal/catalog"
)

const tablesPerDescription = 8

// CheckCatalog returns the mistakes in a database's catalog, each with its line.
func (a *Agent) CheckCatalog(ctx context.Context, database string) (mistakes []error, err error) {
	s, err := a.tools.Sources.Named(database)
	if err != nil {
		return nil, err
	}
	db, err := s.Inspect(ctx)
	if err != nil {
		return nil, err
	}
	file, _ := s.Catalog() // New has reported a file that cannot be read
	mistakes = slices.Clone(db.Faults)
	for _, metric := range db.Metrics {
		if err := s.Check(ctx, source.Inspector, db.MetricSQL(schema.MetricQuery{Metric: metric})); err != nil {
			mistakes = append(mistakes, file.Fault(fmt.Errorf("metric %s: %w", metric.Name, err), "metrics", metric.Name))
		}
	}
	for _, table := range db.Tables {
		for _, filter := range table.FilterTexts(false) {
			if _, err := s.Query(ctx, source.Inspector, "SELECT 1 FROM "+db.TableSQL(table)+" WHERE "+filter+" LIMIT 0", 1); err != nil {
				mistakes = append(mistakes, file.Fault(fmt.Errorf("filter %s: %w", filter, err), "tables", table.ID(), "filters"))
			}
		}
	}
	return mistakes, nil
}

// WriteCatalog adds what is new in a database to its catalog file, and reports
// whether that changed. A model, if there is one, describes the tables that
// have no description.
func (a *Agent) WriteCatalog(ctx context.Context, database string) (changed bool, err error) {
	s, err := a.tools.Sources.Named(database)
	if err != nil {
		return false, err
	}
	db, err := s.Inspect(ctx)
	if err != nil {
		return false, err
	}
	described, err := a.describe(ctx, s)
	if err != nil {
		a.options.Log.Warn("some tables are left without a description", "database", database, "error", err)
	}
	file, err := catalog.Load(s.CatalogPath())
	if err != nil {
		return false, err
	}
	var outlines []catalog.Outline
	var inferred []string
	for _, table := range db.Tables {
		if needsEntry(table) {
			outlines = append(outlines, outline(table, described[table.ID()]))
		}
		for _, join := range table.Parents {
			if join.Inferred && !table.IsIntermediate() {
				inferred = append(inferred, db.JoinSQL(&schema.Join{From: join.To, To: join.From})) // the many side first
			}
		}
	}
	if changed, err = file.Update(outlines, inferred); err != nil {
		return false, fmt.Errorf("cannot write %s: %w", s.CatalogPath(), err)
	}
	return changed, nil
}

// needsEntry is false for what dbt describes already, and for copies.
func needsEntry(table *schema.Table) bool { return !table.Modelled && table.Original == nil }

type description struct {
	Name, Description string
	Synonyms          []string
}

func outline(table *schema.Table, d description) catalog.Outline {
	const mostSynonyms = 3
	o := catalog.Outline{ID: table.ID(), Description: cmp.Or(table.Comment, fmt.Sprintf("%.200s", d.Description)), Synonyms: d.Synonyms[:min(len(d.Synonyms), mostSynonyms)]}
	o.WholeName, o.ProposedFilters = table.Schema+"."+table.Name, table.FilterTexts(true)
	for _, column := range table.Columns {
		o.Columns = append(o.Columns, catalog.ColumnOutline{Name: column.Name, Type: column.Type, Description: column.Comment})
	}
	return o
}

// describe shows the model names and types only, and no sensitive ones: what it
// writes is read by every role, so it must not repeat any value.
func (a *Agent) describe(ctx context.Context, s *source.Source) (map[string]description, error) {
	if a.options.Model == nil {
		return nil, nil
	}
	db, err := s.View(ctx, access.Analyst("footnote:catalog"), 0)
	if err != nil {
		return nil, err
	}
	described := map[string]description{}
	undescribed := slices.DeleteFunc(slices.Clone(db.Tables), func(t *schema.Table) bool { return t.Description != "" || !needsEntry(t) })
	for tables := range slices.Chunk(undescribed, tablesPerDescription) {
		var listing strings.Builder
		for _, table := range tables {
			fmt.Fprintf(&listing, "%s: %s\n", table.ID(), table.Summary())
		}
		text, err := a.model.Ask(ctx, trace.New(Question{}), prompt.New("describe", listing.String()))
		if err != nil {
			return described, err
		}
		var reply struct{ Tables []description }
		prompt.Decode(text, &reply) // one that makes no sense describes nothing
		for _, d := range reply.Tables {
			if table := db.Table(d.Name); slices.Contains(tables, table) {
				described[table.ID()] = d
			}
		}
	}
	return described, nil
}
