// Package web is the HTTP API and the pages that use it. To the chat flow it
// is one more platform, on which every conversation is private to its caller.
package web

import (
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"footnote/adapters"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/health"
)

// Config is what a Server works with.
type Config struct {
	Callers []Caller
	Agent   adapters.Agent
	Desk    feedback.Desk
	Lab     Lab
	// Passages, when set, lets readers open a citation.
	Passages PassageReader
	// Directory has the roles of those whose questions are reviewed.
	Directory *access.Directory
	// Databases names those that a question may be confined to.
	Databases []string
	// Workers is how many questions are worked on at once, and Waiting how
	// many may wait or be in hand.
	Workers, Waiting int

	// Location is where weeks begin.
	Location *time.Location

	Health  *health.Monitor
	Metrics http.Handler
	Version string
	Log     *slog.Logger
}

// A Server answers over HTTP.
type Server struct {
	config  Config
	callers atomic.Pointer[callers]
	queue   *queue
	// exchanges holds the *exchange of each event in hand, by its ID.
	exchanges sync.Map
	// measuring is held during a run of the lab.
	measuring sync.Mutex
}

// New returns a server. Give it to a flow as a platform, and then call Handler.
func New(config Config) *Server {
	s := &Server{config: config, queue: newQueue(config.Workers, config.Waiting)}
	s.SetCallers(config.Callers)
	return s
}

// SetCallers replaces the tokens and their roles, from the next request on.
func (s *Server) SetCallers(list []Caller) { s.callers.Store(new(newCallers(list))) }

// A call is a request from a known caller.
type call struct {
	server *Server
	config *Config
	flow   *adapters.Flow
	w      http.ResponseWriter
	r      *http.Request
	caller *caller
	// streaming is set once the status has gone out before the result.
	streaming bool
}

// A route is one operation of the API.
type route struct {
	pattern string
	open    audience
	serve   func(*call) error
}

// An audience says who may use a route.
type audience int

const (
	anyone    audience = iota // with a token or without
	askers                    // any token, at the flow's pace
	members                   // any token
	reviewers                 // admins, and those who may verify
	verifiers
	admins
)

func routes() []route {
	return []route{
		{"POST /query", askers, handleQuery},
		{"POST /ask", askers, handleQuery},
		{"POST /files", askers, handleUpload},
		{"GET /conversations", members, handleConversations},
		{"GET /answers", members, handleTurns},
		{"GET /answers/{id}", members, handleAnswer},
		{"GET /answers/{id}/passages/{n}", members, handlePassage},
		{"POST /answers/{id}/share", members, handleShare},
		{"DELETE /answers/{id}/share", members, handleUnshare},
		{"POST /answers/{id}/think", askers, handleThinkHarder},
		{"GET /answers/{id}/csv/{n}", askers, handleExport},
		{"POST /answers/{id}/correct", askers, handleCorrect},
		{"GET /sources", members, handleSources},
		{"GET /me", members, handleMe},
		{"POST /mcp", members, handleMCP},

		{"POST /feedback", members, handleRate},
		{"DELETE /feedback/{id}", members, handleUnrate},
		{"GET /feedback/summary", members, handleSummary},
		{"GET /feedback/answers", admins, handleRated},
		{"GET /verified", members, handleVerified},
		{"POST /verified", members, handleApprove},
		{"POST /verified/{id}/approve", members, handleReapprove},
		{"DELETE /verified/{id}", members, handleWithdraw},
		{"POST /verified/{id}/restore", verifiers, handleRestore},
		{"GET /answers/{id}/approval", verifiers, handleApproval},
		{"DELETE /answers/{id}/approval", verifiers, handleUnapprove},

		{"GET /review/answers", reviewers, handleReviewAnswers},
		{"GET /review/unanswered", reviewers, handleUnanswered},
		{"GET /review/approved", reviewers, handleApproved},
		{"POST /review/answers/{id}/sql", verifiers, handleWriteSQL},
		{"POST /review/definitions", verifiers, handleDefine},
		{"POST /review/dismissals", reviewers, handleDismiss},
		{"DELETE /review/dismissals/{id}", reviewers, handleUndismiss},

		{"GET /schedules", members, handleSchedules},
		{"POST /answers/{id}/schedule", askers, handleSchedule},
		{"POST /schedules/{id}/resume", members, handleResumeSchedule},
		{"DELETE /schedules/{id}", members, handleStopSchedule},

		{"POST /compare", admins, handleCompare},
		{"GET /bench/plan", admins, handlePlan},
		{"POST /bench", admins, handleBench},
		{"POST /calibrate", admins, handleCalibrate},

		{"GET /health", anyone, handleHealth},
		{"GET /livez", anyone, handleLive},
		{"GET /metrics", members, handleMetrics},
		{"GET /openapi.json", anyone, handleOpenAPI},
	}
}

// Handler serves the API and the pages.
func (s *Server) Handler(flow *adapters.Flow) http.Handler {
	mux := http.NewServeMux()
	for _, route := range routes() {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
			c := &call{server: s, config: &s.config, flow: flow, w: w, r: r}
			err := c.authorize(route.open)
			if err == nil {
				err = route.serve(c)
			}
			c.sendError(err)
		})
	}
	addPages(mux)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		(&call{server: s, config: &s.config, w: w, r: r}).sendError(unrouted(mux, w, r))
	})
	return withSafeHeaders(mux)
}

// unrouted tells a wrong method from a wrong path.
func unrouted(mux *http.ServeMux, w http.ResponseWriter, r *http.Request) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
		if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		return refuse(http.StatusNotFound, "There is no such route; /docs lists them.")
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return refuse(http.StatusMethodNotAllowed, "This route takes %s.", strings.Join(allowed, " or "))
}

// contentPolicy lets a page run only its own files, and makes the browser
// refuse any string that a script might pass off as markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

func withSafeHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
