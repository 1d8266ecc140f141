package tools

import (
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/internal/answer"
)

// Consulted names the documents that an answer may repeat without citing them:
// those that it shares a run of words with or, if it cites nothing at all, each
// that a model was shown.
func (e Evidence) Consulted(a answer.Answer) (documents []answer.Consulted) {
	words := english.Fields(strings.Join(slices.Concat([]string{a.Text}, a.Options, a.Warnings), " "))
	for _, item := range e {
		if item.Passage == nil {
			continue
		}
		d := answer.Consulted{Source: item.Passage.Source, Document: item.Passage.Document}
		isCited := slices.ContainsFunc(a.Citations, func(c answer.Citation) bool { return c.Source == d.Source && c.Document == d.Document })
		if !isCited && !slices.Contains(documents, d) && (len(a.Queries)+len(a.Citations) == 0 || sharesWords(words, item.Passage.Text)) {
			documents = append(documents, d)
		}
	}
	return documents
}

func sharesWords(words []string, text string) bool {
	const run = 5
	text = english.Spaced(english.Fields(text))
	for i := 0; i+run <= len(words); i++ {
		if strings.Contains(text, english.Spaced(words[i:i+run])) {
			return true
		}
	}
	return false
}
