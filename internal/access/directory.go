package access

import (
	"fmt"
	"slices"
	"strings"
)

// A Membership is a role and the people and groups who have it.
type Membership struct {
	Role    Role
	Members []string // such as "slack:U012AB"
}

// A Directory gives people and channels their roles.
type Directory struct {
	memberships []Membership
	fallback    Role
	channels    map[string]Role
}

// NewDirectory returns a directory in which a person has the first of
// memberships that names them. channels maps a channel to a role's name.
func NewDirectory(memberships []Membership, defaultRole string, channels map[string]string) (*Directory, error) {
	d := &Directory{memberships: memberships, channels: make(map[string]Role, len(channels))}
	var err error
	if d.fallback, err = d.Role(defaultRole); err != nil {
		return nil, fmt.Errorf("access.default_role: %w", err)
	}
	for channel, name := range channels {
		if d.channels[channel], err = d.Role(name); err != nil {
			return nil, fmt.Errorf("access.channels, %s: %w", channel, err)
		}
	}
	return d, nil
}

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
	roles := make([]Role, len(d.memberships))
	for i, m := range d.memberships {
		roles[i] = m.Role
	}
	return roles
}

// Members returns every person and group that some role names.
func (d *Directory) Members() []string {
	var members []string
	for _, m := range d.memberships {
		members = append(members, m.Members...)
	}
	return members
}

// Person returns the principal for id, who belongs to groups. named is false
// when no role names them and they have the default role.
func (d *Directory) Person(id string, groups ...string) (who Principal, named bool) {
	names := func(member string) bool { return member == id || slices.Contains(groups, member) }
	for _, m := range d.memberships {
		if slices.ContainsFunc(m.Members, names) {
			return As(id, m.Role), true
		}
	}
	return As(id, d.fallback), false
}

// Channel returns the role of a channel's audience. named is false when the
// channel is not listed and has the default role.
func (d *Directory) Channel(id string) (role Role, named bool) {
	if role, ok := d.channels[id]; ok {
		return role, true
	}
	return d.fallback, false
}
