package english

import (
	"strings"
	"sync"

	"github.com/gertd/go-pluralize"
)

// inflector knows the forms that are usual in databases, where they differ from the dictionary's.
var inflector = sync.OnceValue(func() *pluralize.Client {
	client := pluralize.NewClient()
	client.AddIrregularRule("data", "data")
	for singular, plural := range map[string]string{"index": "indexes", "schema": "schemas", "leave": "leaves", "sku": "skus"} {
		client.AddIrregularRule(singular, plural)
	}
	return client
})

// Plural returns noun with its last word in the plural.
func Plural(noun string) string { return inflect(noun, inflector().Plural) }

// Singular returns noun with its last word in the singular.
func Singular(noun string) string { return inflect(noun, inflector().Singular) }

func inflect(noun string, form func(string) string) string {
	last := strings.LastIndexAny(noun, " _") + 1
	return noun[:last] + form(noun[last:])
}
