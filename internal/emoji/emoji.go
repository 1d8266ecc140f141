// Package emoji compares reactions, which Slack gives by name and Discord as
// characters.
package emoji

import (
	"cmp"
	"strings"
	"unicode"
)

// The reactions that count unless others are configured.
const (
	Up   = "👍"
	Down = "👎"
	Pin  = "📌"
)

// characters holds Slack's names for the emoji that people use to judge.
var characters = map[string]string{
	"+1": Up, "thumbsup": Up, "thumbsup_all": Up, "-1": Down, "thumbsdown": Down, "pushpin": Pin, "round_pushpin": "📍",
	"white_check_mark": "✅", "heavy_check_mark": "✔", "ballot_box_with_check": "☑", "x": "❌", "negative_squared_cross_mark": "❎",
	"heart": "❤", "star": "⭐", "star2": "🌟", "100": "💯", "tada": "🎉", "clap": "👏", "raised_hands": "🙌", "ok_hand": "👌",
	"fire": "🔥", "rocket": "🚀", "dart": "🎯", "trophy": "🏆", "bookmark": "🔖", "lock": "🔒", "warning": "⚠", "no_entry": "⛔",
	"no_entry_sign": "🚫", "triangular_flag_on_post": "🚩", "bug": "🐛", "confused": "😕", "thinking_face": "🤔", "question": "❓", "eyes": "👀",
}

// Canonical is equal for an emoji's character and its name, with or without
// colons, in any skin tone. A name that it does not know stays a name.
func Canonical(emoji string) string {
	name, _, _ := strings.Cut(strings.Trim(strings.ToLower(emoji), ": "), ":")
	name = strings.Map(func(r rune) rune {
		if r == '\ufe0f' || r >= '🏻' && r <= '🏿' {
			return -1
		}
		return r
	}, name)
	return cmp.Or(characters[name], name)
}

// Name returns Slack's name for an emoji, or nothing if it is not known.
func Name(emoji string) string {
	emoji = Canonical(emoji)
	if isName(emoji) {
		return emoji
	}
	shortest := ""
	for name, character := range characters {
		if character == emoji && (shortest == "" || len(name) < len(shortest)) {
			shortest = name
		}
	}
	return shortest
}

// Character returns an emoji as Discord takes it, or nothing for an unknown name.
func Character(emoji string) string {
	if !isName(emoji) {
		return emoji
	}
	character := Canonical(emoji)
	switch {
	case isName(character):
		return ""
	case strings.ContainsAny(character, "✔☑❤⚠"): // text, unless they are marked as emoji
		return character + "\ufe0f"
	}
	return character
}

func isName(emoji string) bool {
	return !strings.ContainsFunc(emoji, func(r rune) bool { return r > unicode.MaxASCII })
}
