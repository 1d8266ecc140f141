package slack

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"footnote/adapters/internal/message"
)

// Slack's limits. It refuses a whole message that passes one.
const (
	maxBlocks = 50
	// maxSize is measured on the JSON, since Slack does not say what it counts.
	maxSize       = 12_000
	maxTableText  = 10_000
	maxPlainText  = 3000
	maxButtonText = 75
	// maxSummary stays within chat.update's 4,000 even if every character is escaped.
	maxSummary = 750
)

// A rendering is a message in Slack's terms. Data goes only where Slack takes
// it literally: rich text, raw table cells and plain text.
type rendering struct {
	text   string // for notifications, and where blocks cannot be shown
	blocks []slack.Block
	files  []message.File
}

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

func render(m message.Message) rendering { return renderBlocks(m, true) }

func renderBlocks(m message.Message, sortable bool) rendering {
	fitted := m.Fit(func(parts []message.Part) bool {
		blocks, ok := layOut(parts, m.Buttons, sortable)
		encoded, err := json.Marshal(blocks)
		return ok && err == nil && len(blocks) <= maxBlocks && message.Length(string(encoded)) <= maxSize
	})
	blocks, _ := layOut(fitted.Parts, m.Buttons, sortable)
	return rendering{text: escape(message.Clip(m.Summary(), maxSummary)), blocks: blocks, files: fitted.Files}
}

// renderPlainly is for when Slack refuses the blocks: its limits can change.
func renderPlainly(m message.Message) rendering {
	const maxText = 3000
	fitted := m.Fit(func(parts []message.Part) bool { return message.Length(escape(message.Plain(parts))) <= maxText })
	return rendering{text: escape(message.Plain(fitted.Parts)), blocks: []slack.Block{}, files: fitted.Files}
}

func (r rendering) has(kind slack.MessageBlockType) bool {
	return slices.ContainsFunc(r.blocks, func(block slack.Block) bool { return block.BlockType() == kind })
}

// label names the message where no reader sees it, and its history does.
func (r rendering) label(key string) {
	for _, block := range r.blocks {
		if text, ok := block.(*slack.RichTextBlock); ok {
			text.BlockID = key
			return
		}
	}
}

func (r rendering) options(more ...slack.MsgOption) []slack.MsgOption {
	return append(more, slack.MsgOptionText(r.text, false), slack.MsgOptionBlocks(r.blocks...),
		slack.MsgOptionParse(false), slack.MsgOptionDisableMarkdown(),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
}

// layOut returns false if a single block is too large.
func layOut(parts []message.Part, buttons []message.Button, sortable bool) (blocks []slack.Block, ok bool) {
	ok, tabled := true, false
	for len(parts) > 0 {
		run := leading(parts)
		parts = parts[len(run):]
		switch first := run[0]; first.Style {
		case message.Small:
			text := message.Join(run, message.Part.String)
			ok = ok && message.Length(text) <= maxPlainText
			blocks = append(blocks, smallPrint(text))
		case message.Grid:
			// A message may have only one table block.
			if text := first.Table.String(); tabled || message.Length(text) > maxTableText {
				blocks = append(blocks, richText([]message.Part{{Style: message.Code, Text: text}}))
			} else {
				blocks, tabled = append(blocks, table(first.Table, sortable)), true
			}
			if caption := first.Table.Caption(); caption != "" {
				blocks = append(blocks, smallPrint(caption))
			}
		default:
			blocks = append(blocks, richText(run))
		}
	}
	if len(buttons) > 0 {
		blocks = append(blocks, actions(buttons))
	}
	return blocks, ok
}

// leading returns the first parts that share a block.
func leading(parts []message.Part) []message.Part {
	n := slices.IndexFunc(parts, func(part message.Part) bool {
		return part.Style == message.Grid || (part.Style == message.Small) != (parts[0].Style == message.Small)
	})
	if n < 0 {
		return parts
	}
	return parts[:max(n, 1)]
}

func richText(parts []message.Part) slack.Block {
	block := slack.NewRichTextBlock("")
	var section *slack.RichTextSection
	for i, part := range parts {
		text := []slack.RichTextSectionElement{inline(part)}
		switch {
		case part.Style == message.Quote:
			section = nil
			block.Elements = append(block.Elements, &slack.RichTextQuote{Type: slack.RTEQuote, Elements: text})
		case part.Style == message.Code:
			section = nil
			block.Elements = append(block.Elements, &slack.RichTextPreformatted{Type: slack.RTEPreformatted, Elements: text})
		case section == nil:
			section = slack.NewRichTextSection(text...)
			block.Elements = append(block.Elements, section)
		default:
			gap := slack.NewRichTextSectionTextElement(message.Gap(parts[i-1].Style, part.Style), nil)
			section.Elements = append(section.Elements, gap, text[0])
		}
	}
	return block
}

func inline(part message.Part) slack.RichTextSectionElement {
	switch {
	case part.URL != "":
		return slack.NewRichTextSectionLinkElement(part.URL, part.Text, nil)
	case part.Style == message.Heading:
		return slack.NewRichTextSectionTextElement(part.Text, &slack.RichTextSectionTextStyle{Bold: true})
	case part.Style == message.Warning:
		return slack.NewRichTextSectionTextElement("⚠️ "+part.Text, nil)
	}
	return slack.NewRichTextSectionTextElement(part.Text, nil)
}

func plainText(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

func smallPrint(text string) slack.Block { return slack.NewContextBlock("", plainText(text)) }

func actions(buttons []message.Button) slack.Block {
	elements := make([]slack.BlockElement, len(buttons))
	for i, button := range buttons {
		elements[i] = slack.NewButtonBlockElement(fmt.Sprint("button-", i), button.Value, plainText(message.Clip(button.Label, maxButtonText)))
	}
	return slack.NewActionBlock("", elements...)
}
