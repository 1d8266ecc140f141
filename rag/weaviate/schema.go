package weaviate

import (
	"context"
	"fmt"
	"strings"

	"github.com/weaviate/weaviate/entities/models"
)

// format marks a collection as ours, and says how it is laid out.
const format = "Footnote document index, format 1"

func (s *store) files() string    { return s.prefix + "File" }
func (s *store) passages() string { return s.prefix + "Passage" }
func (s *store) vectors() string  { return s.prefix + "Vector" }

// chunks has a collection for each model, so that their vectors cannot mix.
func (s *store) chunks(model string) string { return s.prefix + "Chunk_" + digest(model) }

func (s *store) holdsChunks(class string) bool {
	model, ok := strings.CutPrefix(class, s.prefix+"Chunk_")
	return ok && len(model) == len(digest(""))
}

func (s *store) fileClass() *models.Class {
	return newClass(s.files(), exact("version"), stored("record", "text"), stored("data", "blob"))
}

func (s *store) passageClass() *models.Class {
	number := &models.Property{Name: "number", DataType: []string{"int"}}
	return newClass(s.passages(), exact("file"), exact("version"), number,
		stored("page", "int"), stored("heading", "text"), stored("text", "text"), searched("terms"))
}

func (s *store) vectorClass() *models.Class { return newClass(s.vectors(), stored("data", "blob")) }

// chunkClass keys each chunk by its passage.
func (s *store) chunkClass(model string) *models.Class {
	class := newClass(s.chunks(model), exact("version"), searched("terms"))
	class.VectorIndexConfig = map[string]any{"distance": "cosine"}
	return class
}

func newClass(name string, properties ...*models.Property) *models.Class {
	return &models.Class{
		Class:               name,
		Description:         format,
		Vectorizer:          "none",
		VectorIndexConfig:   map[string]any{"skip": true},
		InvertedIndexConfig: &models.InvertedIndexConfig{Stopwords: &models.StopwordConfig{Preset: "none"}},
		Properties:          append(properties, exact("key")),
	}
}

// exact is matched as a whole; by default "hr" would match "hr-secret" too.
func exact(name string) *models.Property {
	return &models.Property{Name: name, DataType: []string{"text"}, Tokenization: "field", IndexSearchable: new(false)}
}

func searched(name string) *models.Property {
	return &models.Property{Name: name, DataType: []string{"text"}, Tokenization: "whitespace", IndexFilterable: new(false)}
}

func stored(name, dataType string) *models.Property {
	return &models.Property{Name: name, DataType: []string{dataType}, IndexFilterable: new(false), IndexSearchable: new(false)}
}

// ensure creates a collection, unless this or another replica has.
func (s *store) ensure(ctx context.Context, class *models.Class) error {
	if exists, err := s.exists(ctx, class.Class); exists || err != nil {
		return err
	}
	err := s.client.Schema().ClassCreator().WithClass(class).Do(ctx)
	if exists, _ := s.exists(ctx, class.Class); exists {
		return nil
	}
	return s.explain(err)
}

func (s *store) exists(ctx context.Context, name string) (bool, error) {
	if _, known := s.ensured.Load(name); known {
		return true, nil
	}
	class, err := s.client.Schema().ClassGetter().WithClassName(name).Do(ctx)
	switch {
	case isNotFound(err):
		return false, nil
	case err != nil:
		return false, s.explain(err)
	case class.Description != format:
		return false, fmt.Errorf("the Weaviate collection %s was not made by this release of Footnote; upgrade, or set another weaviate.prefix", name)
	}
	s.ensured.Store(name, true)
	return true, nil
}
