// Package weaviate keeps a library's index in a Weaviate server, where
// replicas can share it.
//
// Weaviate has no transactions. A file is replaced at once and whole all the
// same: passages are filed under a version, which searches only learn from the
// file's record, and the record is written last.
package weaviate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	client "github.com/weaviate/weaviate-go-client/v4/weaviate"
	"github.com/weaviate/weaviate-go-client/v4/weaviate/filters"
	"github.com/weaviate/weaviate/entities/models"

	"footnote/rag"
	"footnote/rag/internal/index"
)

const requestTimeout = time.Minute

// Options say where the index is.
type Options struct {
	URL    string
	APIKey string
	// Prefix starts the name of each collection; it defaults to Footnote.
	Prefix string
}

type store struct {
	client *client.Client
	http   *http.Client
	host   string
	prefix string
	// ensured holds the names of the collections known to exist.
	ensured sync.Map
}

// Open connects to the server, and creates the collections that it lacks.
func Open(ctx context.Context, options Options) (rag.Index, error) {
	address, err := url.Parse(options.URL)
	if err != nil || address.Host == "" {
		return nil, errors.New("weaviate.url is not a web address; write it like http://localhost:8080")
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute}
	s := &store{http: &http.Client{Transport: transport, Timeout: requestTimeout}, host: address.Host, prefix: cmp.Or(options.Prefix, "Footnote")}
	config := client.Config{
		Scheme:           address.Scheme,
		Host:             address.Host + strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), "/v1"),
		ConnectionClient: s.http,
	}
	if options.APIKey != "" {
		config.Headers = map[string]string{"Authorization": "Bearer " + options.APIKey}
	}
	s.client, err = client.NewClient(config)
	if err != nil {
		return nil, s.explain(err)
	}
	// Before any collection is made on a server that could never be searched.
	if _, err := s.client.GraphQL().Raw().WithQuery("{__typename}").Do(ctx); isGraphQLOff(err) {
		return nil, s.explain(err)
	}
	for _, class := range []*models.Class{s.fileClass(), s.passageClass(), s.vectorClass()} {
		if err := s.ensure(ctx, class); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *store) Close() error {
	s.http.CloseIdleConnections()
	return nil
}

// An object holds whichever properties a query asked for.
type object struct {
	Key, Version, Record string
	Data                 []byte
	Number, Page         int
	Heading, Text, Terms string
	Additional           struct {
		ID       string
		Distance float64
	} `json:"_additional"`
}

func (o object) passage() index.Passage {
	return index.Passage{Number: o.Number, Page: o.Page, Heading: o.Heading, Text: o.Text, Terms: o.Terms}
}

func (s *store) Files(ctx context.Context) (files []index.File, err error) {
	for after := ""; ; {
		page, err := s.get(ctx, s.query(s.files(), "record", "_additional { id }").WithAfter(after).WithLimit(pageSize))
		if err != nil {
			return nil, err
		}
		for _, o := range page {
			var file index.File
			if err := json.Unmarshal([]byte(o.Record), &file); err != nil {
				return nil, fmt.Errorf("a record in %s is damaged: %w", s.files(), err)
			}
			files, after = append(files, file), o.Additional.ID
		}
		if len(page) < pageSize {
			return files, nil
		}
	}
}

// versionAt returns "" when there is no file at path.
func (s *store) versionAt(ctx context.Context, path string) (string, error) {
	found, err := s.withKeys(ctx, s.files(), "key", []string{digest(path)}, "version")
	if len(found) == 0 {
		return "", err
	}
	return found[0].Version, nil
}

func (s *store) Put(ctx context.Context, file index.File, content index.Content) error {
	old, err := s.versionAt(ctx, file.Path)
	if err != nil {
		return err
	}
	passages := make([]*models.Object, len(content.Passages))
	for i, p := range content.Passages {
		passages[i] = newObject(s.passages(), passageKey(file.Version, p.Number), properties{
			"file": digest(file.Path), "version": file.Version,
			"number": p.Number, "page": p.Page, "heading": p.Heading, "text": p.Text, "terms": p.Terms,
		})
	}
	if err := s.save(ctx, passages); err != nil {
		return err
	}
	record, err := json.Marshal(file)
	if err != nil {
		return err
	}
	fields := properties{"version": file.Version, "record": string(record)}
	if len(content.Vocabulary) > 0 {
		fields["data"] = []byte(content.Vocabulary)
	}
	if err := s.save(ctx, []*models.Object{newObject(s.files(), digest(file.Path), fields)}); err != nil || old == "" || old == file.Version {
		return err
	}
	// Only the version that was replaced: another replica may be writing a third.
	return s.removeContent(ctx, old, isAny("version", old))
}

