package agent

import (
	"context"
	"maps"
	"slices"
	"strings"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/internal/access"
)

const examplesShown = 3

// Sources lists what who may ask about, with questions that work.
func (a *Agent) Sources(ctx context.Context, who access.Principal) []Source {
	in := a.inquire(Question{Who: who})
	v, err := a.survey(ctx, who, "")
	if err != nil {
		return nil
	}
	var sources []Source
	for _, db := range v.databases {
		sources = append(sources, Source{
			Name: db.Name, Kind: RouteSQL, Description: db.Description, Contents: tableIDs(db.Tables), Examples: orEmpty(in.examples(db, db.Tables)),
		})
	}
	for _, name := range slices.Sorted(maps.Keys(v.down)) {
		sources = append(sources, Source{Name: name, Kind: RouteSQL, Contents: []string{}, Examples: []string{}, Down: true})
	}
	return append(sources, in.documentSources(ctx)...)
}

func (in *inquiry) documentSources(ctx context.Context) (sources []Source) {
	if !in.hasDocuments() {
		return nil
	}
	documents, err := in.options.Library.Documents(ctx, in.Who)
	if err != nil {
		return []Source{{Name: documentsOffer, Kind: RouteDocs, Contents: []string{}, Examples: []string{}, Down: true}}
	}
	for _, document := range documents {
		if len(sources) == 0 || sources[len(sources)-1].Name != document.Source {
			sources = append(sources, Source{Name: document.Source, Kind: RouteDocs, Examples: []string{}})
		}
		last := &sources[len(sources)-1]
		if last.Contents = append(last.Contents, document.Path); len(last.Examples) == 0 && document.Title != "" {
			last.Examples = []string{"What does the document “" + document.Title + "” say?"}
		}
	}
	return sources
}

// examples returns questions about tables that compile, and so need no model.
func (in *inquiry) examples(db *schema.Database, tables []*schema.Table) (examples []string) {
	for question := range direct.Examples(db, tables) {
		if _, err := direct.Compile(db, direct.Request{Text: question, Now: in.now}); err == nil && !slices.Contains(examples, question) {
			if examples = append(examples, question); len(examples) == examplesShown {
				break
			}
		}
	}
	return examples
}

// noData says that nothing fits, and names the nearest things that are there.
func (in *inquiry) noData(ctx context.Context, candidates []*route.Candidate) Answer {
	const mostNamed = 5
	answer := Answer{Outcome: NoData, Text: "That is not in the data."}
	var nearest []string
	if len(candidates) > 0 {
		best := candidates[0]
		switch missing := quotedList(best.Missing); {
		case len(best.Missing) == 0:
		case in.hasDocuments(): // they may well hold some of the words
			answer.Text = "That is not in the data: no document answers it, and I found no table with " + missing + "."
		default:
			answer.Text = "That is not in the data: I found nothing on " + missing + "."
		}
		if len(best.Missing) > 0 && in.options.Model == nil {
			answer.Text += " If the data has another word for it, try that."
		}
		tables := best.Likeliest(mostNamed)
		nearest, answer.Suggestions = []string{best.DB.Name + " has " + list(tableIDs(tables), "and")}, in.examples(best.DB, tables)
	}
	if meant := asksMeaning.subject(in.Text); meant != "" {
		answer.Text = undefined(meant)
	}
	for _, source := range in.documentSources(ctx) {
		if len(nearest) < 2 && !source.Down {
			nearest = append(nearest, source.Name+" has "+list(source.Contents[:min(len(source.Contents), examplesShown)], "and"))
		}
	}
	if len(nearest) == 0 {
		answer.Text += " No source has a table or document that you can read."
	} else {
		answer.Text += " Of what is there, " + strings.Join(nearest, "; ") + "."
	}
	return answer
}
