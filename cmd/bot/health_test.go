package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
	"footnote/internal/testkit/redistest"
	"footnote/internal/testkit/slacktest"
	"footnote/internal/testkit/testdb"
	"footnote/internal/testkit/weaviatetest"
	"footnote/rag/ragtest"
)

// A cable carries connections to a server until it is pulled.
type cable struct {
	url string

	mu     sync.Mutex
	live   context.Context
	cancel context.CancelFunc
}

func newCable(t *testing.T, server string) *cable {
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c := &cable{url: strings.Replace(server, address.Host, listener.Addr().String(), 1)}
	c.plug()
	t.Cleanup(func() { listener.Close(); c.pull() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go c.carry(near, address.Host)
		}
	}()
	return c
}

func (c *cable) carry(near net.Conn, server string) {
	defer near.Close()
	c.mu.Lock()
	ctx, hangUp := context.WithCancel(c.live)
	c.mu.Unlock()
	defer hangUp()
	far, err := new(net.Dialer).DialContext(ctx, "tcp", server)
	if err != nil {
		return
	}
	defer far.Close()
	go func() { _, _ = io.Copy(near, far); hangUp() }()
	go func() { _, _ = io.Copy(far, near); hangUp() }()
	<-ctx.Done()
}

func (c *cable) plug() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.live, c.cancel = context.WithCancel(context.Background())
}

func (c *cable) pull() { c.cancel() }

// A provider serves a model and embeddings until its key expires.
type provider struct {
	url     string
	expired atomic.Bool
	calls   atomic.Int64
}

func newProvider(t *testing.T) *provider {
	p := new(provider)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if p.calls.Add(1); p.expired.Load() {
			http.Error(w, `{"error": {"code": "invalid_api_key"}}`, http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, `{"choices": [{"message": {"content": "OK"}, "finish_reason": "stop"}], "data": [{"index": 0, "embedding": [0.6, 0.8]}]}`)
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

const uncached = anyPort + "health: {cache: 1ms, model_cache: 1ms, timeout: 20s}\n"

// outage stops a dependency, expects /health to name it and nothing else, and
// then to recover.
func (r *running) outage(name, advice string, stop, start func()) {
	r.Helper()
	await := func(want int, says string) {
		r.Helper()
		for deadline := time.Now().Add(chattest.Patience); ; time.Sleep(50 * time.Millisecond) {
			status, reply := r.request("GET /health", "")
			if status == want && strings.Contains(reply, says) {
				r.holds(reply, `"name":"`+name+`"`)
				return
			} else if time.Now().After(deadline) {
				r.Fatalf("got %d %s\nwant %d with %s", status, reply, want, says)
			}
		}
	}
	await(http.StatusOK, `"status":"ok"`)
	stop()
	await(http.StatusServiceUnavailable, `"down":["`+name+`"]`)
	await(http.StatusServiceUnavailable, advice)
	start()
	await(http.StatusOK, `"status":"ok"`)
	r.holds(r.stderr.String(), `msg="a dependency is down" dependency=`+name, `msg="a dependency is back" dependency=`+name)
}

func TestHealthNamesEachDependencyThatStops(t *testing.T) {
	t.Parallel()
	postgres, redis, slack, discord := testdb.Postgres(t), redistest.Start(t), slacktest.Start(t), discordtest.Start(t)
	toWarehouse, toStore := newCable(t, postgres.Create(t, "warehouse")), newCable(t, postgres.Create(t, "answers"))
	toSlack, toDiscord := newCable(t, slack.URL), newCable(t, discord.URL)
	slack.URL, discord.URL = toSlack.url, toDiscord.url // so that their sockets take the cable too
	model, embedding := newProvider(t), newProvider(t)
	sheet := filepath.Join(ragtest.Folder(t, map[string]string{"sales.csv": "region,amount\nNorth,1\n"}), "sales.csv")
	bot := newFolder(t, uncached+fmt.Sprintf(`
model: {base_url: %q}
embedding: {base_url: %q}
databases: [{name: warehouse, url: %q}, {name: sales, url: %q}]
redis: {url: %q}
store: {url: %q}
slack: {bot_token: %s, app_token: %s, api_url: %q}
discord: {token: %s, api_url: %q}`,
		model.url, embedding.url, toWarehouse.url, sheet, redis.URL(), toStore.url,
		slacktest.BotToken, slacktest.AppToken, slack.URL, discordtest.Token, discord.URL)).serve()

	for name, p := range map[string]*provider{"model": model, "embedding": embedding} {
		bot.outage(name, name+".api_key", func() { p.expired.Store(true) }, func() { p.expired.Store(false) })
	}
	move := func(from, to string) func() {
		return func() {
			if err := os.Rename(from, to); err != nil {
				t.Fatal(err)
			}
		}
	}
	bot.outage("database:sales", "sales.csv", move(sheet, sheet+".away"), move(sheet+".away", sheet))
	bot.outage("database:warehouse", "127.0.0.1", toWarehouse.pull, toWarehouse.plug)
	bot.outage("store", "store.url", toStore.pull, toStore.plug)
	bot.outage("redis", "redis.url", redis.Kill, func() { redis.Run() })
	bot.outage("slack", "cannot reach Slack", toSlack.pull, toSlack.plug)
	bot.outage("discord", "connection for events", toDiscord.pull, toDiscord.plug)
}

func TestHealthNamesTheIndexWhenWeaviateStops(t *testing.T) {
	t.Parallel()
	weaviatetest.Run(t, func(t *testing.T, url string) {
		toIndex, docs := newCable(t, url), ragtest.Folder(t, map[string]string{"note.txt": "Refunds take five days."})
		newFolder(t, uncached+fmt.Sprintf("documents: [{path: %q}]\nweaviate: {url: %q, api_key: %s}", docs, toIndex.url, weaviatetest.APIKey)).
			serve().outage("index", "weaviate.url", toIndex.pull, toIndex.plug)
	})
}

func TestPollingHealthCallsTheModelOnce(t *testing.T) {
	model := newProvider(t)
	bot := newFolder(t, anyPort+fmt.Sprintf("model: {base_url: %q}\nhealth: {cache: 1ms, model_cache: 1h, timeout: 1m}", model.url)).serve()
	var pollers sync.WaitGroup
	for range 8 {
		pollers.Go(func() {
			for range 10 {
				_, reply := bot.request("GET /health", "")
				bot.holds(reply, `"status":"ok"`, `"model"`, `"database:store"`, `"index"`, `"state"`, `"store"`)
			}
		})
	}
	if pollers.Wait(); model.calls.Load() != 1 {
		t.Errorf("the model was called %d times", model.calls.Load())
	}
}
