package slack

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/slack-go/slack"

	"footnote/adapters"
)

const (
	maxBody = 1 << 20
	// saveTimeout leaves time to reply within Slack's three seconds.
	saveTimeout = 2500 * time.Millisecond
)

// Handler serves POST /slack/events, /slack/interactions and /slack/commands.
// It takes only requests that Slack has signed.
func (a *Adapter) Handler(flow *adapters.Flow) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /slack/events", a.signed(flow, func(body []byte) (payload, error) {
		p := new(eventPayload)
		return p, json.Unmarshal(body, p)
	}))
	mux.Handle("POST /slack/interactions", a.signed(flow, func(body []byte) (payload, error) {
		form, _ := url.ParseQuery(string(body)) // what cannot be read fails below
		p := new(clickPayload)
		return p, json.Unmarshal([]byte(form.Get("payload")), p)
	}))
	mux.Handle("POST /slack/commands", a.signed(flow, func(body []byte) (payload, error) {
		form, err := url.ParseQuery(string(body))
		return &commandPayload{
			TriggerID: form.Get("trigger_id"), ResponseURL: form.Get("response_url"),
			User: form.Get("user_id"), Channel: form.Get("channel_id"), Text: form.Get("text"),
		}, err
	}))
	return mux
}

func (a *Adapter) signed(flow *adapters.Flow, parse func(body []byte) (payload, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if err != nil {
			http.Error(w, "the body is unreadable or over 1 MiB", http.StatusRequestEntityTooLarge)
			return
		}
		if !a.verify(r.Header, body) {
			a.config.Log.Warn("a request to a Slack route was not signed by Slack; if it came from there, check slack.signing_secret and the clock")
			http.Error(w, "the signature is wrong or too old", http.StatusUnauthorized)
			return
		}
		p, err := parse(body)
		// Events of other kinds use the same names for other shapes.
		if _, isEvent := p.(*eventPayload); err != nil && (!isEvent || !json.Valid(body)) {
			http.Error(w, "the payload is unreadable", http.StatusBadRequest)
			return
		}
		if event, ok := p.(*eventPayload); ok && event.Type == "url_verification" {
			w.Header().Set("Content-Type", "text/plain")
			_, _ = io.WriteString(w, event.Challenge)
			return
		}
		if e, ours := p.translate(a); ours && !a.save(r.Context(), flow, e) {
			http.Error(w, "the event could not be saved", http.StatusServiceUnavailable)
		}
	}
}

func (a *Adapter) verify(header http.Header, body []byte) bool {
	verifier, err := slack.NewSecretsVerifier(header, a.config.SigningSecret)
	if err != nil || a.config.SigningSecret == "" {
		return false
	}
	_, err = verifier.Write(body)
	return err == nil && verifier.Ensure() == nil
}

// save reports whether an event may be acknowledged.
func (a *Adapter) save(ctx context.Context, flow *adapters.Flow, e adapters.Event) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	err := flow.Receive(ctx, e)
	if err != nil {
		a.config.Log.Error("a Slack event could not be saved, and was not acknowledged", "event", e.ID, "error", err)
	}
	return err == nil
}
