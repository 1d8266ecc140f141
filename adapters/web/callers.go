package web

import (
	"crypto/sha256"
	"net/http"
	"strings"
	"sync"
	"time"

	"footnote/internal/access"
)

// requestsPerMinute bounds each caller's requests that are not questions.
const requestsPerMinute = 1200

// A Caller is whoever holds a token.
type Caller struct {
	Token string
	// Name may be shared by tokens of one role, which then count as one caller.
	Name string
	Role access.Role
}

type caller struct {
	name string
	who  access.Principal

	mu       sync.Mutex
	minute   time.Time // when the current minute began
	requests int
}

type callers struct {
	// byToken holds digests, so the time of a look-up says nothing of a token.
	byToken map[[sha256.Size]byte]*caller
	byName  map[string]*caller
}

func newCallers(list []Caller) callers {
	all := callers{map[[sha256.Size]byte]*caller{}, map[string]*caller{}}
	for _, c := range list {
		if all.byName[c.Name] == nil {
			all.byName[c.Name] = &caller{name: c.Name, who: access.As(platform+":"+c.Name, c.Role)}
		}
		all.byToken[sha256.Sum256([]byte(c.Token))] = all.byName[c.Name]
	}
	return all
}

// authorize finds the caller, and refuses one who is not of the audience. There
// are no cookies: a browser sends a token only when a page of this origin
// tells it to.
func (c *call) authorize(open audience) error {
	header := c.r.Header.Get("Authorization")
	if scheme, token, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
		c.caller = c.server.callers.Load().byToken[sha256.Sum256([]byte(strings.TrimSpace(token)))]
	}
	switch {
	case open == anyone && (header == "" || c.caller != nil):
		return nil
	case c.caller == nil:
		c.w.Header().Set("WWW-Authenticate", `Bearer realm="footnote"`)
		if header == "" {
			return refuse(http.StatusUnauthorized, "Send a token, in the header Authorization: Bearer TOKEN.")
		}
		return refuse(http.StatusUnauthorized, "That token is not one of http.tokens.")
	// A proxy in front may add the token on the strength of its own cookie.
	case new(http.CrossOriginProtection).Check(c.r) != nil:
		return refuse(http.StatusForbidden, "Pages of other sites may not use this API.")
	case open == admins && !c.caller.who.IsAdmin():
		return refuse(http.StatusForbidden, "This is for admins; use a token whose role has admin: true.")
	case !c.caller.who.MayVerify() && (open == verifiers || open == reviewers && !c.caller.who.IsAdmin()):
		return refuse(http.StatusForbidden, "This is for reviewers; use a token whose role has verify: true.")
	case open == askers:
		return nil
	}
	return c.caller.checkRate()
}

func (c *caller) checkRate() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.minute) >= time.Minute {
		c.minute, c.requests = time.Now(), 0
	}
	c.requests++
	if c.requests <= requestsPerMinute {
		return nil
	}
	return refuse(http.StatusTooManyRequests, "You have reached the limit of %d requests a minute.", requestsPerMinute).
		until(time.Minute - time.Since(c.minute))
}

func handleMe(c *call) error {
	who := c.caller.who
	return c.send(http.StatusOK, map[string]any{
		"name": c.caller.name, "role": who.Roles()[0], "admin": who.IsAdmin(), "verify": who.MayVerify(), "version": c.config.Version,
		"model": c.config.Lab.Model != "",
	})
}
