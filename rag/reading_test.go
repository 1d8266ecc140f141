package rag_test

import (
	"strings"
	"testing"

	"footnote/internal/testkit/testenv"
	"footnote/rag"
)

func sharedFormat(t *testing.T, name string) string { return testenv.Shared(t, "data/formats/"+name) }

func TestOrdinaryFiles(t *testing.T) {
	type expectation struct {
		File, Error string
		Contains    []string
		Page        int
	}
	for _, want := range readLines[expectation](t, "data/formats/expect.jsonl") {
		text, _, err := rag.Reading{}.Extract(t.Context(), sharedFormat(t, want.File))
		if err != nil || want.Error != "" {
			if err == nil || want.Error == "" || !strings.Contains(err.Error(), want.Error) {
				t.Errorf("%s: got the error %v, want %q", want.File, err, want.Error)
			}
			continue
		}
		if want.Page > 0 {
			text = strings.Split(text, "\f")[want.Page-1]
		}
		rest := strings.Join(strings.Fields(text), " ")
		for _, phrase := range want.Contains {
			var found bool
			_, rest, found = strings.Cut(rest, phrase)
			if !found {
				t.Errorf("%s: %q is missing or out of order", want.File, phrase)
				break
			}
		}
	}
}
