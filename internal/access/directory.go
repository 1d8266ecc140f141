package access

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
)

// A Membership is a role and the people and groups who have it.
type Membership struct {
	Role    Role
	Members []string // such as "slack:U012AB"
}

// A Directory gives people and channels their roles. It is safe for concurrent use.
type Directory struct{ current atomic.Pointer[roster] }

type roster struct {
	memberships []Membership
	fallback    Role
	channels    map[string]Role
}

// NewDirectory returns a directory in which a person has the first of
// memberships that names them. channels maps a channel to a role's name.
func NewDirectory(memberships []Membership, defaultRole string, channels map[string]string) (*Directory, error) {
	d, r := new(Directory), &roster{memberships: memberships, channels: make(map[string]Role, len(channels))}
	d.current.Store(r)
	var err error
	if r.fallback, err = d.Role(defaultRole); err != nil {
		return nil, fmt.Errorf("access.default_role: %w", err)
	}
	for channel, name := range channels {
		if r.channels[channel], err = d.Role(name); err != nil {
			return nil, fmt.Errorf("access.channels, %s: %w", channel, err)
		}
	}
	return d, nil
}

// Replace gives d the roles of another, all at once.
func (d *Directory) Replace(other *Directory) { d.current.Store(other.current.Load()) }

// Role returns the role with the given name.
func (d *Directory) Role(name string) (Role, error) {
	var known []string
	for _, role := range d.Roles() {
		if role.Name == name {
			return role, nil
		}
		known = append(known, role.Name)
	}
	return Role{}, fmt.Errorf("there is no role %q: use one of %s, or add it under access.roles", name, strings.Join(known, ", "))
}

// Roles returns every role, in order of precedence.
func (d *Directory) Roles() []Role {
	var roles []Role
	for _, m := range d.current.Load().memberships {
		roles = append(roles, m.Role)
	}
	return roles
}

// Members returns every person and group that some role names.
func (d *Directory) Members() []string {
	var members []string
	for _, m := range d.current.Load().memberships {
		members = append(members, m.Members...)
	}
	return members
}

// Person returns the principal for id, who belongs to groups. named is false
// when no role names them and they have the default role.
func (d *Directory) Person(id string, groups ...string) (who Principal, named bool) {
	names := func(member string) bool { return member == id || slices.Contains(groups, member) }
	r := d.current.Load()
	for _, m := range r.memberships {
		if slices.ContainsFunc(m.Members, names) {
			return As(id, m.Role), true
		}
	}
	return As(id, r.fallback), false
}

// Channel returns the role of a channel's audience. named is false when the
// channel is not listed and has the default role.
func (d *Directory) Channel(id string) (role Role, named bool) {
	r := d.current.Load()
	if role, ok := r.channels[id]; ok {
		return role, true
	}
	return r.fallback, false
}