func (s *store) Update(ctx context.Context, file index.File) error {
	if current, err := s.versionAt(ctx, file.Path); err != nil || current != file.Version {
		return err
	}
	record, err := json.Marshal(file)
	if err != nil {
		return err
	}
	return s.explain(s.client.Data().Updater().WithMerge().WithClassName(s.files()).WithID(uuidOf(digest(file.Path)).String()).
		WithProperties(properties{"record": string(record)}).Do(ctx))
}

func (s *store) Delete(ctx context.Context, path string) error {
	old, err := s.versionAt(ctx, path)
	if err != nil || old == "" {
		return err
	}
	if err := s.remove(ctx, s.files(), isAny("key", digest(path))); err != nil {
		return err
	}
	// By file, which takes in what an interrupted Put left behind.
	return s.removeContent(ctx, old, isAny("file", digest(path)))
}

// removeContent deletes passages, and a version's chunks under every model.
func (s *store) removeContent(ctx context.Context, version string, passages *filters.WhereBuilder) error {
	if err := s.remove(ctx, s.passages(), passages); err != nil {
		return err
	}
	schema, err := s.client.Schema().Getter().Do(ctx)
	if err != nil {
		return s.explain(err)
	}
	for _, class := range schema.Classes {
		if s.holdsChunks(class.Class) {
			if err := s.remove(ctx, class.Class, isAny("version", version)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *store) Vocabularies(ctx context.Context, versions []string) (map[string]index.Vocabulary, error) {
	objects, err := s.withKeys(ctx, s.files(), "version", versions, "version", "data")
	found := make(map[string]index.Vocabulary, len(objects))
	for _, o := range objects {
		found[o.Version] = o.Data
	}
	return found, err
}

var passageFields = []string{"key", "version", "number", "page", "heading", "text", "terms"}

// Passages pages by number, because Weaviate caps offsets at 10,000.
func (s *store) Passages(ctx context.Context, version string) (passages []index.Passage, err error) {
	for {
		first := int64(len(passages))
		where := filters.Where().WithOperator(filters.And).WithOperands([]*filters.WhereBuilder{
			isAny("version", version),
			filters.Where().WithPath([]string{"number"}).WithOperator(filters.GreaterThanEqual).WithValueInt(first),
			filters.Where().WithPath([]string{"number"}).WithOperator(filters.LessThan).WithValueInt(first + pageSize),
		})
		page, err := s.get(ctx, s.query(s.passages(), passageFields...).WithWhere(where).WithLimit(pageSize))
		if err != nil {
			return nil, err
		}
		slices.SortFunc(page, func(a, b object) int { return cmp.Compare(a.Number, b.Number) })
		for _, o := range page {
			passages = append(passages, o.passage())
		}
		if len(page) < pageSize {
			return passages, nil
		}
	}
}

func (s *store) Vectors(ctx context.Context, model string, keys []string) (map[string]index.Vector, error) {
	space := digest(model)
	stored := make([]string, len(keys))
	for i, key := range keys {
		stored[i] = space + key
	}
	objects, err := s.withKeys(ctx, s.vectors(), "key", stored, "key", "data")
	found := make(map[string]index.Vector, len(objects))
	for _, o := range objects {
		found[strings.TrimPrefix(o.Key, space)] = index.VectorFrom(o.Data)
	}
	return found, err
}

func (s *store) SaveVectors(ctx context.Context, model string, vectors map[string]index.Vector) error {
	var objects []*models.Object
	for key, vector := range vectors {
		objects = append(objects, newObject(s.vectors(), digest(model)+key, properties{"data": vector.Bytes()}))
	}
	return s.save(ctx, objects)
}

func (s *store) Attach(ctx context.Context, version, model string, chunks []index.Chunk) error {
	if err := s.ensure(ctx, s.chunkClass(model)); err != nil {
		return err
	}
	objects := make([]*models.Object, len(chunks))
	for i, chunk := range chunks {
		passage := passageKey(version, chunk.Passage)
		objects[i] = newObject(s.chunks(model), passage, properties{"version": version, "terms": chunk.Terms})
		objects[i].ID, objects[i].Vector = uuidOf(passage+"/"+chunk.Key), []float32(chunk.Vector)
	}
	return s.save(ctx, objects)
}

func passageKey(version string, number int) string { return fmt.Sprintf("%s/%d", version, number) }
