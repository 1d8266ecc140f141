package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"footnote/feedback"
	"footnote/internal/schedule"
	"footnote/internal/textfile"
)

const (
	// maxBody holds the longest question even if every character is escaped.
	maxBody = 64 << 10
	// writeTimeout bounds each write, since a whole answer may take minutes.
	writeTimeout = time.Minute
	ndjson       = "application/x-ndjson"
)

// A refusal is an error that the caller may read.
type refusal struct {
	Status  int    `json:"status"`
	Message string `json:"error"`
	// RetryAfter is in seconds.
	RetryAfter int `json:"retry_after,omitempty"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{Status: status, Message: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error { return refuse(http.StatusBadRequest, format, args...) }

func (r *refusal) until(wait time.Duration) *refusal {
	r.RetryAfter = max(1, int(math.Ceil(wait.Seconds())))
	return r
}

// refusalIn returns nil for an error that is not the caller's to fix.
func refusalIn(err error) *refusal {
	switch desk, ok := errors.AsType[*feedback.Refusal](err); {
	case ok && desk.Forbidden:
		return refuse(http.StatusForbidden, "%s", desk.Reason)
	case ok:
		return refuse(http.StatusBadRequest, "%s", desk.Reason)
	case errors.Is(err, feedback.ErrNotFound), errors.Is(err, schedule.ErrNotFound):
		return refuse(http.StatusNotFound, "There is nothing with that id that is open to you.")
	}
	refused, _ := errors.AsType[*refusal](err)
	return refused
}

// sendError reports the error that a request ended with, if any.
func (c *call) sendError(err error) {
	if err == nil || c.r.Context().Err() != nil {
		return
	}
	log := c.config.Log.With("route", c.r.Pattern, "from", c.r.RemoteAddr)
	if c.caller != nil {
		log = log.With("person", c.caller.who.ID)
	}
	refused := refusalIn(err)
	if refused != nil {
		log.Info("refused a request", "status", refused.Status)
	} else {
		log.Error("a request failed", "error", err)
		refused = refuse(http.StatusServiceUnavailable, "Something that I depend on failed; /health and my log say what.")
	}
	if refused.RetryAfter > 0 {
		c.w.Header().Set("Retry-After", strconv.Itoa(refused.RetryAfter))
	}
	_ = c.send(refused.Status, refused) // there is no one left to tell
}

// send writes the reply, or the last line of a stream.
func (c *call) send(status int, value any) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	c.write(status, "application/json", body.Bytes())
	return nil
}

// write ignores a failure, which means that the caller has gone.
func (c *call) write(status int, mediaType string, body []byte) {
	control := http.NewResponseController(c.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
	if !c.streaming {
		c.w.Header().Set("Content-Type", mediaType)
		c.w.WriteHeader(status)
	}
	_, _ = c.w.Write(body)
	if c.streaming {
		_ = control.Flush()
	}
}

func (c *call) wantsStream() bool { return strings.Contains(c.r.Header.Get("Accept"), ndjson) }

// emit sends one line of a stream, which it starts if need be.
func (c *call) emit(line any) error {
	c.beginStream()
	return c.send(http.StatusOK, line)
}

func (c *call) beginStream() {
	if !c.streaming {
		c.w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the lines back
		c.write(http.StatusOK, ndjson, nil)
		c.streaming = true
	}
}

// streamWhile runs work, and meanwhile streams what arrives on lines. A silence is
// filled with blank lines, so that no proxy takes it for the end.
func (c *call) streamWhile(lines <-chan any, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	heartbeat := time.NewTicker(15 * time.Second)
	defer heartbeat.Stop()
	var failed error
	for {
		select {
		case line := <-lines:
			failed = errors.Join(failed, c.emit(line))
		case <-heartbeat.C:
			c.beginStream()
			c.write(http.StatusOK, ndjson, []byte("\n"))
		case err := <-done:
			for len(lines) > 0 {
				failed = errors.Join(failed, c.emit(<-lines))
			}
			return errors.Join(err, failed)
		}
	}
}

// read decodes the body, whatever type it claims: curl calls JSON a form.
func (c *call) read(into any) error {
	body, err := io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, maxBody))
	isUTF8 := utf8.Valid(body)
	body = bytes.TrimSpace([]byte(textfile.Input(body)))
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return refuse(http.StatusRequestEntityTooLarge, "The body is larger than %d KB.", maxBody>>10)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refuse(http.StatusRequestTimeout, "The body took too long to arrive.")
	case err != nil:
		return invalid("The body was cut short.")
	case !isUTF8:
		return invalid("The body is not UTF-8.")
	case !bytes.HasPrefix(body, []byte("{")):
		return invalid("The body must be a JSON object; /docs shows its fields.")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	switch mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); {
	case ok:
		return invalid("%s must be %s.", mismatch.Field, inJSON(mismatch.Type))
	case err != nil:
		return invalid("The body is not understood (%.100s); /docs shows its fields.", strings.TrimPrefix(err.Error(), "json: "))
	case decoder.InputOffset() < int64(len(body)):
		return invalid("The body must be one JSON object, with nothing after it.")
	}
	return nil
}

func inJSON(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	}
	return "a " + t.Kind().String()
}
