package postgres

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/reflect/protoreflect"

	"footnote/sql/internal/query"
	"footnote/sql/internal/refuse"
)

// expr adds what nodes mention to into. It walks by reflection, so that no
// field is missed, and refuses any kind of node that is not on the list.
func (t *translator) expr(into *query.Expr, nodes ...*pg.Node) {
	for _, node := range nodes {
		if node != nil {
			t.walk(into, node.ProtoReflect())
		}
	}
}

func (t *translator) walk(into *query.Expr, message protoreflect.Message) {
	if node, ok := message.Interface().(*pg.Node); ok {
		// Range would try each of a Node's hundreds of fields.
		if field := message.WhichOneof(node.ProtoReflect().Descriptor().Oneofs().Get(0)); field != nil {
			t.walk(into, message.Get(field).Message())
		}
		return
	}
	if !t.visit(into, message) {
		return
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.Message() == nil || !message.Has(field):
		case field.IsList():
			list := message.Get(field).List()
			for j := range list.Len() {
				t.walk(into, list.Get(j).Message())
			}
		default:
			t.walk(into, message.Get(field).Message())
		}
	}
}

// visit reports whether the node's children are still to be walked.
func (t *translator) visit(into *query.Expr, message protoreflect.Message) bool {
	switch n := message.Interface().(type) {
	case *pg.A_Const, *pg.String:
		return false
	case *pg.ColumnRef:
		into.Refs = append(into.Refs, t.ref(n))
		return false
	case *pg.SelectStmt:
		into.Subqueries = append(into.Subqueries, t.query(n))
		return false
	case *pg.FuncCall:
		t.call(texts(n.Funcname))
	case *pg.SQLValueFunction:
		t.call([]string{strings.TrimSuffix(strings.ToLower(strings.TrimPrefix(n.Op.String(), "SVFOP_")), "_n")})
	case *pg.A_Indirection:
		t.fields(texts(n.Indirection))
	case *pg.A_Expr:
		t.operator(n.Name)
	case *pg.SubLink:
		t.operator(n.OperName)
	case *pg.SortBy:
		t.operator(n.UseOp)
	case *pg.TypeName:
		t.typeName(n)
	case *pg.ParamRef:
		t.refuse(refuse.Parameter())
	default:
		if kind := string(message.Descriptor().Name()); !inertNodes[kind] {
			t.refuse(refuse.Forbidden("The statement uses syntax that is not allowed (%s); write it with plain operators and functions.", kind))
		}
	}
	return true
}

func (t *translator) ref(column *pg.ColumnRef) query.Ref {
	parts := texts(column.Fields)
	if len(parts) > 3 {
		t.refuse(refuse.Forbidden("The name %s has too many parts; write table.column.", strings.Join(parts, ".")))
	}
	parts = slices.Concat([]string{"", ""}, parts)
	parts = parts[len(parts)-3:]
	return query.Ref{Schema: parts[0], Table: parts[1], Column: parts[2]}
}

func (t *translator) call(name []string) {
	if len(name) == 2 && name[0] == "pg_catalog" {
		name = name[1:]
	}
	joined := strings.Join(name, ".")
	_, givesSet := setFunctions[joined]
	t.note(joined, (functions[joined] || givesSet) && !t.catalog.suspect[joined])
}

// note keeps the worse verdict, because "LOWER" in quotes is not lower.
func (t *translator) note(function string, harmless bool) {
	function = strings.ToLower(function)
	earlier, seen := t.functions[function]
	t.functions[function] = harmless && (earlier || !seen)
}

// fields takes (x).f for the call f(x) whenever it could be one.
func (t *translator) fields(names []string) {
	for _, name := range names {
		if t.catalog.mayCall(name) {
			t.call([]string{name})
		}
	}
}

func (t *translator) operator(name []*pg.Node) {
	if parts := texts(name); t.catalog.suspect[last(parts)] {
		t.note(last(parts), false)
	}
}

// mayCall reports whether x.name can mean the call name(x). Under a type's name
// that is a cast, to anything but a table's row.
func (c *catalog) mayCall(name string) bool {
	return c.defined[name] || c.revealsCatalog(name) && !c.rowTypes[name]
}

// revealsCatalog reports whether a cast to a type, or an array of it, shows
// what is in the catalog.
func (c *catalog) revealsCatalog(typeName string) bool {
	element := strings.TrimPrefix(typeName, "_")
	return catalogTypes[element] || strings.HasPrefix(element, "pg_") || c.rowTypes[element] || c.rowTypes[typeName]
}

func (t *translator) typeName(n *pg.TypeName) {
	if name := last(texts(n.Names)); t.catalog.revealsCatalog(name) {
		t.refuse(refuse.Forbidden("Values cannot be cast to %s; use a plain type such as text, numeric or date.", name))
	}
}
