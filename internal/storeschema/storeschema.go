// Package storeschema names the schemas in which Footnote keeps its own data on
// a server, so that the guard can keep every question out of them.
package storeschema

import "strings"

// Name starts the name of every such schema.
const Name = "footnote_store"

// Is reports whether schema is one of them.
func Is(schema string) bool { return strings.HasPrefix(strings.ToLower(schema), Name) }
