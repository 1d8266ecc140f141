package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"footnote/rag"
)

type searchCommand struct {
	roleFlag `embed:""`
	JSON     bool     `help:"Print one JSON object for each question."`
	Limit    int      `help:"Show at most this many passages, instead of search.top_k." placeholder:"N"`
	Question []string `arg:"" help:"The question, or - to read one from each line of standard input."`
}

const maxSearchLimit = 1000

func (c searchCommand) Run(ctx context.Context, d *documentSet) error {
	if c.Limit < 0 || c.Limit > maxSearchLimit {
		return fmt.Errorf("--limit is %d; set it between 1 and %d", c.Limit, maxSearchLimit)
	}
	if strings.TrimSpace(strings.Join(c.Question, "")) == "" {
		return errors.New("the question is empty; type what to search for")
	}
	who, err := d.principal(c.Role)
	if err != nil {
		return err
	}
	library, err := d.current()
	if library == nil || err != nil {
		return cmp.Or(err, errNoDocuments)
	}
	return d.eachQuestion(ctx, c.Question, func(question string) error {
		passages, err := library.Search(ctx, who, rag.Query{Text: question, Limit: c.Limit})
		if err != nil {
			return err
		}
		if c.JSON {
			return d.printJSON(searchResultOf(passages))
		}
		_, err = fmt.Fprint(d.stdout, passageList(passages))
		return err
	})
}

type searchResult struct {
	Passages []foundPassage `json:"passages"`
}

type foundPassage struct {
	Source    string  `json:"source"`
	Document  string  `json:"document"`
	Title     string  `json:"title"`
	Date      string  `json:"date,omitempty"`
	Page      int     `json:"page,omitempty"`
	Part      int     `json:"part,omitempty"`
	Heading   string  `json:"heading,omitempty"`
	Text      string  `json:"text"`
	Excerpt   string  `json:"excerpt"`
	URL       string  `json:"url,omitempty"`
	Score     float64 `json:"score"`
	Relevance float64 `json:"relevance"`
}

func searchResultOf(passages []rag.Passage) searchResult {
	result := searchResult{Passages: make([]foundPassage, len(passages))}
	for i, passage := range passages {
		result.Passages[i] = foundPassage(passage)
	}
	return result
}

func passageList(passages []rag.Passage) string {
	if len(passages) == 0 {
		return "That is not in the documents.\n"
	}
	var list strings.Builder
	for i, p := range passages {
		place := p.Document
		if strings.ContainsFunc(place, unicode.IsControl) { // a file's name must not steer the terminal
			place = fmt.Sprintf("%q", place)
		}
		if p.Page > 0 {
			place += fmt.Sprintf(", page %d", p.Page)
		} else if p.Heading != "" {
			place += ", " + p.Heading
		}
		fmt.Fprintf(&list, "%d. %s (relevance %.2f)\n", i+1, place, p.Relevance)
		for line := range strings.SplitSeq(p.Excerpt+"\n"+p.URL, "\n") {
			if line != "" {
				fmt.Fprintf(&list, "   %s\n", line)
			}
		}
	}
	return list.String()
}
