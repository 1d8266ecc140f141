package slacktest

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/testenv"
)

func manifestScopes(t testing.TB) []string {
	var manifest struct {
		OAuth struct{ Scopes struct{ Bot []string } } `yaml:"oauth_config"`
	}
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "deploy", "slack-manifest.yaml"))
	if err == nil {
		err = yaml.Unmarshal(text, &manifest)
	}
	if err != nil {
		t.Fatal(err)
	}
	return manifest.OAuth.Scopes.Bot
}

// A node is a block, or any element of one.
type node struct {
	Type     string
	Text     json.RawMessage // a string or a node
	URL      string
	Value    any // a string, or the number of a cell
	Caption  string
	ActionID string `json:"action_id"`
	Elements []node
	Rows     [][]node
	Columns  []struct{ Align string } `json:"column_settings"`
}

func (n node) text() string {
	var text string
	if json.Unmarshal(n.Text, &text) == nil {
		return text
	}
	var inner node
	if json.Unmarshal(n.Text, &inner) == nil && inner.Type == "plain_text" {
		return inner.text()
	}
	return ""
}

// A reader checks a message while it gathers what people would see of it.
type reader struct {
	chattest.Rules
	seen    strings.Builder
	buttons []chattest.Button
	tables  int
}

func read(form url.Values, maxText int) (chattest.Message, chattest.Rules) {
	var r reader
	text, encoded := form.Get("text"), form.Get("blocks")
	r.Within("text", text, 1, maxText)
	r.Require(!strings.ContainsAny(text, "<>") || chattest.IsReadyNotice(text), "text is not escaped: %q", text)
	r.Require(form.Get("parse") == "none" && !form.Has("link_names"), "names and addresses in text would be linked")
	r.Require(form.Get("unfurl_links") == "false" && form.Get("unfurl_media") == "false", "links would be unfurled")

	var blocks []node
	r.Require(encoded == "" || json.Unmarshal([]byte(encoded), &blocks) == nil, "blocks is not a list of blocks")
	r.Within("blocks", encoded, 0, 13_000)
	r.Require(len(blocks) <= 50, "%d blocks", len(blocks))
	for _, block := range blocks {
		r.block(block)
	}
	if len(blocks) == 0 {
		r.seen.WriteString(strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(text))
	}
	return chattest.Message{Text: r.seen.String(), Buttons: r.buttons}, r.Rules
}

// block knows only the blocks that cannot ping.
func (r *reader) block(block node) {
	switch block.Type {
	case "rich_text":
		r.Require(len(block.Elements) > 0, "empty rich text")
		for _, section := range block.Elements {
			r.richText(section)
		}
	case "context":
		r.Require(len(block.Elements) >= 1 && len(block.Elements) <= 10, "%d elements of context", len(block.Elements))
		for _, element := range block.Elements {
			r.Require(element.Type == "plain_text", "%s in context may ping", element.Type)
			r.Within("context", element.text(), 1, 3000)
			r.seen.WriteString(element.text() + "\n")
		}
	case "actions":
		r.actions(block)
	case "table", "data_table":
		r.Require(block.Type == "table" || block.Caption != "" && len(block.Rows) > 1, "a data table needs a caption and a row")
		r.table(block)
	default:
		r.Require(false, "unexpected block %q", block.Type)
	}
}

func (r *reader) richText(section node) {
	r.Require(slices.Contains([]string{"rich_text_section", "rich_text_quote", "rich_text_preformatted"}, section.Type), "unexpected %q", section.Type)
	r.Require(len(section.Elements) > 0, "empty %s", section.Type)
	for _, element := range section.Elements {
		web := strings.HasPrefix(element.URL, "https://") || strings.HasPrefix(element.URL, "http://")
		r.Require(element.Type == "text" || element.Type == "link" && web, "unexpected element %q to %q", element.Type, element.URL)
		r.Require(element.text() != "", "empty text")
		r.seen.WriteString(element.text())
	}
	r.seen.WriteString("\n")
}

func (r *reader) actions(block node) {
	r.Require(len(block.Elements) >= 1 && len(block.Elements) <= 25, "%d actions", len(block.Elements))
	used := map[string]bool{}
	for _, button := range block.Elements {
		r.Require(button.Type == "button" && !used[button.ActionID], "%s repeats the action_id %q", button.Type, button.ActionID)
		used[button.ActionID] = true
		r.Within("action_id", button.ActionID, 1, 255)
		r.Within("a button's text", button.text(), 1, 75)
		r.Within("a button's value", fmt.Sprint(button.Value), 1, 2000)
		r.buttons = append(r.buttons, chattest.Button{Label: button.text(), Value: fmt.Sprint(button.Value)})
	}
}

func (r *reader) table(block node) {
	r.tables++
	r.Require(r.tables == 1, "more than one table")
	r.Require(len(block.Rows) >= 1 && len(block.Rows) <= 100 || block.Type == "data_table" && len(block.Rows) == 101, "%d rows", len(block.Rows))
	for _, column := range block.Columns {
		r.Require(slices.Contains([]string{"left", "center", "right"}, column.Align), "align is %q", column.Align)
	}
	var all strings.Builder
	for _, row := range block.Rows {
		r.Require(len(row) == len(block.Rows[0]) && len(row) >= 1 && len(row) <= 20, "a row of %d cells", len(row))
		for _, cell := range row {
			_, hasNumber := cell.Value.(float64)
			sorts := cell.Type == "raw_number" && hasNumber && block.Type == "data_table"
			r.Require((cell.Type == "raw_text" || sorts) && cell.text() != "", "a %s cell of %q", cell.Type, cell.text())
			all.WriteString(cell.text())
			r.seen.WriteString(cell.text() + "\t")
		}
		r.seen.WriteString("\n")
	}
	r.Within("a table", all.String(), 1, 10_000)
}
