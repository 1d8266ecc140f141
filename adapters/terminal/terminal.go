package terminal

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"footnote/adapters"
	"footnote/adapters/internal/message"
	"footnote/internal/textfile"
)

// Config says who is at the terminal, and what it is connected to.
type Config struct {
	// Person names the user, whose choices outlast the conversation.
	Person, Role string
	In           io.Reader
	Out          io.Writer
	// Interactive adds a greeting, a prompt and a placeholder, and Styled
	// adds bold and faint type.
	Interactive, Styled bool
	// Folder is where files are saved.
	Folder string
}

// A Terminal is one person's conversation. Commands such as /sql stand in for
// the buttons and reactions of the last answer.
type Terminal struct {
	config  Config
	session string
	writing sync.Mutex // statuses come from several goroutines

	working  adapters.Ref // the placeholder now on the screen
	last     adapters.Ref // the last answer
	buttons  []message.Button
	vote     adapters.Gesture // on the last answer
	approved adapters.Ref     // the answer that was last approved
}

// New returns a terminal at the start of a new conversation.
func New(config Config) *Terminal { return &Terminal{config: config, session: rand.Text()} }

// Traits implements adapters.Platform.
func (t *Terminal) Traits() adapters.Traits {
	return adapters.Traits{Name: "terminal", Room: room, Reset: "type /reset", Reply: "type", Approve: "type /approve", Withdraw: "type /withdraw", Usage: []string{
		`Follow up with "and for Spain?" or "by month instead".`,
		"After an answer: /sql, /why, /csv, /think, and /good, /bad or /unrate.",
		`To teach me: "reason: …" or "sql: SELECT …" after a wrong answer, /approve after a right one, and /withdraw to undo that.`,
		"At any time: /help, /sources, /schedules, /stop, /reset, /quit.",
	}, Schedules: "It runs while bot chat is open, and the latest run that was missed is made up when you are back."}
}

// Identify implements adapters.Platform.
func (t *Terminal) Identify(context.Context, adapters.Event) (adapters.Identity, error) {
	return adapters.Identity{Role: t.config.Role}, nil
}

// Run holds the conversation until the input or ctx ends.
func (t *Terminal) Run(ctx context.Context, flow *adapters.Flow) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	lines, failure := read(ctx, t.config.In, func() {
		if err := flow.Receive(ctx, t.event(adapters.Stopped)); err != nil {
			t.decorate("I could not stop: " + err.Error() + "\n")
		}
	})
	t.decorate("Ask a question about your data. /help shows what you can ask, and /quit leaves.\n\n")
	polls := time.Tick(pollEvery)
	t.decorate("> ")
	for {
		select {
		case <-polls:
			if err := flow.RunDue(ctx, t.event(adapters.Due)); err != nil && ctx.Err() == nil {
				t.decorate("I could not run a schedule: " + err.Error() + "\n")
			}
		case <-ctx.Done():
			t.decorate("\n")
			return nil
		case err := <-failure:
			t.decorate("\n")
			return err
		case line := <-lines:
			if line == "/quit" || line == "/exit" || line == "quit" || line == "exit" {
				return nil
			}
			if err := t.hear(ctx, flow, line); err != nil && ctx.Err() == nil {
				return err
			}
			t.decorate("> ")
		}
	}
}

// pollEvery is how often the person's schedules are looked at.
const pollEvery = time.Second

// read sends lines from a goroutine, since a read cannot be interrupted. At
// the end of the input it sends nil as the failure. /stop does not wait its turn.
func read(ctx context.Context, in io.Reader, stop func()) (<-chan string, <-chan error) {
	lines, failure := make(chan string), make(chan error, 1)
	go func() {
		for reader := bufio.NewReader(in); ; {
			text, err := reader.ReadString('\n')
			for line := range strings.SplitSeq(strings.TrimSuffix(text, "\r\n"), "\r") {
				line = strings.TrimSpace(textfile.Input([]byte(line)))
				if line == "/stop" {
					stop()
					continue
				}
				select {
				case lines <- line:
				case <-ctx.Done():
					return
				}
			}
			if errors.Is(err, io.EOF) {
				failure <- nil
				return
			} else if err != nil {
				failure <- fmt.Errorf("read the input: %w", err)
				return
			}
		}
	}()
	return lines, failure
}

func (t *Terminal) event(kind adapters.Kind) adapters.Event {
	return adapters.Event{
		Platform: "terminal", ID: rand.Text(), Kind: kind, Person: t.config.Person, At: time.Now(),
		Place: adapters.Place{Channel: t.config.Person, Thread: t.session, Direct: true},
	}
}

