package schema

import "footnote/sql"

// MentionsClosed reports whether a view would withhold text, if the catalog held it.
func MentionsClosed(whole, visible *sql.Schema, text string) bool {
	return builder{closed: closedNames(Inputs{Whole: whole, Visible: visible})}.visibleText(text) == ""
}
