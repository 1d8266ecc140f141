package chattest

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"footnote/internal/testkit/httpfault"
)

// Faults makes a server fail on request. Its zero value never fails.
type Faults struct {
	// Random fails requests at random, once it is started.
	Random httpfault.Injector

	mu              sync.Mutex
	n, status, lose int
	waiting         map[string]time.Time
}

// LoseReplies implements part of Chat.
func (f *Faults) LoseReplies(n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lose = n
}

// Lose fails a request that has been carried out, if its reply is to be lost.
func (f *Faults) Lose(w http.ResponseWriter) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.lose == 0 {
		return false
	}
	f.lose--
	if f.lose%2 == 0 {
		panic(http.ErrAbortHandler)
	}
	http.Error(w, `{"message": "failed on purpose"}`, http.StatusInternalServerError)
	return true
}

// FailWith implements part of Chat.
func (f *Faults) FailWith(n, status int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.n, f.status, f.waiting = n, status, map[string]time.Time{}
}

// Strike fails a request if one is to fail. A 429 asks for a pause of the
// given seconds, and it is an error to come back to the path sooner.
func (f *Faults) Strike(t testing.TB, w http.ResponseWriter, r *http.Request, seconds float64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if early := time.Until(f.waiting[r.URL.Path]); early > 0 {
		t.Errorf("%s came %v before Retry-After allowed", r.URL.Path, early)
	}
	if f.n == 0 {
		return false
	}
	f.n--
	if f.status == http.StatusTooManyRequests {
		f.waiting[r.URL.Path] = time.Now().Add(time.Duration(seconds * float64(time.Second)))
		w.Header().Set("Retry-After", fmt.Sprint(seconds))
	}
	http.Error(w, fmt.Sprintf(`{"message": "failed on purpose", "retry_after": %v}`, seconds), f.status)
	return true
}

// Length counts UTF-16 units, the strictest reading of a limit in characters.
func Length(text string) int { return len(utf16.Encode([]rune(text))) }

// Rules collects the rules that a request breaks.
type Rules []string

// Require notes the rule as broken unless it holds.
func (r *Rules) Require(holds bool, rule string, args ...any) {
	if !holds {
		*r = append(*r, fmt.Sprintf(rule, args...))
	}
}

// Within requires that text has from least to most characters.
func (r *Rules) Within(what, text string, least, most int) {
	n := Length(text)
	r.Require(n >= least && n <= most, "%s has %d characters, not %d to %d", what, n, least, most)
}
