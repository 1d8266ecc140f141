package loop

import (
	"cmp"
	"strings"

	"footnote/agent/internal/compose"
	"footnote/agent/internal/prompt"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/internal/sqlsyntax"
)

// The kinds of reply.
const (
	kindSQL      = "sql"
	kindTools    = "tools"
	kindAnswer   = "answer"
	kindClarify  = "clarify"
	kindNoData   = "no_data"
	kindWrite    = "write"
	kindChat     = "chat"
	kindSchedule = "schedule"
)

// A reply is what the model says at one step. The prompt describes its fields.
type reply struct {
	Kind     string
	Question string
	Follows  *bool
	Tools    []tools.Call
	Database string
	SQL      string
	Sentence string
	compose.Prose
	Open    string
	Topic   string
	Options []string
	Rules   []answer.Definition
	// These say how to show a result.
	Chart, Language string
	Plot            []string
	// Found is not asked for, but a reply that sets it to false means no_data.
	Found *bool
	// plain is set when the reply was neither JSON nor SQL.
	plain bool
}

// readReply accepts JSON with or without a kind, plain or fenced SQL, and prose.
func readReply(text string) (r reply) {
	if rest, ok := prompt.DecodeNext(text, &r); ok {
		r.SQL = statementIn(r.SQL)
		r.Kind = strings.ToLower(r.Kind) // Claude keeps to an enum only apart from case
		r.Kind = r.kind()
		if r.Kind == kindSQL && strings.Contains(rest, `"sql"`) {
			if corrected := readReply(rest); corrected.Kind == kindSQL {
				return corrected
			}
		}
		if r.Kind != "" || r.Question != "" {
			return r
		}
	}
	if statement := sqlsyntax.Extract(text); statement != "" {
		return reply{Kind: kindSQL, SQL: statement}
	}
	return reply{Kind: kindAnswer, Prose: compose.Prose{Answer: text}, plain: true}
}

// statementIn takes a field that is plainly one query as it stands.
func statementIn(field string) string {
	field = strings.TrimSpace(field)
	if (strings.HasPrefix(field, "SELECT ") || strings.HasPrefix(field, "WITH ")) && !strings.Contains(field, ";") {
		return field
	}
	return cmp.Or(sqlsyntax.Extract(field), field)
}

// kind goes by the fields that are filled when the stated kind is missing, or
// lacks what it needs.
func (r reply) kind() string {
	switch {
	case r.Kind == kindNoData, r.Kind == kindWrite, r.Kind == kindSchedule, r.Kind == kindChat && r.SQL == "", r.Kind == kindClarify && len(r.Options) > 1,
		r.Kind == kindTools && len(r.Tools) > 0, r.Kind == kindAnswer && r.Answer != "", r.Kind == kindSQL && r.SQL != "":
		return r.Kind
	case len(r.Tools) > 0:
		return kindTools
	case r.SQL != "":
		return kindSQL
	case r.Found != nil && !*r.Found:
		return kindNoData
	case r.Answer != "":
		return kindAnswer
	case r.Kind != "":
		return "unusable"
	}
	return ""
}
