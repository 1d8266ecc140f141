package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"footnote/internal/access"
	"footnote/internal/yamlfile"
)

// Access holds roles and who has them.
type Access struct {
	DefaultRole string            `yaml:"default_role"`
	Roles       map[string]Role   `yaml:"roles"`
	Channels    map[string]string `yaml:"channels"`
}

// A Role is one entry of access.roles. What it leaves out keeps its default.
type Role struct {
	Members   []string `yaml:"members"`
	Admin     *bool    `yaml:"admin"`
	Sensitive *bool    `yaml:"sensitive"`
	Verify    *bool    `yaml:"verify"`
	Allow     []string `yaml:"allow"`
	Deny      []string `yaml:"deny"`
	// Rows maps a pattern of tables to the condition that their rows must meet.
	Rows map[string]string `yaml:"rows"`
}

func (a Access) directory(document *yaml.Node) (*access.Directory, error) {
	var memberships []access.Membership
	for _, name := range a.precedence(document) {
		membership, err := a.Roles[name].membership(name)
		if err != nil {
			return nil, fmt.Errorf("line %d: role %s: %w", yamlfile.Line(document, "access", "roles", name), name, err)
		}
		memberships = append(memberships, membership)
	}
	return access.NewDirectory(memberships, a.DefaultRole, a.Channels)
}

// precedence lists the roles as the file does, then the built-in ones.
func (a Access) precedence(document *yaml.Node) []string {
	var names []string
	if _, roles := yamlfile.Find(document, "access", "roles"); roles != nil {
		for pair := range slices.Chunk(roles.Content, 2) {
			if _, listed := a.Roles[pair[0].Value]; listed {
				names = append(names, pair[0].Value)
			}
		}
	}
	for _, name := range append(slices.Sorted(maps.Keys(a.Roles)), access.AdminRole, access.AnalystRole) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (r Role) membership(name string) (m access.Membership, err error) {
	setting := func(value *bool) bool {
		if value == nil {
			return name == access.AdminRole
		}
		return *value
	}
	for _, member := range r.Members {
		if !strings.Contains(member, ":") {
			return m, fmt.Errorf("the member %q names no platform; write it as \"slack:%[1]s\" or \"discord:%[1]s\"", member)
		}
	}
	m.Members = r.Members
	m.Role = access.Role{Name: name, Admin: setting(r.Admin), Sensitive: setting(r.Sensitive), Verify: setting(r.Verify)}
	if m.Role.Allow, err = parsePatterns(r.Allow); err != nil {
		return m, err
	}
	for _, table := range slices.Sorted(maps.Keys(r.Rows)) {
		rule, err := access.ParseRowRule(table, r.Rows[table])
		if err != nil {
			return m, fmt.Errorf("rows: %w", err)
		}
		m.Role.Rows = append(m.Role.Rows, rule)
	}
	m.Role.Deny, err = parsePatterns(r.Deny)
	return m, err
}

func parsePatterns(texts []string) (patterns []access.Pattern, err error) {
	patterns = make([]access.Pattern, len(texts))
	for i, text := range texts {
		if patterns[i], err = access.ParsePattern(text); err != nil {
			return nil, err
		}
	}
	return patterns, nil
}
