package weaviate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weaviate/weaviate-go-client/v4/weaviate/fault"
	"github.com/weaviate/weaviate/entities/models"

	"footnote/internal/testkit/testenv"
	"footnote/internal/testkit/weaviatetest"
	"footnote/rag"
	"footnote/rag/internal/index"
	"footnote/rag/internal/indextest"
)

func TestIndex(t *testing.T) {
	weaviatetest.Run(t, func(t *testing.T, url string) {
		opened := 0
		open := func(t *testing.T) rag.Index {
			opened++
			s, err := Open(t.Context(), Options{URL: url, APIKey: weaviatetest.APIKey, Prefix: fmt.Sprint("Test", opened)})
			if err != nil {
				t.Fatal(err)
			}
			return s
		}
		indextest.Run(t, open)
		t.Run("faults are explained", func(t *testing.T) { testFaults(t, url, open(t).(*store)) })
		t.Run("files are listed in pages", func(t *testing.T) { testPaging(t, open(t).(*store)) })
	})
}

func TestAServerWithoutGraphQLIsNamed(t *testing.T) {
	weaviatetest.Run(t, func(t *testing.T, url string) {
		_, err := Open(t.Context(), Options{URL: url, APIKey: weaviatetest.APIKey})
		if err == nil || !strings.Contains(err.Error(), "DISABLE_GRAPHQL") {
			t.Errorf("got %v", err)
		}
	}, "DISABLE_GRAPHQL=true")
}

func TestALimitOnIndexTypesIsNamed(t *testing.T) {
	refusal := &fault.WeaviateClientError{IsUnexpectedStatusCode: true, StatusCode: 422, Msg: "hnsw is not allowed for vector_index_type. Allowed values: hfresh"}
	if err := new(store).explain(refusal); !strings.Contains(err.Error(), "HNSW") {
		t.Errorf("got %v", err)
	}
}

func testFaults(t *testing.T, url string, s *store) {
	ctx := t.Context()
	wantError := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "wrong-key") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := Open(ctx, Options{URL: url, APIKey: "wrong-key"})
	wantError(err, "set weaviate.api_key")
	_, err = Open(ctx, Options{URL: url + "/elsewhere", APIKey: weaviatetest.APIKey})
	wantError(err, "does not answer like Weaviate")
	_, err = Open(ctx, Options{URL: fmt.Sprint("http://127.0.0.1:", testenv.FreePort(t))})
	wantError(err, "cannot reach Weaviate")

	if err := s.client.Schema().ClassCreator().WithClass(&models.Class{Class: "TakenFile"}).Do(ctx); err != nil {
		t.Fatal(err)
	}
	_, err = Open(ctx, Options{URL: url, APIKey: weaviatetest.APIKey, Prefix: "Taken"})
	wantError(err, "set another weaviate.prefix")

	// Both of these come back with status 200.
	wantError(s.save(ctx, []*models.Object{newObject(s.passages(), "k", properties{"number": "seven"})}), "refused a request")
	_, err = s.get(ctx, s.query(s.files(), "unknown"))
	wantError(err, "refused a request")
}

func testPaging(t *testing.T, s *store) {
	var objects []*models.Object
	for i := range pageSize + 1 {
		objects = append(objects, newObject(s.files(), fmt.Sprint(i), properties{"record": fmt.Sprintf(`{"path": "%d"}`, i)}))
	}
	if err := s.save(t.Context(), objects); err != nil {
		t.Fatal(err)
	}
	if err := s.Put(t.Context(), index.File{Path: "last", Version: "v"}, index.Content{}); err != nil {
		t.Fatal(err)
	}
	if files, err := s.Files(t.Context()); err != nil || len(files) != pageSize+2 {
		t.Errorf("listed %d files, %v", len(files), err)
	}
}
