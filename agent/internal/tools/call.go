package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"footnote/agent/internal/recovery"
	"footnote/internal/answer"
)

// The names of the tools.
const (
	FindTables      = "find_tables"
	DescribeTable   = "describe_table"
	FindValues      = "find_values"
	RunSQL          = "run_sql"
	Combine         = "combine"
	ExplainChange   = "explain_change"
	SearchDocuments = "search_documents"
	ReadDocument    = "read_document"
)

// callsAtOnce keeps one question from taking all of a database's connections.
const callsAtOnce = 3

// A Call asks for one tool. Each takes only some of the arguments.
type Call struct {
	Tool     string `json:"tool"`
	Database string `json:"database,omitempty"`
	Query    string `json:"query,omitempty"`
	Table    string `json:"table,omitempty"`
	Text     string `json:"text,omitempty"`
	Column   string `json:"column,omitempty"`
	SQL      string `json:"sql,omitempty"`
	Metric   string `json:"metric,omitempty"`
	Before   string `json:"before,omitempty"`
	After    string `json:"after,omitempty"`
	Document string `json:"document,omitempty"`
	Pages    string `json:"pages,omitempty"`
}

// A Tool is something that a model may call.
type Tool struct {
	Name string
	// Arguments are all strings, and "" leaves out an optional one.
	Arguments   []string
	Description string

	isOffered func(*Tools) bool
	// subject returns the one argument that must be given.
	subject func(Call) string
	// status says what it does to its subject, for the asker.
	status string
	run    func(*Tools, context.Context, Call) output
}

var all = []Tool{
	{
		Name: FindTables, Arguments: []string{"query"},
		Description: "Finds the tables, metrics, notes and approved queries that match some words, in any database.",
		isOffered:   hasDatabases, subject: func(c Call) string { return c.Query }, status: "Looking for tables", run: (*Tools).findTables,
	},
	{
		Name: DescribeTable, Arguments: []string{"database", "table"},
		Description: "Gives all of a table's columns, keys, joins, ranges, common values and rules.",
		isOffered:   hasDatabases, subject: func(c Call) string { return c.Table }, status: "Reading about a table", run: (*Tools).describeTable,
	},
	{
		Name: FindValues, Arguments: []string{"database", "text", "column"},
		Description: "Finds how a name or value is really spelt, and in which columns. column, as table.column, is optional.",
		isOffered:   showsValues, subject: func(c Call) string { return c.Text }, status: "Looking up a value", run: (*Tools).findValues,
	},
	{
		Name: RunSQL, Arguments: []string{"database", "sql"},
		Description: "Runs one read-only query, and shows you its result.",
		isOffered:   hasDatabases, subject: func(c Call) string { return c.SQL }, status: "Running a query", run: (*Tools).runSQL,
	},
	{
		Name: Combine, Arguments: []string{"sql"},
		Description: "Joins data from different databases. Runs one SQLite query in which source N, an earlier result, is the table result_N, with all of its rows, " +
			"and the tables of attached files go by their own names. Fetch each side with run_sql first, grouped by the key, and join with ON. " +
			"It may follow them in the same reply: new results take the next numbers, in order. Then answer, citing its result.",
		isOffered: canCombine, subject: func(c Call) string { return c.SQL }, status: "Combining results", run: (*Tools).combine,
	},
	{
		Name: ExplainChange, Arguments: []string{"database", "metric", "before", "after"},
		Description: "Finds where a figure changed between two periods, across all dimensions, or that it is noise or missing data. Use it for why something rose or fell. " +
			`metric is a catalog metric's name, or a SELECT of one sum, count, average or ratio with its joins and filters. ` +
			`after is the period asked about, as "August 2025" or "2025-08-04 to 2025-08-10". before is optional, and by default the period before.`,
		isOffered: showsValues, subject: func(c Call) string { return c.Metric }, status: "Looking for where it changed", run: (*Tools).explainChange,
	},
	{
		Name: SearchDocuments, Arguments: []string{"query", "document"},
		Description: "Finds the pages that have the query's words, so use the words that the page itself would use. document is optional, and keeps the search to that one.",
		isOffered:   hasDocuments, subject: func(c Call) string { return c.Query }, status: "Searching the documents", run: (*Tools).searchDocuments,
	},
	{
		Name: ReadDocument, Arguments: []string{"document", "pages"},
		Description: fmt.Sprintf(`Gives up to %d whole pages or parts, such as "3-5, 9". With no pages it gives the first ones.`, mostPagesRead),
		isOffered:   hasDocuments, subject: func(c Call) string { return c.Document }, status: "Reading a document", run: (*Tools).readDocument,
	},
}

func hasDocuments(t *Tools) bool { return t.Docs.Exist() }
func hasDatabases(t *Tools) bool { return len(t.SQL.all) > 0 }
func showsValues(t *Tools) bool  { return hasDatabases(t) && !t.config.WithholdRows }

// TakesDatabase reports whether a tool has that argument.
func TakesDatabase(name string) bool {
	return slices.ContainsFunc(all, func(tool Tool) bool { return tool.Name == name && slices.Contains(tool.Arguments, "database") })
}

// All returns every tool.
func All() []Tool { return slices.Clone(all) }

// Offered returns the tools that have something to read.
func (t *Tools) Offered() []Tool {
	return slices.DeleteFunc(All(), func(tool Tool) bool { return !tool.isOffered(t) })
}

// output is what a tool found. When there is an error, text may word it for a model.
type output struct {
	text  string
	items []*Item
	err   error
}

