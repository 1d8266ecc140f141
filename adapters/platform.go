package adapters

import (
	"context"
	"errors"
	"time"

	"footnote/adapters/internal/message"
	"footnote/agent"
)

// A Platform is a place where people talk to the bot. It translates and
// renders; what to say, and to whom, is the Flow's business.
type Platform interface {
	Traits() Traits
	// Identify says who caused an event and who can read where it happened.
	// For a click or a Due event it must say how things are now, not how they were cached.
	Identify(ctx context.Context, e Event) (Identity, error)
	// Post sends a message in reply to an event. If one with the same
	// Once.Key is out already, it returns that instead, where it can tell.
	Post(ctx context.Context, e Event, to Reach, m message.Message) (Ref, error)
	// Edit replaces a message that was posted Here or Direct.
	Edit(ctx context.Context, ref Ref, m message.Message) error
}

// A Watcher is a Platform that shows how work on a question is going.
type Watcher interface {
	// Watch is told of each step as it ends. It must not block.
	Watch(e Event, step agent.Step)
}

// A StatusWatcher is a Platform that shows what is being done by its own means.
// On others the placeholder says it, above a Stop button.
type StatusWatcher interface {
	// WatchStatus is told what is about to be done. It must not block, and calls
	// may come at once.
	WatchStatus(e Event, status string)
}

// An Indicator is a Platform with its own sign that the bot is at work.
type Indicator interface {
	Indicate(ctx context.Context, e Event, busy bool)
}

// A Notifier is a Platform on which an edit goes unnoticed.
type Notifier interface {
	// Notify says text to the event's person beside a reply, so that they are alerted.
	Notify(ctx context.Context, e Event, reply Ref, text string) error
}

// A Historian is a Platform on which people also talk to each other.
type Historian interface {
	// Before returns what people, and no bots, wrote just before an event, oldest
	// first: in its thread, or else in its channel since a time.
	Before(ctx context.Context, e Event, since time.Time) ([]agent.Remark, error)
}

// A Suggester is a Platform that offers questions to someone who opens the bot.
type Suggester interface {
	Suggest(ctx context.Context, e Event, questions []string) error
}

// ErrUndeliverable marks an error of Post or Edit that trying again will not
// fix, as when the message is gone or the bot may not write there.
var ErrUndeliverable = errors.New("the message cannot be delivered")

// Traits are the ways in which platforms differ.
type Traits struct {
	// Name is the prefix of its people and channels, as in "slack:U012AB".
	Name string
	// Room is how much of a result a table shows.
	Room message.Room
	// Attaches is set where answers come with charts and files.
	Attaches bool
	// OnlyPrivate is set where no answer is public.
	OnlyPrivate bool
	// Usage tells people how to talk to the bot there.
	Usage []string
	// These finish sentences on how to do a thing there, as in "use /reset",
	// "reply in the thread with" and "remove the reaction".
	Reset, Reply, Withdraw string
	// Approve is such a phrase too, where approving is not a reaction.
	Approve string
	// Schedules says where scheduled answers appear, if they are not simply posted.
	Schedules string
}

// A Reach says who is to read a message.
type Reach int

// The reaches.
const (
	// Here is where the event happened. For a Private event, only its person
	// reads it.
	Here Reach = iota
	// Aside is for a passing remark to the event's person. It is sure to be
	// theirs alone only when the event is a click or Private.
	Aside
	// Direct is a direct message to the event's person.
	Direct
)

// An Identity is what a platform knows of an event's person and place.
type Identity struct {
	// Name is what people call the person.
	Name string
	// Groups are the person's user groups or roles.
	Groups []string
	// Outsider is set for a guest or a stranger, who may ask only if a role
	// names them.
	Outsider bool
	// Role, when set, is the person's role whatever the directory says.
	Role string
	// Channel is the channel whose role applies: for a thread, its parent.
	Channel string
	// Exposed is set when outsiders may be reading the channel.
	Exposed bool
}

