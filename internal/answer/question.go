package answer

import (
	"context"

	"footnote/internal/access"
)

// MaxQuestionLength is the most characters that a question may have.
const MaxQuestionLength = 4000

// A Question is what someone asks, with all the context that it needs.
type Question struct {
	Text string
	// Who holds the rights under which the answer is found.
	Who access.Principal
	// Database, when set, is the only source consulted.
	Database string
	// Files are those of the conversation. They are sources for this question only.
	Files []File
	// MaxRows, when set, lowers the row cap.
	MaxRows int
	// History holds earlier turns of the conversation, oldest first, so that
	// a follow-up can be made whole. Who must be allowed to read them all.
	History []Turn
	// Conversation is History in full, and takes its place when it is set.
	// What Who may not read of it is left out.
	Conversation []Exchange
	// Discussion, when set, fetches what people wrote just before Text. It is
	// called only if Text may depend on that.
	Discussion func(context.Context) []Remark
	// Chat is set when Text is a chat message. It may then be Chatter, or teach
	// a Definition. Overheard is set if it may not be for the bot at all.
	Chat, Overheard bool
	// MaySchedule is set when Text may be about schedules. OneFigure is set when it
	// names what an alert is to watch, so that "refunds" are counted and not listed.
	MaySchedule, OneFigure bool
	// Reply, when set, is the one of Choices that was just typed in the asker's
	// own words. If those are a new question, that is answered instead.
	Reply Choice
	// Choices holds what the asker chose when asked back, now or earlier.
	// Those that do not bear on the question are ignored.
	Choices []Choice
	// Assume forbids asking back: the likeliest reading is taken and stated.
	Assume bool
	// ThinkHarder goes to the model even where a direct answer exists.
	ThinkHarder bool
	// NoModel ends a question as NeedsModel rather than ask a model.
	NoModel bool
	// Calls, when set, are made in place of answering Text. The answer is the last one's.
	Calls []ToolCall
	// Earlier, when set, is an answer to the same question that the asker
	// doubts. The model sees it, if Who may read it.
	Earlier *Answer
	// SQL, when set, is a person's own query for the question. It runs on
	// Database as Who, and no other is tried.
	SQL string
	// LeaveOut, when set, picks by their questions the verified queries that
	// must not be used, not even as examples.
	LeaveOut func(question string) bool
	// Watch, when set, is told of each step as it ends. Steps may end at once.
	Watch func(Step)
	// Progress, when set, is told in a few words what is about to be done, such
	// as "Running a query". The words hold no data. Calls may come at once.
	Progress func(status string)
	// Routed, when set, is told where the question is looked up.
	Routed func(Routing)
}

// A File is a table or a document that someone attached to a conversation.
type File struct {
	// ID changes with its content, and cannot be guessed without that.
	ID string
	// Name has no folder, and its extension says what it holds.
	Name string
	// Read returns its content. Its error may be shown to the asker.
	Read func(context.Context) ([]byte, error)
}

// A Turn is an earlier question, made whole, and how it was answered.
type Turn struct {
	Question string `json:"question"`
	Database string `json:"database,omitempty"`
	SQL      string `json:"sql,omitempty"`
}

// An Exchange is an earlier answer, with its first rows and how it came about.
type Exchange struct {
	Answer
	// Asked is what was typed, and Asker the ID of whoever typed it.
	Asked string `json:"asked,omitempty"`
	Asker string `json:"asker,omitempty"`
	// Rights are the Rights of the principal that the rows were read as.
	Rights string `json:"rights,omitempty"`
}

// A Remark is what one person wrote to others.
type Remark struct{ Person, Text string }

// A Choice settles a question that was asked back.
type Choice struct {
	// Topic is the Topic of the Answer that asked.
	Topic string `json:"topic"`
	// Option is one of that Answer's Options, or the asker's own words.
	Option string `json:"option"`
}

// A Routing says where a question would be looked up.
type Routing struct {
	Route Route `json:"route"`
	// Databases come best first, also when none of them fits.
	Databases []Ranked `json:"databases"`
	// Tables are those that a model would be shown, as "db.table".
	Tables []string `json:"tables"`
	Why    string   `json:"why"`
}

// Ranked is a database and how it suits a question, from 0 to 1.
type Ranked struct {
	Name string `json:"name"`
	// Score orders databases. Fit is what the router's thresholds apply to.
	Score float64 `json:"score"`
	Fit   float64 `json:"fit"`
}

// A Tool is one of those with which a model investigates.
type Tool struct {
	Name, Description string
	// Arguments are all strings. Only Required must be given.
	Arguments []string
	Required  string
}

// A ToolCall asks for a Tool, with arguments by name.
type ToolCall struct {
	Tool      string            `json:"tool"`
	Arguments map[string]string `json:"arguments"`
}
