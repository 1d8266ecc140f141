// Package answer defines questions and answers as data. Package agent exports
// these types under the same names, so they are part of the released API.
package answer

import "footnote/llm"

// PartlyAnswered is the warning on an answer that leaves part of its question open.
const PartlyAnswered = "Only part of the question is answered."

// An AnswerID is what ratings and traces refer to.
type AnswerID string //nolint:revive // package agent exports it under this name

// An Answer is the one reply that every question gets. It is data: all of its
// strings are plain text, and adapters own the markup.
type Answer struct {
	ID      AnswerID `json:"id"`
	Outcome Outcome  `json:"outcome"`
	Route   Route    `json:"route"`
	// Question is the whole question. It differs from what was asked when
	// that was a follow-up.
	Question string `json:"question"`
	// Text holds a marker [n] for each Query and Citation that it rests on.
	Text string `json:"text"`
	// Why gives the reason for the route.
	Why string `json:"why"`
	// Options are the possible replies when Outcome is Clarify, and Topic is
	// the words in doubt.
	Options []string `json:"options"`
	Topic   string   `json:"topic,omitempty"`
	// Choices are those of the question's Choices that shaped the answer.
	Choices []Choice `json:"choices,omitempty"`
	// Proposal is the definition that the asker taught. It holds for others only
	// once the answer is approved.
	Proposal *Definition `json:"proposal,omitempty"`
	// Definitions are the approved ones that shaped the answer.
	Definitions []Definition `json:"definitions,omitempty"`
	// Change is set when the answer explains one.
	Change *Change `json:"change,omitempty"`
	// Restated is set, with the outcome Chatter, when the message was about schedules.
	// It says the same in the plain words that the chat flow reads.
	Restated string `json:"-"`
	// Suggestions are questions that can be answered, when this one cannot.
	Suggestions []string `json:"suggestions,omitempty"`
	// Missing holds the terms of an unanswered question that no database accounts
	// for, as they were typed. It is nil for any other. The log keeps it apart.
	Missing []string `json:"-"`
	// Warnings say why the answer may mislead. A sound one has none.
	Warnings []string `json:"warnings"`
	// Notice applies to every answer of this bot, such as that its data is
	// the built-in demo.
	Notice       string     `json:"notice,omitempty"`
	Conversation string     `json:"conversation"`
	ElapsedMS    int64      `json:"elapsed_ms"`
	Queries      []Query    `json:"queries"`
	Citations    []Citation `json:"citations"`
	Usage        llm.Usage  `json:"usage"`
	// Consulted names the documents that its words may repeat without citing them.
	Consulted []Consulted `json:"consulted,omitempty"`
	// RowRules is a digest of the row rules of those that it was for, if they had any.
	RowRules string `json:"row_rules,omitempty"`
	// Trace is always filled. Leave it out unless it was asked for.
	Trace []Step `json:"trace,omitempty"`
}

// Turn returns a as history for the next question.
func (a Answer) Turn() Turn {
	turn := Turn{Question: a.Question}
	if len(a.Queries) > 0 {
		turn.Database, turn.SQL = a.Queries[0].Database, a.Queries[0].SQL
	}
	return turn
}

// An Outcome says how a question ended.
type Outcome string

// The outcomes. A refusal or a question back is an outcome, not an error.
const (
	Answered   Outcome = "answered"
	Clarify    Outcome = "clarify"
	NoData     Outcome = "no_data"
	Refused    Outcome = "refused"
	NeedsModel Outcome = "needs_model"
	Failed     Outcome = "failed"
	// Chatter is for a chat message that asks nothing. It is never logged.
	Chatter Outcome = "chatter"
)

// A Route says where the answer was looked for.
type Route string

// The routes.
const (
	RouteSQL  Route = "sql"
	RouteDocs Route = "docs"
	RouteBoth Route = "both"
	RouteNone Route = "none"
)

// RouteOf returns the route that uses the given kinds of source.
func RouteOf(databases, documents bool) Route {
	switch {
	case databases && documents:
		return RouteBoth
	case databases:
		return RouteSQL
	case documents:
		return RouteDocs
	}
	return RouteNone
}

