package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"footnote/internal/answer"
	"footnote/internal/yamlfile"
)

// With returns f with definitions that were taught in a chat. Each takes the
// place of what f has under its name. f itself does not change.
func (f *File) With(definitions ...answer.Definition) *File {
	if len(definitions) == 0 {
		return f
	}
	merged := *f
	merged.Glossary, merged.Metrics, merged.Tables = clone(f.Glossary), clone(f.Metrics), clone(f.Tables)
	for _, d := range definitions {
		switch d.Kind {
		case answer.TermDefinition:
			delete(merged.Glossary, keyFor(merged.Glossary, d.Name))
			merged.Glossary[d.Name] = glossaryText(d)
		case answer.MetricDefinition:
			key := keyFor(merged.Metrics, d.Name)
			metric := merged.Metrics[key]
			metric.SQL, metric.Description, metric.Table, metric.Filters = d.SQL, d.Meaning, d.Table, nil
			if d.Condition != "" {
				metric.Filters = []string{d.Condition}
			}
			merged.Metrics[key] = metric
		case answer.FilterDefinition:
			key := keyFor(merged.Tables, d.Table)
			table := merged.Tables[key]
			if !slices.Contains(table.Filters, d.Condition) {
				table.Filters = append(slices.Clip(table.Filters), d.Condition)
			}
			merged.Tables[key] = table
		}
	}
	return &merged
}

func clone[T any](entries map[string]T) map[string]T {
	copied := map[string]T{}
	maps.Copy(copied, entries)
	return copied
}

// keyFor returns name as entries spell it: in any case, or after its schema.
func keyFor[T any](entries map[string]T, name string) string {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if strings.EqualFold(key, name) || strings.EqualFold(key, "public."+name) || strings.EqualFold(key, "main."+name) {
			return key
		}
	}
	return name
}

// glossaryText names the term's table, so that it is withheld wherever that is closed.
func glossaryText(d answer.Definition) string {
	if d.Table == "" {
		return d.Meaning
	}
	return fmt.Sprintf("%s (in %s).", strings.TrimRight(d.Meaning, ". "), d.Table)
}

// Adopt writes definitions into the file, as With reads them, and keeps the rest
// with its comments. f must not be used afterwards.
func (f *File) Adopt(definitions ...answer.Definition) error {
	document, err := yamlfile.Parse(f.text)
	if err != nil {
		return err
	}
	var e editor
	root, merged := e.mapping(document.Content[0]), f.With(definitions...)
	if len(root.Content) == 0 {
		document.HeadComment = strings.TrimSpace(f.text) // it can hold only comments
	}
	e.fill(e.entry(root, "version"), fmt.Sprint(version), "!!int")
	set := func(parent *yaml.Node, key string, value any) {
		err = cmp.Or(err, e.entry(parent, key).Encode(value))
	}
	for _, d := range definitions {
		var parent *yaml.Node
		key := d.Name
		switch d.Kind {
		case answer.TermDefinition:
			parent = e.mapping(e.entry(root, "glossary"))
			set(parent, key, glossaryText(d))
		case answer.MetricDefinition:
			parent, key = e.mapping(e.entry(root, "metrics")), keyFor(merged.Metrics, d.Name)
			metric, node := merged.Metrics[key], e.entry(parent, key)
			if node.Kind != yaml.MappingNode { // a bare text is only its SQL
				*node = yaml.Node{Kind: yaml.MappingNode}
			}
			set(node, "sql", metric.SQL)
			set(node, "description", metric.Description)
			old := f.Metrics[key]
			if old.Table+metric.Table != "" {
				set(node, "table", metric.Table)
			}
			if len(old.Filters)+len(metric.Filters) > 0 {
				set(node, "filters", metric.Filters)
			}
		case answer.FilterDefinition:
			table := keyFor(merged.Tables, d.Table)
			parent, key = e.mapping(e.entry(e.mapping(e.entry(root, "tables")), table)), "filters"
			set(parent, key, merged.Tables[table].Filters)
		}
		name, _ := yamlfile.Find(parent, key)
		if credit := "# Taught by " + strings.Join(strings.Fields(d.Author), " ") + "."; name != nil && d.Author != "" && !strings.Contains(name.HeadComment, credit) {
			name.HeadComment = strings.TrimSpace(name.HeadComment + "\n" + credit)
		}
	}
	if err != nil {
		return err
	}
	return f.write(document)
}
