package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"footnote/internal/safefile"
	"footnote/internal/yamlfile"
)

const introduction = `What this database means. Edit freely: "bot catalog" adds what is new and keeps the rest.
Besides what is below, it may hold:

  currency: USD
  metrics:
    revenue:
      sql: SUM(order_items.price * order_items.quantity)
      filters: [orders.status = 'paid']
      date: orders.created_at
      synonyms: [sales]
    mrr:
      sql: SUM(subscriptions.mrr)
      during: {from: subscriptions.started_at, until: subscriptions.canceled_at}
  joins:
    - orders.buyer = customers.id
  glossary:
    churned: No order in the last 90 days.
  dbt: ../dbt/target/manifest.json
  schemas: {hidden: [dbt_*]}

and a table may have synonyms, label, date, filters, snapshot, or hidden: true.`

// An Outline is what a database says about one of its tables.
type Outline struct {
	// WholeName has the schema, even where ID goes without.
	ID, WholeName, Description string
	Synonyms                   []string
	Columns                    []ColumnOutline
	// ProposedFilters are written as a comment, for a person to accept.
	ProposedFilters []string
}

// A ColumnOutline is what a database says about a column.
type ColumnOutline struct{ Name, Type, Description string }

// Update adds to the file what it lacks of tables, and fills descriptions that
// are empty. It replaces the list of inferred joins, removes nothing else, and
// reports whether it wrote. f must not be used afterwards.
func (f *File) Update(tables []Outline, inferredJoins []string) (changed bool, err error) {
	// Decoding has spelt out the shorthands in f.document, so start from the text.
	document, err := yamlfile.Parse(f.text)
	if err != nil {
		return false, err
	}
	e, root := editor{text: f.text}, document.Content[0]
	if len(root.Content) == 0 {
		document.HeadComment = strings.TrimSpace(f.text) // it can hold only comments
		if document.HeadComment == "" {
			document.HeadComment = "# " + strings.ReplaceAll(strings.ReplaceAll(introduction, "\n", "\n# "), "# \n", "#\n")
		}
	}
	e.fill(e.entry(e.mapping(root), "version"), fmt.Sprint(version), "!!int")
	e.entry(root, "description")
	if !slices.Equal(inferredJoins, f.InferredJoins) {
		e.listInferred(root, inferredJoins)
	}
	for _, table := range tables {
		entries, key := e.mapping(e.entry(root, "tables")), table.ID
		if valueOf(entries, table.WholeName) != nil {
			key = table.WholeName
		}
		e.table(e.mapping(e.entry(entries, key)), table)
	}
	if !e.changed {
		return false, nil
	}
	return true, f.write(document)
}

func (f *File) write(document *yaml.Node) error {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(document), encoder.Close(), os.MkdirAll(filepath.Dir(f.path), 0o755)); err != nil {
		return err
	}
	return safefile.Write(f.path, spaced(text.Bytes()), 0o644)
}

// spaced puts a blank line before each section and table, since the encoder
// keeps comments but not blank lines.
func spaced(text []byte) []byte {
	var out []string
	inTables := false
	for line := range strings.Lines(string(text)) {
		top := line[0] != ' ' && line[0] != '#' && line[0] != '\n'
		table := inTables && len(line) > 2 && line[:2] == "  " && line[2] != ' ' && line[2] != '#'
		if top {
			inTables = strings.HasPrefix(line, "tables:")
		}
		at := len(out)
		for at > 0 && strings.HasPrefix(strings.TrimSpace(out[at-1]), "#") {
			at--
		}
		if opens := table || top && strings.HasSuffix(line, ":\n") && !strings.HasPrefix(line, "description"); opens && at > 0 && out[at-1] != "\n" && out[at-1] != "tables:\n" {
			out = slices.Insert(out, at, "\n")
		}
		out = append(out, line)
	}
	return []byte(strings.Join(out, ""))
}

type editor struct {
	text    string // of the file as it was
	changed bool
}

func (e *editor) table(node *yaml.Node, table Outline) {
	if _, hidden := yamlfile.Find(node, "hidden"); node.Kind != yaml.MappingNode || hidden != nil && hidden.Value == "true" {
		return
	}
	e.fill(e.entry(node, "description"), table.Description, "!!str")
	if len(table.Synonyms) > 0 {
		if list := e.entry(node, "synonyms"); isEmpty(list) {
			list.Kind, list.Tag, list.Style = yaml.SequenceNode, "", yaml.FlowStyle
			for _, synonym := range table.Synonyms {
				list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: synonym})
			}
		}
	}
	columns := e.mapping(e.entry(node, "columns"))
	e.propose(node, table.ProposedFilters)
	for _, column := range table.Columns {
		before := len(columns.Content)
		entry := e.entry(columns, column.Name)
		e.fill(entry, column.Description, "!!str")
		if len(columns.Content) > before && column.Type != "" {
			entry.LineComment = "# " + strings.Join(strings.Fields(column.Type), " ")
		}
	}
}

const proposal = "Some rows may be deleted or tests. To leave them out, uncomment the next line; to count them, write filters: []."

// propose puts filters in a comment above a table's columns, once.
func (e *editor) propose(node *yaml.Node, filters []string) {
	key, _ := yamlfile.Find(node, "columns")
	if key == nil || len(filters) == 0 || valueOf(node, "filters") != nil || strings.Contains(e.text, strconv.Quote(filters[0])) {
		return
	}
	quoted := make([]string, len(filters))
	for i, filter := range filters {
		quoted[i] = strconv.Quote(filter)
	}
	key.HeadComment = strings.TrimSpace(key.HeadComment + "\n# " + proposal + "\n# filters: [" + strings.Join(quoted, ", ") + "]")
	e.changed = true
}

func (e *editor) listInferred(root *yaml.Node, joins []string) {
	list := e.entry(root, "inferred_joins")
	*list, e.changed = yaml.Node{Kind: yaml.SequenceNode}, true
	for _, join := range joins {
		list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: join})
	}
	if key, _ := yamlfile.Find(root, "inferred_joins"); key != nil && key.HeadComment == "" {
		key.HeadComment = "# Inferred from names and values, and in use. Move a wrong one to not_joins."
	}
}

func isEmpty(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && (node.Value == "" || node.ShortTag() == "!!null")
}

// entry returns the value under key, which it adds, empty, if there is none. An
// alias is shared with other places, so what is asked of it goes nowhere.
func (e *editor) entry(node *yaml.Node, key string) *yaml.Node {
	empty := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle}
	if node.Kind != yaml.MappingNode {
		return &yaml.Node{}
	}
	if value := valueOf(node, key); value != nil {
		return value
	}
	node.Content, e.changed = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, empty), true
	node.Style = 0
	return empty
}

// valueOf finds a key as it is spelt, or else in any case.
func valueOf(node *yaml.Node, key string) *yaml.Node {
	if _, value := yamlfile.Find(node, key); value != nil || node.Kind != yaml.MappingNode {
		return value
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if strings.EqualFold(pair[0].Value, key) {
			return pair[1]
		}
	}
	return nil
}

func (e *editor) mapping(node *yaml.Node) *yaml.Node {
	if isEmpty(node) {
		node.Kind, node.Tag, node.Value, node.Style = yaml.MappingNode, "", "", 0
	}
	return node
}

func (e *editor) fill(node *yaml.Node, text, tag string) {
	text = strings.Join(strings.Fields(text), " ")
	if text != "" && isEmpty(node) {
		node.Tag, node.Value, node.Style, e.changed = tag, text, 0, true
	}
}
