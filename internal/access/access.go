// Package access decides who may see what. It knows roles, patterns and
// names, and nothing of databases, documents or chat platforms.
package access

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The roles that exist without any configuration.
const (
	AdminRole   = "admin"
	AnalystRole = "analyst"
)

// A Role is a named set of rights.
type Role struct {
	Name      string
	Admin     bool      // opens admin pages and traces
	Sensitive bool      // opens every column that looks sensitive
	Verify    bool      // may approve queries
	Allow     []Pattern // opens single sensitive columns
	Deny      []Pattern // beats everything
	Rows      []RowRule // all that match a table apply
}

// fingerprint holds more than the name, which a built-in role shares with the
// configured one that changes it.
func (r Role) fingerprint() string {
	var rows string
	if len(r.Rows) > 0 { // stored conversations hold the fingerprints of roles without any
		rows = fmt.Sprintf(" %q", r.Rows)
	}
	return fmt.Sprintf("<%q %t %t %t %q %q%s>", r.Name, r.Admin, r.Sensitive, r.Verify, r.Allow, r.Deny, rows)
}

// A Principal is someone on whose behalf data is read. It may see only what
// every one of its roles may see; the zero Principal may see nothing.
type Principal struct {
	// ID names the person or caller in logs and row rules, as in "slack:U012AB".
	ID     string
	roles  []Role
	rights string
}

// As returns the principal id acting in role.
func As(id string, role Role) Principal {
	return Principal{ID: id, roles: []Role{role}, rights: role.fingerprint()}
}

// Admin returns id with the built-in rights of an admin.
func Admin(id string) Principal {
	return As(id, Role{Name: AdminRole, Admin: true, Sensitive: true, Verify: true})
}

// Analyst returns id with the built-in rights of an analyst.
func Analyst(id string) Principal {
	return As(id, Role{Name: AnalystRole})
}

// Before narrows p to what an audience in the given role may also see.
func (p Principal) Before(audience Role) Principal {
	// Under a personal rule, people in the same role see different rows.
	if len(p.roles) == 0 || strings.Contains(p.rights, audience.fingerprint()) && !audience.isPersonal() {
		return p
	}
	p.roles, p.rights = append(slices.Clip(p.roles), audience), p.rights+audience.fingerprint()
	return p
}

// Roles names p's roles, its own first.
func (p Principal) Roles() []string {
	names := make([]string, len(p.roles))
	for i, role := range p.roles {
		names[i] = role.Name
	}
	return names
}

// Rights is equal only for principals who see the same, so it can key a cache.
func (p Principal) Rights() string {
	if slices.ContainsFunc(p.roles, Role.isPersonal) {
		return p.rights + strconv.Quote(p.ID)
	}
	return p.rights
}

// IsAdmin reports whether p may open admin pages and see prompts in traces.
func (p Principal) IsAdmin() bool { return p.every(func(r Role) bool { return r.Admin }) }

// MayVerify reports whether p may approve queries.
func (p Principal) MayVerify() bool { return p.every(func(r Role) bool { return r.Verify }) }

// IsAmong reports whether p may read something that is open to the named
// roles. No names means everyone.
func (p Principal) IsAmong(names []string) bool {
	return p.every(func(r Role) bool { return len(names) == 0 || slices.Contains(names, r.Name) })
}

func (p Principal) every(holds func(Role) bool) bool {
	return len(p.roles) > 0 && !slices.ContainsFunc(p.roles, func(r Role) bool { return !holds(r) })
}

// A Verdict says whether an object may be read, and if not, why.
type Verdict int

// The verdicts, from most open to most closed.
const (
	Open      Verdict = iota
	Sensitive         // "sensitive: true" or an allow pattern would open it
	Denied            // a deny pattern closes it
)

// Check gives p's verdict on a table or column, and names the role that
// closes it. looksSensitive is the caller's judgement of a column.
func (p Principal) Check(object Object, looksSensitive bool) (verdict Verdict, role string) {
	if len(p.roles) == 0 {
		return Denied, ""
	}
	for _, r := range p.roles {
		switch {
		case anyMatches(r.Deny, object):
			return Denied, r.Name
		case verdict == Open && looksSensitive && !r.Sensitive && !anyMatches(r.Allow, object):
			verdict, role = Sensitive, r.Name
		}
	}
	return verdict, role
}
