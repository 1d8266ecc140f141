package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"footnote/feedback"
	feedbacksqlite "footnote/feedback/sqlite"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
	"footnote/internal/testkit/redistest"
	"footnote/internal/testkit/slacktest"
	"footnote/internal/testkit/testenv"
)

// TestServe drives the built binary, with its real agent, as a team would.
func TestServe(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the tests send signals")
	}
	binary := filepath.Join(t.TempDir(), "bot")
	if out, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "build", "-ldflags=-s -w", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, test := range map[string]func(*deployment){
		"mention to rating by Socket Mode": func(d *deployment) { d.mentionToRating(d.onSlack(true), "slack:C%[1]s/%[2]s") },
		"mention to rating by HTTP":        func(d *deployment) { d.mentionToRating(d.onSlack(false), "slack:C%[1]s/%[2]s") },
		"mention to rating on Discord":     func(d *deployment) { d.mentionToRating(d.onDiscord(), "discord:%[3]s/%[2]s") },
		"killed on embedded state":         func(d *deployment) { d.killedWhileAskingBack(d.onSlack(true)) },
		"killed on Redis": func(d *deployment) {
			d.configure("redis: {url: %q}", redistest.Start(d).URL())
			d.killedWhileAskingBack(d.onDiscord())
		},
		"killed while the model stalls": (*deployment).killedWhileTheModelStalls,
		"killed between two steps":      (*deployment).killedBetweenSteps,
		"wrong tokens":                  (*deployment).wrongTokens,
		"the terminal":                  (*deployment).terminal,
		"MCP":                           (*deployment).mcp,
		"SIGHUP":                        (*deployment).hangUp,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := &deployment{T: t, binary: binary, dir: t.TempDir(), address: fmt.Sprint("127.0.0.1:", testenv.FreePort(t))}
			d.configure("http: {listen: %q}\nchat: {takeover_after: 3s}", d.address)
			test(d)
		})
	}
}

// A deployment is a folder with a configuration, in which the binary runs.
type deployment struct {
	*testing.T
	binary, dir, address string
	config               string
	// connected, when set, counts the times that the bot has connected.
	connected func() int
}

func (d *deployment) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *deployment) write(name, text string) {
	d.check(os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o600))
}

func (d *deployment) configure(format string, args ...any) {
	d.config += fmt.Sprintf(format, args...) + "\n"
	d.write("config.yaml", d.config)
}

func (d *deployment) onSlack(socket bool) chattest.Chat {
	server := slacktest.Start(d)
	transport := "app_token: " + slacktest.AppToken
	if !socket {
		transport = "signing_secret: " + slacktest.SigningSecret
		server.DeliverTo("http://" + d.address)
	}
	d.configure("slack: {bot_token: %s, %s, api_url: %q}", slacktest.BotToken, transport, server.URL)
	return server
}

func (d *deployment) onDiscord() chattest.Chat {
	server := discordtest.Start(d)
	d.connected = server.Logins
	d.configure("discord: {token: %s, guilds: [%s], message_content: true, api_url: %q}", discordtest.Token, discordtest.Guild, server.URL)
	return server
}

// command leaves out the environment, which may hold real keys.
func (d *deployment) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(d.Context(), d.binary, args...)
	command.Dir, command.Env = d.dir, []string{"HOME=" + d.dir}
	return command
}

func (d *deployment) serve() *exec.Cmd {
	d.Helper()
	before := 0
	if d.connected != nil {
		before = d.connected()
	}
	server := d.command("serve")
	server.Stderr = d.Output()
	d.check(server.Start())
	d.Cleanup(func() { _ = server.Wait() })
	chattest.Eventually(d, "the bot is up", func() bool {
		request, _ := http.NewRequestWithContext(d.Context(), http.MethodGet, "http://"+d.address+"/livez", nil)
		response, err := http.DefaultClient.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK && (d.connected == nil || d.connected() > before)
	})
	return server
}

func mentionBot(chat chattest.Chat, text string) (thread string) {
	return chat.Say(chattest.Words{Person: chattest.Analyst, Channel: chattest.General, Text: text, Mention: chattest.Bot})
}

func replyIn(chat chattest.Chat, thread, text string) {
	chat.Say(chattest.Words{Person: chattest.Analyst, Channel: chattest.General, Thread: thread, Text: text})
}