// An argumentError is the caller's mistake, and says how to put it right.
type argumentError string

func (e argumentError) Error() string { return string(e) }

// IsMistake reports whether a call failed only because of its arguments.
func IsMistake(err error) bool {
	_, ok := errors.AsType[argumentError](err)
	return ok
}

// A Response is the answer to a Call.
type Response struct {
	// Text is for the model, also when the call failed.
	Text string
	// Result is set when a query ran.
	Result *Result
	Err    error
	// Repeated is set when the same call had been made before, and was not run again.
	Repeated bool
}

// Call runs calls side by side. The texts of the responses take about budget
// bytes together, and what they found is numbered in the order of the calls.
func (t *Tools) Call(ctx context.Context, calls []Call, budget int) []Response {
	responses, outputs := make([]Response, len(calls)), make([]output, len(calls))
	var group errgroup.Group
	group.SetLimit(callsAtOnce)
	for i, c := range calls {
		_, made := t.made[c]
		responses[i].Repeated = made || slices.Contains(calls[:i], c)
		if !responses[i].Repeated && c.Tool != Combine {
			group.Go(func() error {
				outputs[i] = t.dispatchSafely(ctx, c)
				return nil
			})
		}
	}
	_ = group.Wait() // each failure is in its output
	for i, c := range calls {
		// A combine that failed may work once its inputs are there.
		if c.Tool == Combine && (!responses[i].Repeated || t.made[c].err != nil) {
			outputs[i] = t.dispatchSafely(ctx, c)
			responses[i].Repeated = responses[i].Repeated && outputs[i].err != nil
		}
		if !responses[i].Repeated {
			t.made[c] = outputs[i]
		}
		out := t.made[c]
		responses[i].Text, responses[i].Err = t.write(out, budget/(len(calls)-i), c.Tool == SearchDocuments), out.err
		budget -= len(responses[i].Text)
		if len(out.items) > 0 {
			responses[i].Result = out.items[0].Result
		}
	}
	return responses
}

func (t *Tools) dispatchSafely(ctx context.Context, c Call) (out output) {
	if panicked := recovery.Do(t.config.Log, func() { out = t.dispatch(ctx, c) }); panicked != nil {
		return output{err: panicked}
	}
	return out
}

func (t *Tools) dispatch(ctx context.Context, c Call) output {
	started := time.Now()
	i := slices.IndexFunc(all, func(tool Tool) bool { return tool.Name == c.Tool })
	if i < 0 {
		err := argumentError(fmt.Sprintf("there is no tool %.40q", c.Tool))
		t.trace.Record(answer.Step{Name: "tool"}, started, err)
		return output{err: err}
	}
	tool := all[i]
	subject := strings.TrimSpace(tool.subject(c))
	var out output
	switch {
	case !tool.isOffered(t):
		out.err = argumentError(tool.Name + " cannot be used with the sources that are open to you")
	case subject == "":
		out.err = argumentError(fmt.Sprintf("an argument is missing; %s takes %s", tool.Name, strings.Join(tool.Arguments, ", ")))
	case c.Tool != RunSQL && c.Tool != Combine && len(subject) > answer.MaxQuestionLength:
		out.err = argumentError("an argument is too long")
	default:
		t.trace.Progress(tool.status)
		out = tool.run(t, ctx, c)
	}
	// Queries and searches that ran have recorded themselves.
	if IsMistake(out.err) || c.Tool != RunSQL && c.Tool != SearchDocuments {
		input := strings.TrimSpace(fmt.Sprintf("%.200s %.40s", subject, c.Pages))
		t.trace.Record(answer.Step{Name: tool.Name, Input: input, Output: fmt.Sprintf("%.500s", out.text)}, started, out.err)
	}
	return out
}

// write adds what a tool found to the evidence, and writes it for a model. With
// onlyNew, a page that the model has seen whole is just named.
func (t *Tools) write(out output, budget int, onlyNew bool) string {
	const leastShare = 400
	if out.err != nil {
		return "That did not work: " + FenceTags(strings.TrimSpace(cmp.Or(out.text, out.err.Error())))
	}
	text := FenceTags(out.text)
	if most := max(budget, leastShare); len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "\n(cut)"
	}
	if text != "" {
		text = strings.TrimSpace(text) + "\n"
	}
	for i, item := range out.items {
		item = t.Evidence.Add(item)
		if onlyNew && item.Passage.Text != "" && strings.Contains(item.Shown.Text, item.Passage.Text) {
			text += Fence(Place(*item.Passage)) + fmt.Sprintf(" is source %d, which you have seen.\n", item.N)
			continue
		}
		text += t.Show(item, max(leastShare, (budget-len(text))/(len(out.items)-i)))
	}
	return strings.TrimSpace(text)
}

// Public describes the tool to the outside.
func (tool Tool) Public() answer.Tool {
	named := map[string]string{} // each argument holds its own name, so that subject returns one
	for _, name := range tool.Arguments {
		named[name] = name
	}
	required := tool.subject(CallOf(answer.ToolCall{Arguments: named}))
	return answer.Tool{Name: tool.Name, Description: tool.Description, Arguments: tool.Arguments, Required: required}
}

// CallOf drops the arguments that no tool takes.
func CallOf(public answer.ToolCall) (c Call) {
	arguments, _ := json.Marshal(public.Arguments) // strings always encode
	_ = json.Unmarshal(arguments, &c)              // and every field is one
	c.Tool = public.Tool
	return c
}
