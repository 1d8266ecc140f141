package weaviate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-openapi/strfmt"
	"github.com/google/uuid"
	"github.com/weaviate/weaviate-go-client/v4/weaviate/fault"
	"github.com/weaviate/weaviate-go-client/v4/weaviate/filters"
	"github.com/weaviate/weaviate-go-client/v4/weaviate/graphql"
	"github.com/weaviate/weaviate/entities/models"
)

// The number of objects in one request.
const (
	pageSize  = 1000
	batchSize = 200
)

type properties = map[string]any

// digest stands in for a name that could break a query or a collection's name.
func digest(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:12])
}

// uuidOf makes writing an object twice, even from two replicas, harmless.
func uuidOf(key string) strfmt.UUID {
	return strfmt.UUID(uuid.NewSHA1(uuid.Nil, []byte(key)).String())
}

func newObject(class, key string, fields properties) *models.Object {
	fields["key"] = key
	return &models.Object{Class: class, ID: uuidOf(key), Properties: fields}
}

func isAny(property string, values ...string) *filters.WhereBuilder {
	return filters.Where().WithPath([]string{property}).WithOperator(filters.ContainsAny).WithValueText(values...)
}

func (s *store) query(class string, names ...string) *graphql.GetBuilder {
	fields := make([]graphql.Field, len(names))
	for i, name := range names {
		fields[i].Name = name
	}
	return s.client.GraphQL().Get().WithClassName(class).WithFields(fields...)
}

func (s *store) get(ctx context.Context, query *graphql.GetBuilder) ([]object, error) {
	response, err := query.Do(ctx)
	if err != nil {
		return nil, s.explain(err)
	}
	if len(response.Errors) > 0 {
		return nil, s.refusal(response.Errors[0].Message)
	}
	data, err := json.Marshal(response.Data["Get"])
	if err != nil {
		return nil, err
	}
	var byClass map[string][]object
	err = json.Unmarshal(data, &byClass)
	for _, objects := range byClass {
		return objects, err
	}
	return nil, err
}

// withKeys returns the objects that have one of keys in a unique property.
func (s *store) withKeys(ctx context.Context, class, property string, keys []string, fields ...string) (objects []object, err error) {
	for batch := range slices.Chunk(keys, batchSize) {
		found, err := s.get(ctx, s.query(class, fields...).WithWhere(isAny(property, batch...)).WithLimit(len(batch)))
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// save checks each object, as a batch succeeds even when its objects fail.
func (s *store) save(ctx context.Context, objects []*models.Object) error {
	for batch := range slices.Chunk(objects, batchSize) {
		results, err := s.client.Batch().ObjectsBatcher().WithObjects(batch...).Do(ctx)
		if err != nil {
			return s.explain(err)
		}
		for _, r := range results {
			if r.Result != nil && r.Result.Errors != nil && len(r.Result.Errors.Error) > 0 {
				return s.refusal(r.Result.Errors.Error[0].Message)
			}
		}
	}
	return nil
}

// remove repeats, as one request deletes a limited number of objects.
func (s *store) remove(ctx context.Context, class string, where *filters.WhereBuilder) error {
	for {
		response, err := s.client.Batch().ObjectsBatchDeleter().WithClassName(class).WithWhere(where).Do(ctx)
		if err != nil {
			return s.explain(err)
		}
		switch results := response.Results; {
		case results != nil && results.Failed > 0:
			return s.refusal(fmt.Sprintf("%d objects could not be deleted", results.Failed))
		case results == nil, results.Successful == 0, results.Matches < results.Limit:
			return nil
		}
	}
}

func isNotFound(err error) bool {
	failure, ok := errors.AsType[*fault.WeaviateClientError](err)
	return ok && failure.StatusCode == http.StatusNotFound
}

// isGraphQLOff goes by the message, as the status is that of any refusal.
func isGraphQLOff(err error) bool {
	return err != nil && strings.Contains(err.Error(), "graphql api is disabled")
}

func (s *store) refusal(message string) error {
	return fmt.Errorf("the Weaviate server at %s refused a request (%.300s); see its log", s.host, message)
}

// explain turns the client's errors into a sentence with the fix.
func (s *store) explain(err error) error {
	failure, ok := errors.AsType[*fault.WeaviateClientError](err)
	switch {
	case !ok:
		return err
	case failure.StatusCode == http.StatusUnauthorized, failure.StatusCode == http.StatusForbidden:
		return fmt.Errorf("the Weaviate server at %s denied access; set weaviate.api_key to a key that may read and write", s.host)
	case failure.StatusCode == http.StatusNotFound, failure.StatusCode == http.StatusMethodNotAllowed:
		return fmt.Errorf("the server at %s does not answer like Weaviate; check weaviate.url", s.host)
	case isGraphQLOff(err):
		// The v4 client can search in no other way.
		return fmt.Errorf("the Weaviate server at %s has GraphQL turned off (DISABLE_GRAPHQL), as new Weaviate Cloud clusters do, "+
			"and Footnote searches by it; use a server that has it on, or remove weaviate.url to keep the index in data_dir", s.host)
	case failure.StatusCode == http.StatusUnprocessableEntity && strings.Contains(failure.Msg, "hfresh"):
		return fmt.Errorf("the Weaviate server at %s allows no HNSW index, as free Weaviate Cloud clusters do not; "+
			"use another server, or remove weaviate.url to keep the index in data_dir", s.host)
	case failure.IsUnexpectedStatusCode:
		return s.refusal(fmt.Sprint("status ", failure.StatusCode, ": ", failure.Msg))
	}
	cause := err
	for ; ok && failure.DerivedFromError != nil; failure, ok = errors.AsType[*fault.WeaviateClientError](cause) {
		cause = failure.DerivedFromError // the client's errors do not unwrap
	}
	if request, ok := errors.AsType[*url.Error](cause); ok {
		cause = request.Err
	}
	return fmt.Errorf("cannot reach Weaviate at %s (%w); check weaviate.url and that the server runs", s.host, cause)
}
