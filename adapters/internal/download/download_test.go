package download

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
)

func TestOnlyThePlatformIsAsked(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another host was asked") }))
	defer other.Close()
	mux := http.NewServeMux()
	mux.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Header.Get("Authorization")) })
	mux.Handle("/moved", http.RedirectHandler("/file", http.StatusFound))
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusFound))
	platform := httptest.NewServer(mux)
	defer platform.Close()
	client := Client{Hosts: []string{"files.example"}, APIURL: platform.URL + "/api/", Token: "t"}

	if data, _, err := client.Get(t.Context(), platform.URL+"/moved", 8); string(data) != "Bearer t" {
		t.Errorf("got %q, %v", data, err)
	}
	for address, want := range map[string]error{other.URL: errForeign, platform.URL + "/away": ErrRefused, platform.URL + "/file": ErrTooLarge} {
		if _, _, err := client.Get(t.Context(), address, 7); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", address, err, want)
		}
	}
	for address, want := range map[string]bool{
		"https://files.example/a": true, "http://files.example/a": false, "https://files.example:8443/a": false,
		"https://files.example.test/a": false, "https://files.example@other.test/a": false,
	} {
		parsed, _ := url.Parse(address)
		if client.trusts(parsed) != want {
			t.Errorf("trust in %s is not %v", address, want)
		}
	}
}
