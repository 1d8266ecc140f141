package tools

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/internal/answer"
	"footnote/rag"
)

var errDocumentGone = errors.New("that document or page is no longer there")

// ReadCited returns the page of a citation as it is today, with the quoted words
// set apart. For a document without pages it returns the part that has them,
// between its neighbours. Its error may be shown to the asker.
func (t *Tools) ReadCited(ctx context.Context, c answer.Citation) ([]answer.Span, error) {
	library, err := t.libraryOf(ctx, c)
	if err != nil {
		return nil, err
	}
	var pages []int
	if c.Page > 0 {
		pages = []int{c.Page}
	}
	document, parts, err := library.Read(ctx, t.question.Who, c.Source+"/"+c.Document, pages...)
	// Read falls back on a similar name, which would be another document.
	if errors.Is(err, rag.ErrNotFound) || err == nil && (document.Source != c.Source || document.Path != c.Document) {
		return nil, errDocumentGone
	}
	if err != nil {
		return nil, t.Docs.publicError(ctx, err)
	}
	at := partOf(parts, c)
	if at < 0 {
		return nil, errors.New("that document has changed, and no longer has the passage")
	}
	spans := markQuote(parts[at].Text, c.Quote)
	if at > 0 {
		spans = slices.Insert(spans, 0, answer.Span{Text: parts[at-1].Text + "\n\n"})
	}
	if at+1 < len(parts) {
		spans = append(spans, answer.Span{Text: "\n\n" + parts[at+1].Text})
	}
	return spans, nil
}

func (t *Tools) libraryOf(ctx context.Context, c answer.Citation) (*rag.Library, error) {
	if c.Source != answer.AttachedSource {
		if t.config.Library == nil {
			return nil, errDocumentGone
		}
		return t.config.Library, nil
	}
	at := slices.IndexFunc(t.question.Files, func(f answer.File) bool { return f.Name == c.Document })
	if at < 0 {
		return nil, errors.New("that file was attached to a conversation, and is no longer kept")
	}
	opened, err := t.config.Files.Open(ctx, t.question.Files[at])
	if err != nil {
		return nil, err
	}
	return opened.Library, nil
}

// partOf finds a citation by its words and heading, or else by either.
func partOf(parts []rag.Passage, c answer.Citation) int {
	if c.Page > 0 {
		return 0
	}
	pieces := strings.Split(c.Quote, omission)
	hasWords := func(p rag.Passage) bool { return strings.Contains(english.OneLine(p.Text), pieces[len(pieces)-1]) }
	hasHeading := func(p rag.Passage) bool { return p.Heading == c.Heading }
	hasBoth := func(p rag.Passage) bool { return hasHeading(p) && hasWords(p) }
	for _, fits := range []func(rag.Passage) bool{hasBoth, hasWords, hasHeading} {
		if at := slices.IndexFunc(parts, fits); at >= 0 {
			return at
		}
	}
	return -1
}

// omission stands in a quote for the rows between a table's header and those quoted.
const omission = " … "

// markQuote finds the pieces of a quote in order, however their lines are broken.
func markQuote(text, quote string) (spans []answer.Span) {
	for piece := range strings.SplitSeq(strings.ToValidUTF8(quote, ""), omission) {
		words, err := regexp.Compile(strings.Join(strings.Fields(regexp.QuoteMeta(piece)), `[\s\v\x85\p{Z}]+`))
		if err != nil {
			continue
		}
		if at := words.FindStringIndex(text); at != nil && at[1] > at[0] {
			spans = append(spans, answer.Span{Text: text[:at[0]]}, answer.Span{Text: text[at[0]:at[1]], Quoted: true})
			text = text[at[1]:]
		}
	}
	return append(spans, answer.Span{Text: text})
}