// An Event is something that a person did. Its ids are the platform's own.
// Events wait in the inbox as JSON, so fields may be added but not renamed.
type Event struct {
	Platform string `json:"platform"`
	// ID is the same for every delivery and every edit of one act.
	ID     string `json:"id"`
	Kind   Kind   `json:"kind"`
	Person string `json:"person"`
	Place  Place  `json:"place"`
	// Text is the words without markup, the button's value, or the emoji.
	Text string `json:"text"`
	// Files came with the message.
	Files []Attachment `json:"files,omitempty"`
	// Calls, when set, ask for tools in place of an answer. Only Handle takes them.
	Calls []agent.ToolCall `json:"-"`
	// Subject is the message that was reacted to or replied to.
	Subject Ref `json:"subject,omitzero"`
	// Database, when set, is the only source to consult.
	Database string `json:"database,omitempty"`
	// MaxRows, when set, lowers the row cap.
	MaxRows int `json:"max_rows,omitempty"`
	// Private is set when the person wants replies for their eyes only.
	Private bool `json:"private,omitempty"`
	// ToOthers is set when the words mention or reply to other people.
	ToOthers bool `json:"to_others,omitempty"`
	// At is when it happened, or else when it was received.
	At time.Time `json:"at,omitzero"`
	// Token is the platform's own means of replying, if the event brought one.
	Token string `json:"token,omitempty"`
	// Name and Groups are the person's, if the event brought them.
	Name   string   `json:"name,omitempty"`
	Groups []string `json:"groups,omitzero"`
}

// A Kind is a kind of Event.
type Kind string

// The kinds of event.
const (
	Said      Kind = "said"      // a mention or a direct message
	Overheard Kind = "overheard" // a message in a thread, which may or may not be for the bot
	Commanded Kind = "commanded" // a slash command, whose words others do not see
	Clicked   Kind = "clicked"
	Reacted   Kind = "reacted"
	Unreacted Kind = "unreacted"
	Cleared   Kind = "cleared" // everyone's reactions were removed: those with the emoji, or all
	Stopped   Kind = "stopped" // the person wants no more work on what they asked in this place
	Opened    Kind = "opened"  // the person looked at their direct messages with the bot
	Due       Kind = "due"     // one of the person's schedules is to run
)

// A Place is where an event happened.
type Place struct {
	Space   string `json:"space,omitempty"` // the server or workspace
	Channel string `json:"channel"`
	// Thread is the thread in which to reply, which may not exist yet.
	Thread string `json:"thread,omitempty"`
	// Direct is set in a direct conversation with the bot.
	Direct bool `json:"direct,omitempty"`
}

// A Ref finds a message.
type Ref struct {
	Channel string `json:"channel"`
	Message string `json:"message"`
	// Detail is whatever else the platform needs to edit it.
	Detail string `json:"detail,omitempty"`
}

// qualify turns one of the platform's ids into the form that roles and the
// log use.
func (e Event) qualify(id string) string { return e.Platform + ":" + id }

func (e Event) who() string { return e.qualify(e.Person) }

func (e Event) messageKey(ref Ref) string { return e.qualify(ref.Channel + "/" + ref.Message) }

func (e Event) isReaction() bool {
	return e.Kind == Reacted || e.Kind == Unreacted || e.Kind == Cleared
}

// conversation names the conversation that the event belongs to. A thread is
// shared by all in it. Outside threads, each person has their own in each
// channel, and one for all that only they read.
func (e Event) conversation(private bool) string {
	switch {
	case e.Place.Thread != "" && (e.Place.Direct || !private):
		return e.qualify(e.Place.Channel + "/" + e.Place.Thread)
	case e.Place.Direct || private:
		return e.qualify("@" + e.Person)
	}
	return e.qualify(e.Place.Channel + "/@" + e.Person)
}
