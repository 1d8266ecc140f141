package discordtest

import (
	"net/http"
	"testing"

	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/testenv"
)

// A server that refused nothing would let every other test pass.

func TestTheOpenAPIFileIsEnforced(t *testing.T) {
	testenv.Shared(t, Spec)
	schema, err := schemaOf(http.MethodPost, "/channels/{channel_id}/messages")
	if err != nil {
		t.Fatal(err)
	}
	if conform(schema, []byte(`{"components": [{"type": 1, "components": [{"type": 2, "style": 99}]}]}`)) == nil {
		t.Error("a button of no known style conforms")
	}
	if _, err := schemaOf(http.MethodGet, "/no/such/path"); err == nil {
		t.Error("an unknown path conforms")
	}
}

func TestActiveMarkupIsRefused(t *testing.T) {
	for _, content := range []string{"@everyone", "<@101>", "[bank](x)", "https://example.com", "```\na```b\n```", "\\\\*bold", "# big"} {
		var rules chattest.Rules
		if unmark(content, &rules); rules == nil {
			t.Errorf("%q passes", content)
		}
	}
}
