// Package httpfault makes a local HTTP server fail at random, in the ways that
// hosted services do.
package httpfault

import (
	"bytes"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// A Kind is a way for a request to go wrong.
type Kind string

// The kinds of fault. The last three do what was asked, which a client that
// simply tries again will then have done twice.
const (
	RateLimit Kind = "429"
	Error     Kind = "500"
	LateError Kind = "500 after the work"
	HangUp    Kind = "hang-up after the work"
	Stall     Kind = "stall" // the work is done late, even if the client has gone
)

var kinds = []Kind{RateLimit, Error, LateError, HangUp, Stall}

// An Injector decides which requests go wrong. Its zero value lets all pass.
type Injector struct {
	mu     sync.Mutex
	random *rand.Rand
	odds   float64
	stall  time.Duration
	counts map[Kind]int
}

// Start gives each later request the given odds of a fault, of any kind alike.
func (in *Injector) Start(seed uint64, odds float64, stall time.Duration) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.random, in.odds, in.stall, in.counts = rand.New(rand.NewPCG(seed, 0)), odds, stall, map[Kind]int{}
}

// Stop ends the faults, and returns how many there were.
func (in *Injector) Stop() map[Kind]int {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.odds = 0
	return maps.Clone(in.counts)
}

func (in *Injector) draw() (Kind, time.Duration) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.odds == 0 || in.random.Float64() >= in.odds {
		return "", 0
	}
	kind := kinds[in.random.IntN(len(kinds))]
	in.counts[kind]++
	return kind, in.stall
}

// Wrap returns next with faults. WebSockets pass untouched.
func (in *Injector) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" {
			next.ServeHTTP(w, r)
			return
		}
		// A server acts on a whole request or on none of it.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch kind, stall := in.draw(); kind {
		case RateLimit:
			w.Header().Set("Retry-After", "1")
			fail(w, http.StatusTooManyRequests)
		case Error:
			fail(w, http.StatusInternalServerError)
		case LateError:
			next.ServeHTTP(httptest.NewRecorder(), r)
			fail(w, http.StatusInternalServerError)
		case HangUp:
			next.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case Stall:
			time.Sleep(stall)
			fallthrough
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func fail(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, `{"error": {"message": "failed on purpose"}, "retry_after": 1}`)
}
