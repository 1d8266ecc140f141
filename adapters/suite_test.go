package adapters_test

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"footnote/adapters/internal/flowtest"
	"footnote/adapters/terminal"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
	"footnote/internal/testkit/redistest"
	"footnote/internal/testkit/slacktest"
)

// A stage is one bot on one platform, as a conversation sees it.
type stage struct {
	*testing.T
	*flowtest.Bot
	chattest.Chat
	*chattest.Board
	// start starts a process of the bot.
	start func() (stop func())
	// thread is where the last question went.
	channel, thread string
	// role is that of the person at the terminal, if not analyst.
	role string
}

func TestOnEmbeddedState(t *testing.T) { t.Parallel(); everywhere(t, "") }
func TestOnRedis(t *testing.T)         { t.Parallel(); everywhere(t, redistest.Start(t).URL()) }

// everywhere holds every conversation on every platform.
func everywhere(t *testing.T, redisURL string) {
	onSlack := func(socket bool) func(*stage) {
		return func(s *stage) {
			server := slacktest.Start(s.T)
			s.Chat, s.start = server, func() func() { return s.OnSlack(server, socket) }
		}
	}
	for platform, set := range map[string]func(*stage){
		"slack-socket": onSlack(true),
		"slack-http":   onSlack(false),
		"discord": func(s *stage) {
			server := discordtest.Start(s.T)
			s.Chat, s.start = server, func() func() { return s.OnDiscord(server, true) }
		},
		"terminal": func(s *stage) {
			screen := &screen{stage: s, board: chattest.NewBoard(s.T)}
			s.Chat, s.start = screen, screen.start
		},
	} {
		conversations := slices.Concat(alone, withTheAgent, inCompany, withTheAgentInCompany, teaching, throughFaults, scheduling, schedulingInCompany)
		if platform == "terminal" {
			conversations = slices.Concat(alone, withTheAgent, scheduling) // it has one person, and no delivery to go wrong
		}
		// Conversations mostly wait, so more go on at once than there are cores.
		var running sync.WaitGroup
		room := make(chan struct{}, 4)
		for _, converse := range conversations {
			name := runtime.FuncForPC(reflect.ValueOf(converse).Pointer()).Name()
			room <- struct{}{}
			running.Go(func() {
				defer func() { <-room }()
				t.Run(platform+"/"+name[strings.LastIndex(name, ".")+1:], func(t *testing.T) {
					s := &stage{T: t, Bot: flowtest.New(t, redisURL)}
					set(s)
					s.Board = s.Seen()
					converse(s)
				})
			})
		}
		running.Wait()
	}
}

const (
	analyst, colleague, manager, guest = chattest.Analyst, chattest.Colleague, chattest.Manager, chattest.Guest
	general, finance, shared           = chattest.General, chattest.Finance, chattest.Shared
)

// ask mentions the bot in a channel, which starts a thread.
func (s *stage) ask(person, channel, text string) {
	s.Helper()
	s.channel, s.thread = channel, s.Say(chattest.Words{Person: person, Channel: channel, Text: text, Mention: chattest.Bot})
}

// reply writes in the thread, and mentions nobody.
func (s *stage) reply(person, text string) { s.Helper(); s.mention(person, "", text) }

func (s *stage) mention(person, whom, text string) {
	s.Helper()
	s.Say(chattest.Words{Person: person, Channel: s.channel, Thread: s.thread, Text: text, Mention: whom})
}

func (s *stage) whisper(person, text string) {
	s.Helper()
	s.Say(chattest.Words{Person: person, Text: text})
}

// settle returns once everything said in the thread has been dealt with.
func (s *stage) settle() {
	s.Helper()
	s.mention(analyst, chattest.Bot, "thanks")
	s.Await("You're welcome")
}

func (s *stage) lastQuestion() agent.Question {
	asked := s.Agent.Asked()
	return asked[len(asked)-1]
}

func (s *stage) lastLogged() agent.Answer {
	s.Helper()
	for entry, err := range s.Config.Answers.Entries(s.Context(), feedback.Filter{Unrated: true}) {
		flowtest.Must(s, err)
		return entry.Answer
	}
	s.Fatal("no answer is logged")
	return agent.Answer{}
}

func (s *stage) expect(what string, got, want any) {
	s.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// nobodyElseSees fails if text has been shown to anyone but person.
func (s *stage) nobodyElseSees(person, text string) {
	s.Helper()
	for _, m := range s.All() {
		if m.OnlyFor != person && strings.Contains(m.Text+fmt.Sprint(m.Files), text) {
			s.Errorf("%q is shown to others: %+v", text, m)
		}
	}
}

func (s *stage) atTerminal() bool { _, ok := s.Chat.(*screen); return ok }

// A screen is the terminal as a chat: what is written is a message, and
// commands are its buttons and reactions.
type screen struct {
	chattest.Chat // what a terminal lacks is never called
	stage         *stage
	board         *chattest.Board
	keyboard      *bufio.Writer
	folder        string
}

func (c *screen) start() func() {
	in, keys := io.Pipe()
	c.keyboard, c.folder = bufio.NewWriter(keys), c.stage.TempDir()
	session := terminal.New(terminal.Config{Person: analyst, Role: cmp.Or(c.stage.role, access.AnalystRole), In: in, Out: c, Folder: c.folder})
	flow := c.stage.Flow(session)
	var running sync.WaitGroup
	running.Go(func() {
		if err := session.Run(c.stage.Context(), flow); err != nil {
			c.stage.Error(err)
		}
	})
	stop := func() { keys.Close(); running.Wait() }
	c.stage.Cleanup(stop)
	return stop
}

func (c *screen) Write(text []byte) (int, error) {
	m := chattest.Message{ID: fmt.Sprint(len(c.board.All())), Text: string(text), OnlyFor: analyst, Files: map[string]string{}}
	if _, path, ok := strings.Cut(m.Text, "Saved as "); ok {
		data, err := os.ReadFile(strings.TrimSpace(path))
		if err != nil {
			return 0, err
		}
		m.Files[filepath.Base(strings.TrimSpace(path))] = string(data)
	}
	c.board.Add(m)
	return len(text), nil
}

func (c *screen) Seen() *chattest.Board { return c.board }

func (c *screen) Say(words chattest.Words) string {
	fmt.Fprintln(c.keyboard, words.Text)
	flowtest.Must(c.stage, c.keyboard.Flush())
	return ""
}

func (c *screen) Command(_, _, text string) { c.Say(chattest.Words{Text: "/" + text}) }

func (c *screen) Click(_ string, _ chattest.Message, label string) {
	keys := map[string]string{"SQL": "/sql", "Why": "/why", "CSV": "/csv", "Think": "/think", "by spend": "1", "by orders": "2"}
	c.Say(chattest.Words{Text: keys[label]})
}

func (c *screen) React(_ string, _ chattest.Message, emoji string, add bool) {
	command := map[string]string{"👍🏽": "/good", "👎": "/bad", "📌": "/approve"}[emoji]
	if !add {
		command = map[bool]string{true: "/withdraw", false: "/unrate"}[emoji == "📌"]
	}
	c.Say(chattest.Words{Text: command})
}
