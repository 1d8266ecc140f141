//go:build linux

package soak

import (
	"path/filepath"
	"testing"
	"time"

	"footnote/bench/modelstub"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/redistest"
	"footnote/internal/testkit/weaviatetest"
)

func TestReplicasInOneFolderIngestOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, false, modelstub.Start(time.Second, writeSQL))
	r.config["data_dir"] = t.TempDir()
	r.startTogether()
}

func TestReplicasOnWeaviateIngestOnce(t *testing.T) {
	t.Parallel()
	_, err := binary()
	must(t, err)
	weaviatetest.Run(t, func(t *testing.T, url string) {
		// PostgreSQL does not start in Weaviate's namespace, so the answers stay apart.
		r := newRig(t, false, modelstub.Start(time.Second, writeSQL))
		r.config["redis"], r.config["weaviate"] = object{"url": redistest.Start(t).URL()}, object{"url": url, "api_key": weaviatetest.APIKey}
		if r.startTogether(); r.logged("set store.url") != 3 {
			t.Error("shared state with private answers is not warned about")
		}
	})
}

// startTogether has three replicas meet empty stores. The handbook is one
// chunk, and embedding it takes long enough for them to overlap.
func (r *rig) startTogether() {
	sources, err := filepath.Abs("testdata/sources")
	must(r, err)
	r.config["databases"] = []object{{"name": "shop", "url": filepath.Join(sources, "orders.csv")}}
	r.config["documents"] = []object{{"path": filepath.Join(sources, "handbook")}}
	r.config["embedding"] = object{"base_url": r.model.URL, "name": "stub"}
	r.config["chat"] = object{"takeover_after": "1m"}
	r.start(3)
	chattest.Eventually(r, "the documents are indexed", func() bool { return r.logged("embedded=1") > 0 })
	embedded := r.model.Embedded()
	r.slack.Say(chattest.Words{Person: chattest.Analyst, Text: question(7)})
	r.slack.Seen().Await(ticket(7))
	if indexed, failures := r.logged("documents indexed"), r.logged("bot: "); embedded != 1 || indexed != 1 || failures > 0 {
		r.Errorf("%d texts embedded, %d ingests and %d failed starts; want 1, 1 and 0", embedded, indexed, failures)
	}
}
