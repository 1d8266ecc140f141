package rag

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"footnote/llm"
	"footnote/rag/internal/chunk"
	"footnote/rag/internal/index"
	"footnote/rag/internal/words"
)

const (
	// embedBatch chunks are sent and saved together, which is all that an
	// interruption can waste.
	embedBatch = 64
	// A question waits this long for its vector, and after a failure goes
	// without one for embedPause.
	embedWait  = 5 * time.Second
	embedPause = 30 * time.Second
)

// meaning is the embedder, and whether it is worth calling.
type meaning struct {
	llm.Embedder
	log *slog.Logger

	mu     sync.Mutex
	failed time.Time
}

// An embedError is the embedder's failure, which keywords survive.
type embedError struct{ error }

func (m *meaning) vectors(ctx context.Context, texts []string) ([]index.Vector, error) {
	raw, err := m.Embed(ctx, texts)
	if err == nil && len(raw) != len(texts) {
		err = fmt.Errorf("the embedding server gave %d vectors for %d texts", len(raw), len(texts))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil {
		if !errors.Is(ctx.Err(), context.Canceled) {
			m.failed = time.Now()
		}
		return nil, embedError{err}
	}
	m.failed = time.Time{}
	vectors := make([]index.Vector, len(raw))
	for i := range raw {
		vectors[i] = index.Unit(raw[i])
	}
	return vectors, nil
}

func (m *meaning) isResting() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Since(m.failed) < embedPause
}

// ofQuestion returns nil when the search has to make do with keywords.
func (m *meaning) ofQuestion(ctx context.Context, question string) index.Vector {
	if m == nil || m.isResting() || strings.TrimSpace(question) == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, embedWait)
	defer cancel()
	vectors, err := m.vectors(ctx, []string{words.Clip(question, 4000)})
	if err != nil {
		m.log.WarnContext(ctx, "searching documents by keyword alone, as the embedding model failed", "error", err)
		return nil
	}
	return vectors[0]
}

// An embedding gathers the chunks of small files into full batches.
type embedding struct {
	*ingest
	model       string
	waiting     []waitingFile
	texts       map[string]string // not yet embedded, by key
	done, total int
}

type waitingFile struct {
	index.File
	chunks []index.Chunk
}

// embed gives vectors to the files that have none from today's model.
func (in *ingest) embed(ctx context.Context) error {
	files, err := in.index.Files(ctx)
	if err != nil {
		return err
	}
	e := &embedding{ingest: in, model: in.meaning.Name(), texts: map[string]string{}}
	files = slices.DeleteFunc(files, func(file index.File) bool {
		source, _ := in.sources.owner(file.Path)
		return source == nil || file.Problem != "" || file.Model == e.model
	})
	e.total = len(files)
	in.progress(StageEmbedding, 0, e.total)
	for i, file := range files {
		err = e.add(ctx, file)
		if err == nil && (len(e.texts) >= embedBatch || len(e.waiting) >= embedBatch || i == len(files)-1) {
			err = e.flush(ctx)
		}
		if err != nil {
			break
		}
	}
	if failure, ok := errors.AsType[embedError](err); ok && ctx.Err() == nil {
		in.notice("", false, "%d of the documents can be found by keyword alone until the embedding model works: %s.",
			e.total-e.done, strings.TrimSuffix(failure.Error(), "."))
		return nil
	}
	return err
}

func (e *embedding) add(ctx context.Context, file index.File) error {
	passages, err := e.index.Passages(ctx, file.Version)
	if err != nil {
		return err
	}
	chunks, texts := chunk.Chunks(file, passages)
	saved, err := e.index.Vectors(ctx, e.model, slices.Collect(maps.Keys(texts)))
	if err != nil {
		return err
	}
	for i, c := range chunks {
		chunks[i].Vector = saved[c.Key]
		if chunks[i].Vector == nil {
			e.texts[c.Key] = texts[c.Key]
		}
	}
	e.waiting = append(e.waiting, waitingFile{file, chunks})
	return nil
}

func (e *embedding) flush(ctx context.Context) error {
	fresh := map[string]index.Vector{}
	for keys := range slices.Chunk(slices.Sorted(maps.Keys(e.texts)), embedBatch) {
		batch, err := e.embedAndSave(ctx, keys)
		if err != nil {
			return err
		}
		maps.Copy(fresh, batch)
	}
	for _, file := range e.waiting {
		for i, c := range file.chunks {
			if c.Vector == nil {
				file.chunks[i].Vector = fresh[c.Key]
			}
		}
		if err := e.index.Attach(ctx, file.Version, e.model, file.chunks); err != nil {
			return err
		}
		file.Model = e.model
		if err := e.index.Update(ctx, file.File); err != nil {
			return err
		}
		e.done++
		e.progress(StageEmbedding, e.done, e.total)
	}
	e.waiting = nil
	clear(e.texts)
	return nil
}

func (e *embedding) embedAndSave(ctx context.Context, keys []string) (map[string]index.Vector, error) {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = e.texts[key]
	}
	vectors, err := e.meaning.vectors(ctx, texts)
	if err != nil {
		return nil, err
	}
	batch := make(map[string]index.Vector, len(keys))
	for i, key := range keys {
		batch[key] = vectors[i]
	}
	e.report.Embedded += len(keys)
	// These are paid for, so an interruption must not lose them.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	return batch, e.index.SaveVectors(ctx, e.model, batch)
}