// A Query is a statement that an answer rests on, with its result.
type Query struct {
	N        int    `json:"n"`
	Database string `json:"database"`
	Source   Origin `json:"source"`
	SQL      string `json:"sql"`
	// Counted says in one line what the query counted: tables, filters,
	// dates, and where a metric's definition came from.
	Counted string   `json:"counted"`
	Columns []string `json:"columns"`
	// Formats says for each column how to show it: "number", "plain",
	// "percent", "ratio", "money" or "money:USD".
	Formats   []string `json:"formats"`
	Rows      [][]any  `json:"rows"`
	RowCount  int      `json:"row_count"`
	Truncated bool     `json:"truncated"`
	Attempts  int      `json:"attempts"`
	ElapsedMS int64    `json:"elapsed_ms"`
	// Combined is set when it reads the results of the answer's other queries, and no database.
	Combined bool `json:"combined,omitempty"`
	// Alias is what a Combined query calls this one's result.
	Alias string `json:"alias,omitempty"`
	// Attachment is set when Database is a file that was attached to the
	// conversation. It stands for the rights under which that was read.
	Attachment string `json:"attachment,omitempty"`
	// RowRules is a digest of the row rules that filtered its tables, if any did.
	RowRules string `json:"row_rules,omitempty"`
	// Approval is set when Source is Verified.
	Approval *Approval `json:"approval,omitempty"`
	// View says how to show the result. It never changes Rows.
	View View `json:"view,omitzero"`
}

// A View is how a result was asked to be shown. What it leaves empty follows
// from the result's shape.
type View struct {
	// Chart is "line", "bar", or "table" for none.
	Chart string `json:"chart,omitempty"`
	// Plot names the columns that were asked about.
	Plot []string `json:"plot,omitempty"`
	// Shares adds each row's percentage of the total.
	Shares bool `json:"shares,omitempty"`
	// Waterfall, when set, is the chart.
	Waterfall *Waterfall `json:"waterfall,omitempty"`
	// Language is the BCP 47 tag by which numbers are written, if not English.
	Language string `json:"language,omitempty"`
}

// The kinds of chart.
const (
	LineChart = "line"
	BarChart  = "bar"
	NoChart   = "table"
)

// An Origin says who wrote a Query.
type Origin string

// The writers of SQL.
const (
	Verified Origin = "verified"
	Direct   Origin = "direct"
	ByModel  Origin = "model"
	ByPerson Origin = "correction"
)

// A Citation is a place in a document that an answer rests on.
type Citation struct {
	N        int    `json:"n"`
	Source   string `json:"source"`
	Document string `json:"document"`
	// Page counts from 1, and is 0 for a document without pages.
	Page    int    `json:"page,omitempty"`
	Heading string `json:"heading,omitempty"`
	// Quote stands in the document word for word.
	Quote string `json:"quote"`
	URL   string `json:"url,omitempty"`
}

// A Span is a run of a document's text.
type Span struct {
	Text string `json:"text"`
	// Quoted is set on the words that a Citation quotes.
	Quoted bool `json:"quoted,omitempty"`
}

// Consulted is a document that was read for an answer.
type Consulted struct {
	Source   string `json:"source"`
	Document string `json:"document"`
}

// A Step is one entry in the trace of an answer.
type Step struct {
	// Name is one of: screen, follow_up, route, search, verified, direct, model,
	// sql, review, evidence, check, find_tables, describe_table, find_values,
	// explain_change and read_document. A call that could not be made has its tool's name, or "tool".
	Name string `json:"name"`
	// Input is what the step worked on, such as the text searched for or the
	// statement tried.
	Input  string `json:"input,omitempty"`
	Output string `json:"output,omitempty"`
	Error  string `json:"error,omitempty"`
	// Code is the database's or the model's code for Error.
	Code string `json:"code,omitempty"`
	// Prompt is kept only when the asker is an admin.
	Prompt []llm.Message `json:"prompt,omitempty"`
	// StartMS counts from when the question was asked.
	StartMS   float64 `json:"start_ms"`
	ElapsedMS float64 `json:"elapsed_ms"`
}

// A Source is a database or a set of documents that someone may ask about.
type Source struct {
	Name string `json:"name"`
	// Kind is RouteSQL for a database and RouteDocs for documents.
	Kind        Route  `json:"kind"`
	Description string `json:"description,omitempty"`
	// Contents names its tables or documents.
	Contents []string `json:"contents"`
	// Examples are questions that this source is known to answer.
	Examples []string `json:"examples"`
	// Down is set when the source cannot be reached just now.
	Down bool `json:"down,omitempty"`
}
