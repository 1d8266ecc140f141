package agent

import (
	"context"
	"fmt"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
	"footnote/internal/access"
	"footnote/internal/display"
	"footnote/sql"
)

// ReadsFile reports whether a file's name is that of a kind that can be attached.
func (a *Agent) ReadsFile(name string) bool { return a.options.Files.Accepts(name) }

// DescribeFile reads a file, and says what who will find in it: its tables or
// pages, and any doubts. Its error says why the file cannot be used, and may be shown to who.
func (a *Agent) DescribeFile(ctx context.Context, who access.Principal, file File) (summary string, doubts []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, a.options.Timeout)
	defer cancel()
	opened, err := a.tools.Files.Open(ctx, file)
	if err != nil {
		return "", nil, err
	}
	if opened.Library == nil {
		return describeTables(ctx, who, opened.Source.DB)
	}
	documents, err := opened.Library.Documents(ctx, who)
	if err == nil && len(documents) > 0 && documents[0].Pages > 0 {
		return "a document of " + counted(documents[0].Pages, "page"), opened.Notices, nil
	}
	return "a document", opened.Notices, err
}

func describeTables(ctx context.Context, who access.Principal, db *sql.DB) (summary string, doubts []string, err error) {
	const mostTables, mostColumns, mostDoubts = 8, 12, 6
	schema, err := db.Schema(ctx, who)
	if err != nil {
		return "", nil, err
	}
	var tables []string
	for _, table := range schema.Tables[:min(len(schema.Tables), mostTables)] {
		names := xslices.Map(table.Columns, func(c sql.Column) string { return c.Name })
		columns := strings.Join(xslices.Map(names, db.Dialect().Ident), ", ")
		result, err := db.Query(ctx, who, fmt.Sprintf("SELECT COUNT(*), %s FROM %s", columns, db.Dialect().Ident(table.Name)), 1)
		if err != nil { // a sheet that cannot be read says why
			doubts = append(doubts, err.Error())
			continue
		}
		rows, _ := result.Rows[0][0].(int64)
		tables = append(tables, fmt.Sprintf("%s, with %s of %s", table.Name, counted(int(rows), "row"), english.List(firstFew(names, mostColumns), "and")))
		doubts = xslices.AppendMissing(doubts, result.Warnings...)
	}
	if more := len(schema.Tables) - mostTables; more > 0 {
		tables = append(tables, "and "+counted(more, "more table"))
	}
	if len(tables) == 0 {
		return "no column that is open to you here", doubts, nil
	}
	return strings.Join(tables, "; "), doubts[:min(len(doubts), mostDoubts)], nil
}

func firstFew(names []string, most int) []string {
	if len(names) <= most {
		return names
	}
	return append(names[:most:most], counted(len(names)-most, "more column"))
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return display.Value(n, display.Number) + " " + noun
}
