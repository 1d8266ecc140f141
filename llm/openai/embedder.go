package openai

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	api "github.com/sashabaranov/go-openai"

	"footnote/llm"
)

// The API's limits are in tokens. A token is at least a byte, so the same
// limits in bytes can never break them.
const (
	maxInputBytes = 8192
	maxBatchBytes = 300_000
)

// EmbedderOptions configure an Embedder. Only Server is required.
type EmbedderOptions struct {
	Server
	BatchSize  int // texts in a request; 64 when zero
	Dimensions int // shortens vectors, on models that can
}

// An Embedder is an embedding model. It is safe for concurrent use.
type Embedder struct {
	client
	batchSize, dimensions int
}

// NewEmbedder returns an embedder. It makes no request.
func NewEmbedder(options EmbedderOptions) *Embedder {
	return &Embedder{client: newClient(options.Server, "embedding"), batchSize: cmp.Or(options.BatchSize, 64), dimensions: options.Dimensions}
}

// Name implements llm.Embedder.
func (e *Embedder) Name() string {
	if e.dimensions > 0 {
		return fmt.Sprintf("%s/%d", e.server.Name, e.dimensions)
	}
	return e.server.Name
}

// Embed implements llm.Embedder. Only the first 8,192 bytes of a text count.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for len(vectors) < len(texts) {
		batch, err := e.embedBatch(ctx, e.nextBatch(texts[len(vectors):]))
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, batch...)
	}
	for _, vector := range vectors {
		if len(vector) == 0 || len(vector) != cmp.Or(e.dimensions, len(vectors[0])) {
			return nil, errMismatch
		}
	}
	return vectors, nil
}

var errMismatch = &llm.Error{
	Fault:  llm.Rejected,
	Advice: "The embedding server did not return one whole vector for each text; check embedding.name and embedding.dimensions.",
}

func (e *Embedder) nextBatch(texts []string) (batch []string) {
	size := 0
	for _, text := range texts[:min(len(texts), e.batchSize)] {
		text = cmp.Or(strings.ToValidUTF8(text[:min(len(text), maxInputBytes)], ""), " ")
		size += len(text)
		if size > maxBatchBytes {
			break
		}
		batch = append(batch, text)
	}
	return batch
}

func (e *Embedder) embedBatch(ctx context.Context, texts []string) ([][]float32, error) {
	var resp api.EmbeddingResponse
	err := e.retry(ctx, func(ctx context.Context) (_ http.Header, err error) {
		resp, err = e.api.CreateEmbeddings(ctx, api.EmbeddingRequest{Input: texts, Model: api.EmbeddingModel(e.server.Name), Dimensions: e.dimensions})
		return resp.Header(), err
	})
	if err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(texts))
	for _, item := range resp.Data {
		if item.Index < 0 || item.Index >= len(vectors) || vectors[item.Index] != nil {
			return nil, errMismatch
		}
		vectors[item.Index] = item.Embedding
	}
	return vectors, nil
}
