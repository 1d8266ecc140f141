package main

import (
	"context"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"footnote/internal/testkit/chattest"
)

// A transcript is written by a running command and read by its test.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// running is "bot serve" in this process.
type running struct {
	folder
	// url and token are from the link that it printed.
	url, token     string
	stdout, stderr transcript
	stop           func()
}

func (f folder) serve(flags ...string) *running {
	f.Helper()
	ctx, cancel := context.WithCancel(f.Context())
	ended := make(chan struct{})
	r := &running{folder: f, stop: func() { cancel(); <-ended }}
	go func() {
		defer close(ended)
		run(ctx, append(flags, "--config", filepath.Join(f.dir, "config.yaml"), "serve"), nil, &r.stdout, &r.stderr)
	}()
	f.Cleanup(func() {
		if r.stop(); f.Failed() {
			f.Log(r.stderr.String())
		}
	})
	link := regexp.MustCompile(`(http://[\d.:]+)/(?:#token=(\w+))?`)
	chattest.Eventually(f, "a link is printed", func() bool {
		select {
		case <-ended:
			f.Fatal("the bot ended")
		default:
		}
		return link.MatchString(r.stdout.String())
	})
	printed := link.FindStringSubmatch(r.stdout.String())
	r.url, r.token = printed[1], printed[2]
	return r
}

// request takes a route such as "GET /me", and headers as names and values in turn.
func (r *running) request(route, body string, headers ...string) (status int, reply string) {
	r.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(r.Context(), method, r.url+path, strings.NewReader(body))
	if err != nil {
		r.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+r.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		r.Fatal(err)
	}
	return response.StatusCode, string(data)
}

// holds fails the test for each of the parts that text lacks.
func (f folder) holds(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.Errorf("no %q in:\n%s", part, text)
		}
	}
}

const anyPort = "http: {listen: '127.0.0.1:0'}\n"
