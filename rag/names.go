package rag

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"footnote/rag/internal/extract"
	"footnote/rag/internal/rank"
	"footnote/rag/internal/words"
)

// maxSuggestions is the most names that an error lists.
const maxSuggestions = 8

func (e *entry) fullName() string { return e.source.Name + "/" + e.name }

// named returns the one entry that name stands for. It tries the strictest
// reading first.
func named(entries []*entry, name string) (*entry, error) {
	name = strings.TrimSpace(name)
	plain, base := lettersAndDigits(name), lettersAndDigits(path.Base(name))
	terms := words.Terms(words.Clip(strings.TrimSuffix(name, documentExt(name)), 400))
	for _, fits := range []func(*entry) bool{
		func(e *entry) bool { return e.fullName() == name },
		func(e *entry) bool { return e.name == name },
		func(e *entry) bool { return isSpelled(e.fullName(), plain) || isSpelled(e.name, plain) },
		func(e *entry) bool { return isSpelled(path.Base(e.name), plain) },
		func(e *entry) bool { return plain != "" && lettersAndDigits(e.title) == plain },
		func(e *entry) bool { return base != "" && lettersAndDigits(path.Base(e.name)) == base },
		func(e *entry) bool { return e.profile.IsLabelled(terms) },
	} {
		found := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !fits(e) })
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return nil, notFoundError(fmt.Sprintf("%.200q fits several documents; name one of %s", name, listNames(found)))
		}
	}
	message := fmt.Sprintf("no document is named %.200q", name)
	if near := matching(entries, name); len(near) > 0 {
		message += "; the nearest are " + listNames(near)
	}
	return nil, notFoundError(message)
}

// isSpelled reports whether plain has the letters and digits of a file's name,
// with or without its extension.
func isSpelled(name, plain string) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	return plain != "" && (lettersAndDigits(name) == plain || lettersAndDigits(stem) == plain)
}

func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, words.Fold(text))
}

// documentExt returns name's extension, unless it only looks like one, as in "Acme Inc. 2023".
func documentExt(name string) string {
	if extract.IsDocument(name) {
		return path.Ext(name)
	}
	return ""
}

func listNames(entries []*entry) string {
	var names []string
	for _, e := range entries[:min(len(entries), maxSuggestions)] {
		names = append(names, e.fullName())
	}
	if more := len(entries) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

// matching returns the entries whose names, titles or subjects match text, best first.
func matching(entries []*entry, text string) (found []*entry) {
	for _, at := range rank.ByLabel(text, profilesOf(entries)) {
		found = append(found, entries[at])
	}
	return found
}

func profilesOf(entries []*entry) []*rank.Profile {
	profiles := make([]*rank.Profile, len(entries))
	for i, e := range entries {
		profiles[i] = e.profile
	}
	return profiles
}