// mentionToRating takes the form of a message's key in the log, from its
// channel, id and thread.
func (d *deployment) mentionToRating(chat chattest.Chat, keyFormat string) {
	server, board := d.serve(), chat.Seen()
	thread := mentionBot(chat, "What is the total revenue by genre?")
	chat.Repeat()
	answer := board.Await("Rock", "[1]", "Why this route")
	if _, m := board.File("chart.png"); m.Thread != thread || answer.Thread != thread {
		d.Errorf("the answer is not in the thread %s: %+v", thread, answer)
	}

	log, err := feedbacksqlite.Open(d.Context(), filepath.Join(d.dir, ".footnote", "demo", "answers.sqlite"))
	d.check(err)
	defer log.Close()
	shown, err := log.Linked(d.Context(), fmt.Sprintf(keyFormat, answer.Channel, answer.ID, thread))
	d.check(err)
	rated := func(n int) func() bool {
		return func() bool {
			votes, err := log.Ratings(d.Context(), shown.Answer)
			return err == nil && len(votes) == n && (n == 0 || votes[0].Rating == feedback.Up)
		}
	}
	chat.React(chattest.Colleague, answer, "👍🏽", true)
	chattest.Eventually(d, "the rating is stored", rated(1))

	replyIn(chat, thread, "and for Spain?")
	board.Await("genre", "Spain", "[1]")
	chat.Click(chattest.Analyst, answer, "CSV")
	if rows, _ := board.File("result-1.csv"); !strings.Contains(rows, "\nRock,") {
		d.Errorf("the CSV is %q", rows)
	}

	d.check(server.Process.Signal(syscall.SIGTERM))
	d.check(server.Wait())
	d.serve()
	chat.React(chattest.Colleague, answer, "👍🏽", false)
	chattest.Eventually(d, "the rating is undone after a restart", rated(0))
	mentionBot(chat, "What is the total revenue by genre?")
	if again := board.Await("Rock", "Why this route"); again.Text != answer.Text || board.Count(answer.Text) != 2 {
		d.Errorf("after a restart:\n%s\nbefore:\n%s", again.Text, answer.Text)
	}
}

func (d *deployment) killedWhileAskingBack(chat chattest.Chat) {
	first, board := d.serve(), chat.Seen()
	mentionBot(chat, "Who are our best customers?")
	asked := board.Await("1. by revenue")
	d.check(first.Process.Kill())
	_ = first.Wait()

	d.serve()
	chat.Click(chattest.Analyst, asked, "by revenue")
	if board.Await("customers by revenue", "Your choice"); board.Count("[1]") != 1 {
		d.Errorf("got %+v", board.All())
	}
}

// The model stalls until the first process is dead, and then has no quota.
func (d *deployment) killedWhileTheModelStalls() {
	const key = "sk-never-shown"
	var called atomic.Bool
	killed, kill := context.WithCancel(d.Context())
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		called.Store(true)
		<-killed.Done()
		http.Error(w, `{"error": {"code": "insufficient_quota", "type": "insufficient_quota", "message": "`+key+` has no quota"}}`, http.StatusTooManyRequests)
	}))
	defer model.Close()
	defer kill()
	d.configure("model: {base_url: %q, api_key: %s}\nagent: {direct: false}", model.URL, key)
	chat := d.onSlack(true)
	first := d.serve()
	mentionBot(chat, "What is the total revenue by genre?")
	chattest.Eventually(d, "the model is called", called.Load)
	d.check(first.Process.Kill())
	_ = first.Wait()
	kill()

	d.serve()
	if notice := chat.Seen().Await("quota"); strings.Contains(notice.Text, key) || len(chat.Seen().All()) != 1 {
		d.Errorf("got %+v", chat.Seen().All())
	}
}

// The first process dies after a tool has run, and the second starts the question again.
func (d *deployment) killedBetweenSteps() {
	var midLoop atomic.Bool
	killed, kill := context.WithCancel(d.Context())
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := `{"kind": "tools", "tools": [{"tool": "run_sql", "sql": "SELECT COUNT(*) AS n FROM genres"}]}`
		if request, _ := io.ReadAll(r.Body); bytes.Contains(request, []byte(`"role":"assistant"`)) {
			midLoop.Store(true)
			<-killed.Done()
			reply = `{"kind": "answer", "answer": "I counted the genres [1]."}`
		}
		fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": %q}}]}`, reply)
	}))
	defer model.Close()
	defer kill()
	d.configure("model: {base_url: %q, api_key: none}\nagent: {direct: false}", model.URL)
	chat := d.onSlack(true)
	first := d.serve()
	mentionBot(chat, "What is the total revenue by genre?")
	chattest.Eventually(d, "a tool has run", midLoop.Load)
	d.check(first.Process.Kill())
	_ = first.Wait()
	kill()

	d.serve()
	chat.Seen().Await("I counted the genres")
	if all := chat.Seen().All(); len(all) != 1 {
		d.Errorf("got %+v", all)
	}
}

func (d *deployment) wrongTokens() {
	d.onSlack(true)
	d.onDiscord()
	out, err := d.command("doctor").Output()
	if err != nil || !strings.Contains(string(out), "https://discord.com/oauth2/authorize?client_id=") {
		d.Errorf("doctor: %v\n%s", err, out)
	}
	for token, key := range map[string]string{slacktest.BotToken: "slack.bot_token", slacktest.AppToken: "slack.app_token", discordtest.Token: "discord.token"} {
		d.write("config.yaml", strings.Replace(d.config, token, "not-the-token", 1))
		out, err := d.command("serve").CombinedOutput()
		_, last, _ := strings.Cut(string(out), "bot: ")
		if err == nil || !strings.HasPrefix(last, key+" was refused") || strings.Count(last, "\n") != 1 || strings.Contains(string(out), "not-the-token") {
			d.Errorf("with a wrong %s: %v\n%s", key, err, out)
		}
	}
}

func (d *deployment) terminal() {
	chat := d.command()
	chat.Stdin = strings.NewReader("help\nWhat is the total revenue by genre?\n/sql\n/good\n")
	out, err := chat.CombinedOutput()
	for _, want := range []string{"(database)", "Rock", "SELECT", "Noted."} {
		if err != nil || !strings.Contains(string(out), want) {
			d.Fatalf("no %q: %v\n%s", want, err, out)
		}
	}
}
