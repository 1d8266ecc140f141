package discord

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"footnote/adapters/internal/message"
)

// Discord's limits.
const (
	maxContent    = 2000
	maxLabel      = 80
	maxThreadName = 100
	buttonsPerRow = 5
)

// A rendering is a message in Discord's terms.
type rendering struct {
	content    string
	components []discordgo.MessageComponent
	files      []*discordgo.File
}

func render(m message.Message) rendering {
	m = m.Fit(func(parts []message.Part) bool { return message.Length(message.Join(parts, markdown)) <= maxContent })
	r := rendering{content: message.Join(m.Parts, markdown), components: []discordgo.MessageComponent{}}
	for buttons := range slices.Chunk(m.Buttons, buttonsPerRow) {
		var row discordgo.ActionsRow
		for _, button := range buttons {
			row.Components = append(row.Components, discordgo.Button{
				Label: message.Clip(button.Label, maxLabel), CustomID: button.Value, Style: discordgo.SecondaryButton,
			})
		}
		r.components = append(r.components, row)
	}
	for _, file := range m.Files {
		r.files = append(r.files, &discordgo.File{Name: file.Name, ContentType: file.MediaType, Reader: bytes.NewReader(file.Data)})
	}
	return r
}

// noMentions must go with every post and every edit, or mentions in it would ping.
func noMentions() *discordgo.MessageAllowedMentions {
	return &discordgo.MessageAllowedMentions{Parse: []discordgo.AllowedMentionType{}}
}

// flags keeps Discord from fetching addresses to preview them.
func flags(private bool) discordgo.MessageFlags {
	if private {
		return discordgo.MessageFlagsSuppressEmbeds | discordgo.MessageFlagsEphemeral
	}
	return discordgo.MessageFlagsSuppressEmbeds
}

func markdown(part message.Part) string {
	switch part.Style {
	case message.Grid:
		if caption := part.Table.Caption(); caption != "" {
			return fenced("", part.Table.String()) + "\n-# " + caption
		}
		return fenced("", part.Table.String())
	case message.Code:
		return fenced("sql", part.Text)
	case message.Heading:
		return "**" + escape(part.Text) + "**"
	case message.Warning:
		return "⚠️ " + escape(part.Text)
	case message.Quote:
		return "> " + escape(part.Text)
	case message.Small:
		return "-# " + escape(part.Text)
	}
	if part.URL != "" {
		// Backslashes would show inside a label, so the label is the bot's own.
		return escape(part.Text) + " ([open](<" + part.URL + ">))"
	}
	return escape(part.Text)
}

const zeroWidthSpace = "\u200b"

// fenced separates every pair of backticks, so that none can end the fence.
func fenced(language, text string) string {
	for strings.Contains(text, "``") {
		text = strings.ReplaceAll(text, "``", "`"+zeroWidthSpace+"`")
	}
	return "```" + language + "\n" + text + "\n```"
}

// active matches, in this order: an address, a source's marker, what starts a
// heading, quote or list, and any other character that Discord acts on.
var active = regexp.MustCompile("(?m)[a-zA-Z]+://[^\\s`<>]+|\\[\\d+\\]\\(?|^ *[#>-]|@(?:everyone|here)|[\\\\*_~|`<\\[\\]]")

// escape makes Discord show text as it is.
func escape(text string) string {
	return active.ReplaceAllStringFunc(text, func(token string) string {
		last := len(token) - 1
		switch {
		case strings.Contains(token, "://"):
			// As code it is no link, and needs no backslashes. The spaces of no
			// width keep its backticks apart from their neighbours.
			return zeroWidthSpace + "`" + token + "`" + zeroWidthSpace
		case token[0] == '@':
			return "@" + zeroWidthSpace + token[1:]
		case last > 0 && token[last] == ']':
			return token
		}
		return token[:last] + `\` + token[last:]
	})
}