func (t *Terminal) hear(ctx context.Context, flow *adapters.Flow, line string) error {
	command, isCommand := strings.CutPrefix(line, "/")
	switch {
	case line == "":
		return nil
	case line == "/schedules":
		return flow.Handle(ctx, adapters.Say(t.event(adapters.Said), "my schedules"))
	case !isCommand, command == "help", command == "sources", command == "reset":
		return flow.Handle(ctx, adapters.Say(t.event(adapters.Said), command))
	}
	gesture, isRating := map[string]adapters.Gesture{"good": adapters.Good, "bad": adapters.Bad, "unrate": ""}[command]
	switch reason, explained := strings.CutPrefix(command, "bad "); {
	case t.last == (adapters.Ref{}) && (isRating || explained):
		return t.show(message.Say("There is no answer to rate yet."))
	case t.last == (adapters.Ref{}) && command == "approve":
		return t.show(message.Say("There is no answer to approve yet."))
	case isRating:
		return t.rate(ctx, flow, gesture)
	case explained:
		e := adapters.Say(t.event(adapters.Said), "reason: "+reason)
		e.Subject, t.vote = t.last, adapters.Bad
		return flow.Handle(ctx, e)
	case command == "approve":
		t.approved = t.last
		return t.react(ctx, flow, adapters.Reacted, adapters.Approve, t.last)
	}
	for _, button := range t.buttons {
		if commandOf(button) == command {
			return flow.Handle(ctx, adapters.Click(t.event(adapters.Clicked), button.Value))
		}
	}
	if approved := t.approved; command == "withdraw" && approved != (adapters.Ref{}) {
		t.approved = adapters.Ref{}
		return t.react(ctx, flow, adapters.Unreacted, adapters.Approve, approved)
	}
	return t.show(message.Say(message.Clip(line, 40) + " does nothing just now; /help lists the commands."))
}

// commandOf returns the word that presses a button.
func commandOf(button message.Button) string {
	command, _, _ := strings.Cut(button.Value, ":")
	return command
}

// rate replaces the last answer's rating with gesture, or with none.
func (t *Terminal) rate(ctx context.Context, flow *adapters.Flow, gesture adapters.Gesture) error {
	if gesture != t.vote {
		if err := errors.Join(t.react(ctx, flow, adapters.Unreacted, t.vote, t.last), t.react(ctx, flow, adapters.Reacted, gesture, t.last)); err != nil {
			return err
		}
	}
	t.vote = gesture
	return t.show(message.Say("Noted."))
}

func (t *Terminal) react(ctx context.Context, flow *adapters.Flow, kind adapters.Kind, gesture adapters.Gesture, to adapters.Ref) error {
	e := t.event(kind)
	e.Subject, e.Text = to, string(gesture)
	return flow.Handle(ctx, e)
}

// Post implements adapters.Platform.
func (t *Terminal) Post(ctx context.Context, e adapters.Event, _ adapters.Reach, m message.Message) (adapters.Ref, error) {
	ref := adapters.Ref{Channel: t.session, Message: rand.Text()}
	if e.Kind == adapters.Due { // it interrupts the prompt, and is then the last answer
		defer t.decorate("> ")
		t.working = ref
		return ref, t.Edit(ctx, ref, m)
	}
	if !m.Interim {
		return ref, t.show(m)
	}
	t.working = ref
	t.decorate(m.Summary())
	return ref, nil
}

// statusWidth is wider than any status, so that each covers the one before.
const statusWidth = 60

// WatchStatus implements adapters.StatusWatcher.
func (t *Terminal) WatchStatus(_ adapters.Event, status string) {
	t.decorate(fmt.Sprintf("\r%-*s", statusWidth, status+"… (/stop ends it) "))
}

// Edit implements adapters.Platform. Only the placeholder can be replaced;
// what has scrolled by stays as it was.
func (t *Terminal) Edit(_ context.Context, ref adapters.Ref, m message.Message) error {
	if ref != t.working {
		return nil
	}
	t.decorate("\r" + strings.Repeat(" ", statusWidth) + "\r\n")
	t.working, t.last, t.buttons, t.vote = adapters.Ref{}, adapters.Ref{}, nil, ""
	if m.Rateable() {
		t.last, t.buttons = ref, m.Buttons
		var commands []string
		for _, button := range m.Buttons {
			commands = append(commands, "/"+commandOf(button))
		}
		if query, ok := m.Answer.Verifiable(); ok && query.ID == "" {
			commands = append(commands, "/approve")
		}
		m.Add(message.Small, strings.Join(append(commands, "/good", "/bad"), " "))
	}
	return t.show(m)
}

func (t *Terminal) show(m message.Message) error {
	for _, file := range m.Files {
		if path, err := t.save(file); err != nil {
			m.Add(message.Warning, fmt.Sprintf("I could not save %s (%v); start me in a folder that you can write to.", file.Name, err))
		} else {
			m.Add(message.Body, "Saved as "+path)
		}
	}
	render := message.Part.String
	if t.config.Styled {
		render = styled
	}
	_, err := fmt.Fprint(t.config.Out, message.Join(m.Parts, render), "\n\n")
	return err
}

// save writes a file under a name that is not yet taken.
func (t *Terminal) save(file message.File) (string, error) {
	extension := filepath.Ext(file.Name)
	path := filepath.Join(t.config.Folder, file.Name)
	for n := 2; ; n++ {
		out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			_, err = out.Write(file.Data)
			return path, errors.Join(err, out.Close())
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		path = filepath.Join(t.config.Folder, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(file.Name, extension), n, extension))
	}
}

const bold, dim, yellow, plain = "\x1b[1m", "\x1b[2m", "\x1b[33m", "\x1b[0m"

func styled(part message.Part) string {
	code, ok := map[message.Style]string{message.Heading: bold, message.Small: dim, message.Warning: yellow}[part.Style]
	if !ok {
		return part.String()
	}
	return code + part.String() + plain
}

// decorate writes what only a person at a screen needs. If it is lost, the
// next answer reports the fault.
func (t *Terminal) decorate(text string) {
	if t.config.Interactive {
		t.writing.Lock()
		defer t.writing.Unlock()
		fmt.Fprint(t.config.Out, text)
	}
}
