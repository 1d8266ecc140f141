// Package download fetches the files that people attach, and only from a
// platform's own hosts. Its errors may be shown to the person, and hold no URL.
package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"
)

const (
	timeout       = 2 * time.Minute
	mostRedirects = 5
)

var (
	// ErrRefused is the error for a file that the bot may not fetch.
	ErrRefused = errors.New("its download was refused")
	// ErrTooLarge is the error for a file past the limit.
	ErrTooLarge = errors.New("it is too large")

	// errForeign is the error for an address on any other host.
	errForeign = errors.New("it is kept outside this platform, and I only fetch files that were uploaded here")
	errFailed  = errors.New("its download failed; please attach it again")
)

// A Client knows where a platform keeps files.
type Client struct {
	// Hosts are reached over HTTPS. APIURL, if it is set, is trusted as well.
	Hosts  []string
	APIURL string
	// Token, if it is set, is sent as a bearer token.
	Token string
}

func (c Client) trusts(address *url.URL) bool {
	api, err := url.Parse(c.APIURL)
	isAPI := err == nil && api.Host != "" && api.Scheme == address.Scheme && api.Host == address.Host
	return address.User == nil && (isAPI || address.Scheme == "https" && slices.Contains(c.Hosts, address.Host))
}

// Get returns a file of at most limit bytes, and its media type.
func (c Client) Get(ctx context.Context, address string, limit int64) (data []byte, mediaType string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !c.trusts(request.URL) {
		return nil, "", errForeign
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	client := http.Client{Timeout: timeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if !c.trusts(next.URL) || len(via) > mostRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, "", errFailed
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status/100 == 3, status == http.StatusUnauthorized, status == http.StatusForbidden: // a redirect is to a login page
		return nil, "", ErrRefused
	case status != http.StatusOK:
		return nil, "", fmt.Errorf("its download failed with status %d; please attach it again", status)
	}
	data, err = io.ReadAll(io.LimitReader(response.Body, limit+1))
	switch {
	case err != nil:
		return nil, "", errFailed
	case int64(len(data)) > limit:
		return nil, "", ErrTooLarge
	}
	return data, response.Header.Get("Content-Type"), nil
}
