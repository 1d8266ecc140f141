package jev

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestDecide(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		var body struct {
			Model, State string
			Questions    map[string]question
		}
		if json.NewDecoder(r.Body).Decode(&body) != nil || r.URL.Path != "/v1/systemone" || r.Header.Get("Authorization") != "Bearer key" || body.Model != "jev-latest" {
			w.WriteHeader(http.StatusUnprocessableEntity)
			return
		}
		if body.State == "overload" {
			w.WriteHeader(529)
			return
		}
		answers := map[string]any{}
		for id, q := range body.Questions {
			if q.Type == "noul" && !strings.HasSuffix(q.Instructions, "skipped") {
				answers[id] = map[string]any{"noul": map[bool]float64{true: 0.97, false: 0.02}[strings.HasSuffix(q.Instructions, body.State)]}
			}
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"answers": answers, "usage": map[string]int{"input_tokens": 80}})
	}))
	defer server.Close()
	decider := New(Options{BaseURL: server.URL + "/v1", APIKey: "key"})

	needed, usage, err := decider.Decide(t.Context(), "orders", []string{"tickets", "orders"})
	if err != nil || !slices.Equal(needed, []bool{false, true}) || usage.InputTokens != 80 || usage.CostUSD == 0 {
		t.Error(needed, usage, err)
	}
	if _, _, err := decider.Decide(t.Context(), "orders", []string{"skipped"}); err == nil {
		t.Error("a missing answer was read as no")
	}
	for range 2 {
		if _, _, err := decider.Decide(t.Context(), "overload", []string{"orders"}); err == nil {
			t.Error("an outage gave a decision")
		}
	}
	if requests.Load() != 3 {
		t.Errorf("%d requests; an outage should not be met twice in a row", requests.Load())
	}
}
