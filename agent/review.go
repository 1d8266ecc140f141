package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/atlas"
	"footnote/agent/internal/sqltext"
	"footnote/agent/internal/words"
	"footnote/sql"
)

// A critique says why a statement that ran may still be wrong.
type critique struct {
	// repair tells a model what to mend. It is empty if nothing can be.
	repair string
	// warnings go with the result if it is used as it is.
	warnings []string
}

// review examines a statement of any source, with its result. It adds no
// warning itself, since the caller may yet get a better statement.
func (in *inquiry) review(_ context.Context, f *finding, statement string, result *sql.Result) critique {
	return critique{repair: misspeltValue(f.db.DB, statement, result)}
}

// misspeltValue explains an empty result by a text that the database spells otherwise.
func misspeltValue(db *atlas.Database, statement string, result *sql.Result) string {
	if len(result.Rows) > 1 || len(result.Rows) == 1 && slices.ContainsFunc(result.Rows[0], func(cell any) bool { return cell != nil && cell != any(int64(0)) }) {
		return ""
	}
	tokens := sqltext.Split(statement)
	for i, t := range tokens {
		if t.Kind != sqltext.String || i < 2 || !tokens[i-1].Is("=") || !tokens[i-2].IsName() {
			continue
		}
		stored := slices.DeleteFunc(db.Values(words.Key(t.Text)), func(v atlas.Value) bool { return !strings.EqualFold(v.Column.Name, tokens[i-2].Text) })
		if len(stored) > 0 && !slices.ContainsFunc(stored, func(v atlas.Value) bool { return v.Text == t.Text }) {
			return fmt.Sprintf("nothing matched, because %s spells it %s", stored[0].Column, db.Dialect.String(stored[0].Text))
		}
	}
	return ""
}
