package feedback

import (
	"context"
	"time"

	"footnote/agent"
)

// A History is a Store that can list a person's conversations, and note which
// answers they shared. A conversation is the Thread of an answer's [Message].
type History interface {
	// Conversations returns those whose last answer came before a time, newest
	// first. The zero time sets no bound.
	Conversations(ctx context.Context, asker string, before time.Time, limit int) ([]Conversation, error)
	// Turns does the same for the answers of one conversation.
	Turns(ctx context.Context, asker, conversation string, before time.Time, limit int) ([]Turn, error)
	// SetShared returns ErrNotFound for an answer that is not logged.
	SetShared(ctx context.Context, id agent.AnswerID, shared bool) error
	IsShared(ctx context.Context, id agent.AnswerID) (bool, error)
}

// A Conversation is a series of answers to one person.
type Conversation struct {
	Name string `json:"conversation"`
	// Title is its first question.
	Title string `json:"title"`
	// At is the time of its last answer.
	At time.Time `json:"at"`
}

// A Turn is an answer of a conversation, without its content, as it stands today.
type Turn struct {
	Answer   agent.AnswerID `json:"answer_id"`
	Asked    string         `json:"asked"`
	At       time.Time      `json:"at"`
	Outcome  agent.Outcome  `json:"outcome"`
	Corrects agent.AnswerID `json:"corrects,omitempty"`
	// Rating is the asker's own.
	Rating Rating `json:"rating,omitempty"`
	// Verified names the active verified query or definition that it was approved as, or rests on.
	Verified string `json:"verified,omitempty"`
	Shared   bool   `json:"shared,omitempty"`
}
