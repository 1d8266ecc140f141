package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/check"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// A draft is the model's reply to a request for SQL.
type draft struct {
	Kind     string
	SQL      string
	Sentence string
	Topic    string
	Options  []string
}

// readDraft accepts JSON, and the plain or fenced SQL that small models write.
func readDraft(reply string) (d draft) {
	if !decodeReply(reply, &d) || d.Kind == "" && d.SQL == "" {
		return draft{Kind: "sql", SQL: sqlsyntax.Extract(reply)}
	}
	d.SQL = cmp.Or(sqlsyntax.Extract(d.SQL), strings.TrimSpace(d.SQL))
	if d.Kind == "" || d.Kind == "clarify" && len(d.Options) < 2 && d.SQL != "" {
		d.Kind = "sql"
	}
	return d
}

// sqlFacts returns what the prompts for SQL are filled with.
func (in *inquiry) sqlFacts(ctx context.Context, f *finding, shared bool) map[string]any {
	const restOfPrompt = 2000
	db := f.db.DB
	budget := in.options.PromptTokens*bytesPerToken - restOfPrompt - len(in.Text)
	schema := db.Render(schema.Excerpt{Question: f.text, Tables: f.tables, Budget: budget, Values: f.db.Values, NoValues: in.options.WithholdRows})
	choices := in.choicesFor(in.Text)
	for _, choice := range choices {
		in.notes.used(choice)
	}
	return map[string]any{
		"Dialect": db.Dialect.Name(), "Advice": db.Dialect.Advice(), "MayAsk": !in.Assume,
		"Schema": strings.TrimSpace(schema), "Now": in.now, "Periods": in.periodsIn(f.text), "Choices": choices,
		"Question": f.text, "Whole": in.Text, "Shared": shared, "Precedents": in.precedents(ctx, f),
	}
}

// choicesFor returns the choices whose words text uses.
func (in *inquiry) choicesFor(text string) []Choice {
	return slices.DeleteFunc(slices.Clone(in.Choices), func(c Choice) bool { return !uses(text, c.Topic) })
}

func uses(text, topic string) bool {
	have, want := english.Stems(text), english.Stems(topic)
	return len(want) > 0 && xslices.Subset(want, have)
}

// withoutSQL returns the answer to a draft that offers no query, or nil. last
// is the fault of the attempt before.
func (in *inquiry) withoutSQL(d draft, f *finding, last error) *Answer {
	const mostOptions = 5
	sentence := oneLine(d.Sentence)
	if len(sentence) > 400 || check.Unsupported(sentence, in.Text) != "" {
		sentence = ""
	}
	fault, _ := errors.AsType[*sql.QueryError](last)
	switch {
	case d.Kind == "write":
		return &Answer{Outcome: Refused, Text: readOnly}
	case d.Kind == "no_data" && fault != nil && fault.Cause == sql.Closed:
		return new(in.queryFailure(last, 1))
	case d.Kind == "no_data", d.Kind == "sql" && d.SQL == "" && last == nil && f.db.Fit < in.options.Router.Floor:
		return in.notInDatabase(f, sentence)
	case d.Kind == "clarify" && !in.Assume && len(d.Options) > 1:
		options := d.Options[:min(len(d.Options), mostOptions)]
		for i, option := range options {
			options[i] = fmt.Sprintf("%.120s", oneLine(option))
		}
		if !uses(in.Text, d.Topic) {
			d.Topic = in.Text // so that the choice is found again
		}
		return &Answer{Outcome: Clarify, Text: cmp.Or(sentence, "Which do you mean?"), Topic: d.Topic, Options: options}
	}
	return nil
}

func (in *inquiry) notInDatabase(f *finding, reason string) *Answer {
	text := strings.TrimSpace("That is not in the database " + f.db.DB.Name + ". " + check.Disarm(reason))
	return &Answer{Outcome: NoData, Text: text, Suggestions: in.examples(f.db.DB, f.tables)}
}

var asksForFirst = regexp.MustCompile(`(?i)\b(?:\d{1,3}|two|three|four|five|ten|top|bottom|few)\b`)

func modelQuery(db *schema.Database, question, statement string, result *sql.Result, attempts int) *Query {
	q := &Query{Database: db.Name, Source: ByModel, SQL: statement, Counted: counted(db, question, statement, result.Tables), Attempts: attempts}
	setResult(q, result)
	for _, name := range result.Columns {
		q.Formats = append(q.Formats, formatOf(db, result.Tables, name))
	}
	return q
}

func (in *inquiry) accept(f *finding, t *trial, attempts int) {
	d, result := t.draft, t.result
	f.query, f.pattern = modelQuery(f.db.DB, f.text, d.SQL, result, attempts), oneLine(d.Sentence)
	for _, warning := range t.critique.warnings {
		in.notes.warn(warning)
	}
	if len(result.Tables) == 0 {
		in.notes.warn("The query reads no table, so its result comes from the model and not from your data.")
	}
	if n := len(result.Rows); n > 1 && strings.HasSuffix(strings.ToUpper(oneLine(d.SQL)), fmt.Sprint(" LIMIT ", n)) && !asksForFirst.MatchString(in.Text) {
		in.notes.warn(fmt.Sprintf("The query itself cuts the result at %d rows, and there may be more.", n))
	}
	if in.Assume && uses(in.Text, d.Topic) && len(d.Options) > 0 {
		in.assumed(d.Topic, oneLine(d.Options[0]))
	}
}

func formatOf(db *schema.Database, tables []string, name string) string {
	for _, metric := range db.Metrics {
		if english.Key(metric.Name) == english.Key(name) {
			return metric.Format
		}
	}
	for _, id := range tables {
		if table := db.Table(id); table != nil {
			if column := table.Column(name); column != nil {
				return db.ColumnFormat(column)
			}
		}
	}
	return db.Format(name)
}

// counted describes a model's statement from its text, not from what the model
// says of it.
func counted(db *schema.Database, question, statement string, tables []string) string {
	line := reads(statement, tables)
	var followed []string
	for _, metric := range db.Metrics {
		if xslices.All(xslices.Append(metric.Filters, metric.SQL), func(text string) bool { return sqlsyntax.Contains(statement, text) }) &&
			slices.Contains(tables, metric.Table.ID()) {
			followed = append(followed, metric.Name)
		}
	}
	calculates := slices.ContainsFunc(sqlsyntax.Scan(statement), func(t sqlsyntax.Token) bool { return t.Is("SUM", "AVG", "COUNT", "TOTAL", "/") })
	switch {
	case len(followed) > 0:
		return line + "; " + list(followed, "and") + " as the catalog defines it"
	case len(db.MetricsIn(question)) > 0:
		return line + "; guessed by the model, not written as the catalog defines " + db.MetricsIn(question)[0].Name
	case calculates:
		return line + "; the calculation is the model's guess, not a catalog metric"
	}
	return line
}
