package agent

import "footnote/internal/answer"

// MaxQuestionLength is the most characters that a question may have.
const MaxQuestionLength = answer.MaxQuestionLength

type (
	// A Question is what someone asks, with all the context that it needs.
	Question = answer.Question
	// A File is a table or a document that someone attached to a conversation.
	File = answer.File
	// A Tool is one of those with which a model investigates.
	Tool = answer.Tool
	// A ToolCall asks for a Tool.
	ToolCall = answer.ToolCall
	// A Turn is an earlier question, made whole, and how it was answered.
	Turn = answer.Turn
	// An Exchange is an earlier answer, with its first rows and how it came about.
	Exchange = answer.Exchange
	// A Remark is what one person wrote to others.
	Remark = answer.Remark
	// A Definition is a term, metric or standing filter that someone taught.
	Definition = answer.Definition
	// A View is how a result was asked to be shown.
	View = answer.View
	// A Change says how a figure differs between two periods, and where.
	Change = answer.Change
	// A Driver is a segment that moved unlike the rest.
	Driver = answer.Driver
	// A Choice settles a question that was asked back.
	Choice = answer.Choice
	// A Diagnosis says why a question that got no answer would get none today.
	Diagnosis = answer.Diagnosis
	// An Answer is the one reply that every question gets.
	Answer = answer.Answer
	// An AnswerID is what ratings and traces refer to.
	AnswerID = answer.AnswerID
	// An Outcome says how a question ended.
	Outcome = answer.Outcome
	// A Route says where the answer was looked for.
	Route = answer.Route
	// A Routing says where a question would be looked up.
	Routing = answer.Routing
	// Ranked is a database and how it suits a question, from 0 to 1.
	Ranked = answer.Ranked
	// A Query is a statement that an answer rests on, with its result.
	Query = answer.Query
	// An Origin says who wrote a Query.
	Origin = answer.Origin
	// A Citation is a place in a document that an answer rests on.
	Citation = answer.Citation
	// A Span is a run of a document's text.
	Span = answer.Span
	// Consulted is a document that was read for an answer.
	Consulted = answer.Consulted
	// A Step is one entry in the trace of an answer.
	Step = answer.Step
	// A Source is a database or a set of documents that someone may ask about.
	Source = answer.Source
	// Approvals holds the queries that trusted people have approved.
	Approvals = answer.Approvals
	// An Approval says who approved a query.
	Approval = answer.Approval
	// A VerifiedQuery is a whole question with the SQL that was approved for it.
	VerifiedQuery = answer.VerifiedQuery
)

// The outcomes. A refusal or a question back is an outcome, not an error.
const (
	Answered   = answer.Answered
	Clarify    = answer.Clarify
	NoData     = answer.NoData
	Refused    = answer.Refused
	NeedsModel = answer.NeedsModel
	Failed     = answer.Failed
	Chatter    = answer.Chatter
)

// The routes.
const (
	RouteSQL  = answer.RouteSQL
	RouteDocs = answer.RouteDocs
	RouteBoth = answer.RouteBoth
	RouteNone = answer.RouteNone
)

// The writers of SQL.
const (
	Verified = answer.Verified
	Direct   = answer.Direct
	ByModel  = answer.ByModel
	ByPerson = answer.ByPerson
)
