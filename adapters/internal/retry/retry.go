// Package retry repeats HTTP requests after rate limits and transient server
// errors, for as long as their context allows.
package retry

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	attemptTimeout = time.Minute
	maxFaults      = 2
	maxRefusals    = 20
	maxReply       = 8 << 20
)

// A Transport repeats a request after a 429, when the server says to, and
// after a 5xx. It does not repeat one that got no reply, which may have worked.
type Transport struct{ base http.RoundTripper }

type once struct{}

// Once marks requests that are not to be repeated after a 5xx, since the
// server may have acted on them all the same.
func Once(ctx context.Context) context.Context { return context.WithValue(ctx, once{}, true) }

// NewTransport returns a transport that keeps enough connections for many workers.
func NewTransport() *Transport {
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.MaxIdleConnsPerHost = base.MaxIdleConns
	return &Transport{base}
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		defer request.Body.Close()
		var err error
		if body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	for faults, refusals := 0, 0; ; {
		response, err := t.attempt(request, body)
		var pause time.Duration
		switch {
		case err != nil:
			return nil, err
		case response.StatusCode == http.StatusTooManyRequests && refusals < maxRefusals:
			refusals++
			pause = retryAfter(response)
		case response.StatusCode >= http.StatusInternalServerError && faults < maxFaults && request.Context().Value(once{}) == nil:
			faults++
			pause = time.Duration(faults) * 300 * time.Millisecond
		default:
			return response, nil
		}
		if err := Sleep(request.Context(), pause); err != nil {
			return nil, err
		}
	}
}

// attempt reads the whole reply, so that its timeout can end with it.
func (t *Transport) attempt(request *http.Request, body []byte) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), attemptTimeout)
	defer cancel()
	request = request.Clone(ctx)
	request.Body, request.ContentLength = http.NoBody, int64(len(body))
	if len(body) > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	response, err := t.base.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	response.Body = io.NopCloser(bytes.NewReader(reply))
	return response, err
}

func retryAfter(response *http.Response) time.Duration {
	seconds, err := strconv.ParseFloat(response.Header.Get("Retry-After"), 64)
	if err != nil || !(seconds >= 0) {
		return time.Second
	}
	return time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
}

// WithoutURL removes the address from a client's error, since an address for
// replying to an event holds a secret.
func WithoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// Sleep waits for d, or returns ctx's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
