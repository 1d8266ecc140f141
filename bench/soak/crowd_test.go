//go:build linux

package soak

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"footnote/feedback"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
)

// A style is a way of asking.
type style int

const (
	inThread style = iota // each question after the answer to the last
	byCommand
	directly // all questions at once
)

// A visit is one person's conversation, in a channel that is theirs alone.
type visit struct {
	platform string
	chat     chattest.Chat
	style    style
	person   string
	// questions are the numbers to ask, and ratings the emoji for each answer, if any.
	questions []int
	ratings   []string

	// acknowledged counts the questions that the bot has taken on. A Discord
	// message has no acknowledgement, so it counts once it is sent.
	acknowledged int
	rated        map[string]feedback.Rating // by the message's key

	mu       sync.Mutex
	messages []chattest.Message
	changed  chan struct{}
}

func (v *visit) room() string { return chattest.Rooms + v.person }

// A crowd visits the bot, and keeps account of what each visitor sees.
type crowd struct {
	*rig
	visits   []*visit
	byPlace  sync.Map
	visiting sync.WaitGroup
	present  atomic.Int64
	asked    int

	mu    sync.Mutex
	waits []time.Duration
}

func (r *rig) newCrowd() *crowd {
	c := &crowd{rig: r}
	for _, chat := range []chattest.Chat{r.slack, r.discord} {
		chat.Seen().Watch(func(m chattest.Message) {
			place := m.Channel
			if place == "" {
				place = chattest.Rooms + m.OnlyFor
			}
			if v, ok := c.byPlace.Load(place); ok {
				v.(*visit).see(m)
			} else {
				r.Errorf("a message went where nobody asked: %+v", m)
			}
		})
	}
	return c
}

// send starts a visit with as many questions as ratings.
func (c *crowd) send(ctx context.Context, onSlack bool, how style, ratings ...string) {
	v := &visit{
		platform: "discord", chat: c.discord, style: how, person: fmt.Sprint(100_000 + len(c.visits)), ratings: ratings,
		rated: map[string]feedback.Rating{}, changed: make(chan struct{}, 1),
	}
	if onSlack {
		v.platform, v.chat = "slack", c.slack
	}
	for range ratings {
		c.asked++
		v.questions = append(v.questions, 1000+c.asked)
	}
	c.visits = append(c.visits, v)
	c.byPlace.Store(v.room(), v)
	c.present.Add(1)
	c.visiting.Go(func() {
		defer c.present.Add(-1)
		c.converse(ctx, v)
	})
}

// warmUp has a question with a chart, and four without, answered on each platform.
func (c *crowd) warmUp() {
	ctx, cancel := context.WithTimeout(c.Context(), 2*chattest.Patience)
	defer cancel()
	for _, onSlack := range []bool{true, false} {
		c.send(ctx, onSlack, directly, make([]string, 5)...)
	}
	c.visiting.Wait()
	must(c, ctx.Err())
}

func (c *crowd) converse(ctx context.Context, v *visit) {
	began, thread := time.Now(), ""
	if v.style == directly {
		for _, n := range v.questions {
			v.chat.Say(chattest.Words{Person: v.person, Text: question(n)})
		}
		v.acknowledged = len(v.questions)
	}
	for i, n := range v.questions {
		switch {
		case v.style == directly:
		case v.style == inThread:
			thread = v.chat.Say(chattest.Words{Person: v.person, Channel: v.room(), Thread: thread, Text: question(n), Mention: chattest.Bot})
		case v.platform == "slack":
			v.chat.Command(v.person, v.room(), question(n))
		case !c.discord.AskOnce(v.person, v.room(), question(n)):
			v.questions = v.questions[:i+1]
			return
		}
		v.acknowledged = max(v.acknowledged, i+1)
		reply, ok := v.await(ctx, i)
		if !ok {
			v.questions = v.questions[:v.acknowledged]
			return
		}
		c.mu.Lock()
		c.waits, began = append(c.waits, time.Since(began)), time.Now()
		c.mu.Unlock()
		if v.ratings[i] != "" && strings.Contains(reply.Text, ticket(n)) && !reply.Ephemeral {
			v.rate(reply, v.ratings[i])
		}
		if thread != "" && reply.Thread != thread { // a notice need not open the thread
			v.questions = v.questions[:i+1]
			return
		}
	}
}

func (v *visit) see(m chattest.Message) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if i := slices.IndexFunc(v.messages, chattest.WithID(m.ID)); i >= 0 {
		v.messages[i] = m
	} else {
		v.messages = append(v.messages, m)
	}
	select {
	case v.changed <- struct{}{}:
	default:
	}
}

func unfinished(m chattest.Message) bool {
	return m.Text == "" || strings.Contains(m.Text, "Looking into it")
}

func (v *visit) seen() []chattest.Message {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.messages)
}

// await returns the visit's i-th reply, counting from 0.
func (v *visit) await(ctx context.Context, i int) (chattest.Message, bool) {
	for {
		if replies := slices.DeleteFunc(v.seen(), unfinished); i < len(replies) {
			return replies[i], true
		}
		select {
		case <-v.changed:
		case <-ctx.Done():
			return chattest.Message{}, false
		}
	}
}

func (v *visit) rate(m chattest.Message, emoji string) {
	v.chat.React(v.person, m, emoji, true)
	rating := feedback.Up
	if emoji == "👎" {
		rating = feedback.Down
	}
	v.rated[v.keyOf(m)] = rating
}

// keyOf names a message as the answer log does.
func (v *visit) keyOf(m chattest.Message) string {
	var channel string
	switch {
	case v.platform == "slack" && v.style == directly:
		channel = "D" + v.person
	case v.platform == "slack":
		channel = "C" + m.Channel
	case v.style == directly:
		channel = discordtest.DirectPrefix + v.person
	default:
		channel = cmp.Or(m.Thread, m.Channel)
	}
	return v.platform + ":" + channel + "/" + m.ID
}
