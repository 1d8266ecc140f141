package web

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"footnote/adapters/internal/flowtest"
)

// A contract is the OpenAPI file, read strictly: a field that it does not
// describe is an error.
type contract struct {
	Paths map[string]map[string]struct {
		Responses map[string]struct {
			Ref string `yaml:"$ref"`
		}
	}
	operations *http.ServeMux

	mu       sync.Mutex
	compiler *jsonschema.Compiler
}

var readContract = sync.OnceValues(func() (*contract, error) {
	c := &contract{operations: http.NewServeMux(), compiler: jsonschema.NewCompiler()}
	var document any
	if err := yaml.Unmarshal(specification, &document); err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal(specification, c); err != nil {
		return nil, err
	}
	for _, pattern := range c.patterns() {
		c.operations.Handle(pattern, http.NotFoundHandler())
	}
	closeObjects(document)
	c.compiler.AssertFormat()
	return c, c.compiler.AddResource("openapi.json", document)
})

func (c *contract) patterns() (patterns []string) {
	for path, methods := range c.Paths {
		for method := range methods {
			patterns = append(patterns, strings.ToUpper(method)+" "+path)
		}
	}
	return patterns
}

func closeObjects(node any) {
	children, _ := node.([]any)
	if object, ok := node.(map[string]any); ok {
		children = slices.Collect(maps.Values(object))
		if object["properties"] != nil {
			object["additionalProperties"] = false
		}
	}
	for _, child := range children {
		closeObjects(child)
	}
}

// schemaOf returns what a reply must look like. Outside the API, that is an error.
func (c *contract) schemaOf(request *http.Request, status int, mediaType string) (*jsonschema.Schema, error) {
	escape := func(key string) string { return url.PathEscape(strings.ReplaceAll(key, "/", "~1")) }
	response := "#/components/responses/Error"
	if _, pattern := c.operations.Handler(request); pattern != "" {
		method, path, _ := strings.Cut(strings.ToLower(pattern), " ")
		responses, key := c.Paths[path][method].Responses, strconv.Itoa(status)
		if _, listed := responses[key]; !listed {
			key = "default"
		}
		if response = responses[key].Ref; response == "" {
			response = fmt.Sprintf("#/paths/%s/%s/responses/%s", escape(path), method, key)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.compiler.Compile("openapi.json" + response + "/content/" + escape(mediaType) + "/schema")
}

func (r reply) conform(request *http.Request) {
	r.Helper()
	mediaType, _, _ := strings.Cut(r.header.Get("Content-Type"), ";")
	if mediaType == "text/html" {
		return
	}
	c, err := readContract()
	flowtest.Must(r, err)
	schema, err := c.schemaOf(request, r.status, mediaType)
	flowtest.Must(r, err)
	for line := range strings.Lines(r.body) {
		if !strings.HasSuffix(mediaType, "json") || line == "\n" {
			continue
		}
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(line))
		flowtest.Must(r, err)
		if err := schema.Validate(value); err != nil {
			r.Errorf("%s %s breaks openapi.yaml: %v", request.Method, request.URL.Path, err)
		}
	}
}

func TestTheOpenAPIFileListsEveryRoute(t *testing.T) {
	c, err := readContract()
	flowtest.Must(t, err)
	var served []string
	for _, route := range routes() {
		served = append(served, route.pattern)
	}
	if slices.Sort(served); !slices.Equal(served, slices.Sorted(slices.Values(c.patterns()))) {
		t.Errorf("served %q, described %q", served, c.patterns())
	}
}

func TestTheServedFileIsTheWrittenOne(t *testing.T) {
	var written, served any
	flowtest.Must(t, yaml.Unmarshal(specification, &written))
	flowtest.Must(t, json.Unmarshal([]byte(newSite(t).request("", "GET /openapi.json", "").expect(200).body), &served))
	if fmt.Sprint(served) != fmt.Sprint(written) {
		t.Errorf("got %v", served)
	}
}
