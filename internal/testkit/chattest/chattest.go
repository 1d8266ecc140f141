// Package chattest is what the local Slack and Discord servers have in
// common: the people in them, what those can do, and what they see.
package chattest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The people, channels and groups of every server. Slack puts U, C or S in front.
const (
	Analyst   = "101"
	Colleague = "102"
	Manager   = "103" // at first the only one in Managers
	Guest     = "104" // a guest in Slack; in none of the bot's servers on Discord

	General = "201"
	Finance = "202"
	Shared  = "203" // shared with another company; on Discord, in another server

	Managers = "301"
)

// Rooms starts the ids of any number of further channels.
const Rooms = "77"

// Patience is how long a test waits for something that should happen.
const Patience = time.Minute

// A Chat is a platform as its people use it.
type Chat interface {
	// Say sends a message, and returns the thread in which it is answered.
	Say(Words) (thread string)
	// Repeat delivers the last message again: retried, and then edited.
	Repeat()
	// Command uses the slash command.
	Command(person, channel, text string)
	Click(person string, on Message, label string)
	// React adds or removes 👍, 👍🏽, 👎, 📌, ✅ or 🎉.
	React(person string, on Message, emoji string, add bool)
	// SetManagers replaces the members of Managers.
	SetManagers(people ...string)
	// FailWith answers the next n requests to write a message with an HTTP status.
	FailWith(n, status int)
	// LoseReplies carries out the next n requests to write a message, but
	// hangs up or answers 500, in turn.
	LoseReplies(n int)
	// Drop breaks the bot's connection.
	Drop()
	Seen() *Board
}

// Words are a person's message.
type Words struct {
	Person string
	// Channel is empty for a direct message, and Thread for a new one.
	Channel, Thread string
	Text            string
	// Mention is whom the message mentions: Bot, a person or nobody.
	Mention string
	Files   []File
}

// Bot is the bot's own id.
const Bot = "900"

// A Message is one of the bot's, as it stands.
type Message struct {
	ID, Channel, Thread string
	// OnlyFor is the person who alone sees a direct or ephemeral message.
	OnlyFor   string
	Ephemeral bool
	// Text is all that a reader sees, without markup.
	Text      string
	Buttons   []Button
	Reactions []string
	Files     map[string]string
}

var readyNotice = regexp.MustCompile(`^<@\w+> Your answer is ready\.$`)

// IsReadyNotice reports whether text is the one message that may mention someone.
func IsReadyNotice(text string) bool { return readyNotice.MatchString(text) }

// A Button is a label, and the value that pressing it sends.
type Button struct{ Label, Value string }

// A Board holds the bot's messages.
type Board struct {
	t        testing.TB
	mu       sync.Mutex
	messages []Message
	awaited  map[string]bool
	watch    func(Message)
	acks     []time.Duration
}

// NewBoard returns an empty board.
func NewBoard(t testing.TB) *Board {
	return &Board{t: t, awaited: map[string]bool{}, watch: func(Message) {}}
}

// Watch has each new or changed message shown to watch, which must not use the board.
func (b *Board) Watch(watch func(Message)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.watch = watch
}

// Acknowledged notes how long the bot took to acknowledge what a person did.
func (b *Board) Acknowledged(after time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.acks = append(b.acks, after)
}

// Acks returns the times noted since the last call.
func (b *Board) Acks() (acks []time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	acks, b.acks = b.acks, nil
	return acks
}

// Add shows a new message.
func (b *Board) Add(m Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.messages = append(b.messages, m)
	b.watch(m)
}

// Change alters the last message that matches, and reports whether one did.
func (b *Board) Change(matches func(Message) bool, change func(*Message)) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, m := range slices.Backward(b.messages) {
		if matches(m) {
			m.Reactions, m.Files = slices.Clone(m.Reactions), maps.Clone(m.Files)
			change(&m)
			b.messages[i] = m
			b.watch(m)
			return true
		}
	}
	return false
}

// Remove deletes a message, as a moderator might.
func (b *Board) Remove(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.messages = slices.DeleteFunc(b.messages, WithID(id))
}

// WithID matches one message.
func WithID(id string) func(Message) bool { return func(m Message) bool { return m.ID == id } }

// All returns the messages, oldest first.
func (b *Board) All() []Message {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.messages)
}

// Count returns how many messages hold text.
func (b *Board) Count(text string) int {
	return len(slices.DeleteFunc(b.All(), func(m Message) bool { return !strings.Contains(m.Text, text) }))
}

// Await waits for a message that holds all of texts, and that no earlier call returned.
func (b *Board) Await(texts ...string) Message {
	b.t.Helper()
	found := b.Until(fmt.Sprintf("a message with %q", texts), func(m Message) bool {
		return !b.awaited[m.ID] && !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(m.Text, text) })
	})
	b.awaited[found.ID] = true
	return found
}

// File waits for an attachment, and returns it with its message.
func (b *Board) File(name string) (string, Message) {
	b.t.Helper()
	m := b.Until("the file "+name, func(m Message) bool { return m.Files[name] != "" && !b.awaited[m.ID+name] })
	b.awaited[m.ID+name] = true
	return m.Files[name], m
}

// Until waits for a message that matches.
func (b *Board) Until(what string, matches func(Message) bool) Message {
	b.t.Helper()
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		all := b.All()
		if i := slices.IndexFunc(all, matches); i >= 0 {
			return all[i]
		}
	}
	for _, m := range b.All() {
		b.t.Logf("in %s/%s for %q: %.1000s", m.Channel, m.Thread, m.OnlyFor, m.Text)
	}
	b.t.Fatalf("never saw %s", what)
	return Message{}
}

// Value returns the value of the button whose label holds label.
func (b *Board) Value(on Message, label string) string {
	b.t.Helper()
	for _, button := range on.Buttons {
		if strings.Contains(button.Label, label) {
			return button.Value
		}
	}
	b.t.Fatalf("no button %q among %v", label, on.Buttons)
	return ""
}

// Eventually waits until something holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened:", what)
		}
	}
}
