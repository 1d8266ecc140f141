package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/llm"
)

// A Decider says which sources a question needs, when local signals are unsure.
type Decider interface {
	// Decide says, for each description, whether that source is needed.
	Decide(ctx context.Context, question string, descriptions []string) ([]bool, llm.Usage, error)
}

const (
	mostContenders  = 3
	contenderTables = 3
	tablesOffered   = 20
	documentsOffer  = "documents"
)

// An offer is a source that a decider may pick: a table, a database, or with
// neither, the documents.
type offer struct {
	Name, Description string
	db                *route.Candidate
	table             *schema.Table
}

// A decision is the offers that were picked, and words to look for in them.
type decision struct {
	picked   []offer
	keywords string
}

// planByDecider reports false when there is no decider or it gave no decision.
func (in *inquiry) planByDecider(ctx context.Context, v view, candidates []*route.Candidate, docs part) (plan, bool) {
	if in.options.Router.LocalOnly {
		return plan{}, false
	}
	d, err := in.decideInTwoSteps(ctx, candidates)
	if err != nil {
		d, err = in.decideByModel(ctx, candidates)
	}
	// A model that is down would fail the next call too, and that is the true reason.
	if fault, ok := errors.AsType[*llm.Error](err); ok && slices.Contains([]llm.Fault{llm.BadKey, llm.NoQuota, llm.Unavailable, llm.Rejected}, fault.Fault) &&
		(len(candidates) == 0 || candidates[0].Fit < in.options.Router.Floor) && len(docs.passages) == 0 {
		return plan{ending: new(in.failure(err)), why: "The question's words match no source, and the model could not be asked."}, true
	}
	if err != nil {
		return plan{}, false
	}
	parts := in.partsFor(ctx, d)
	if len(parts) == 0 {
		return in.planNothing(ctx, v, candidates, nil), true
	}
	if len(parts) > 1 && !slices.ContainsFunc(parts, func(p part) bool { return p.db == nil }) && len(route.Splits(in.Text)) == 0 {
		parts = slices.DeleteFunc(parts, func(p part) bool { return p.db.Score < (1-in.options.Router.Margin)*parts[0].db.Score })
		return in.planOneOf(parts), true
	}
	p := plan{parts: parts, why: "The question's words left it open, so a model chose the sources."}
	for _, part := range parts {
		p.why += " " + part.why()
	}
	return p, true
}

func (in *inquiry) partsFor(ctx context.Context, d decision) (parts []part) {
	const mostParts = 3
	for _, o := range d.picked {
		at := slices.IndexFunc(parts, func(p part) bool { return p.db == o.db })
		switch {
		case at < 0 && len(parts) == mostParts:
			continue
		case at < 0 && o.db == nil:
			docs := in.search(ctx, in.Text, []string{d.keywords})
			if len(docs.passages) == 0 && d.keywords != "" {
				docs = in.search(ctx, d.keywords, []string{in.Text})
			}
			parts = append(parts, docs)
		case at < 0:
			at, parts = len(parts), append(parts, part{text: in.Text, db: o.db})
		}
		if o.table != nil {
			parts[at].tables = append(parts[at].tables, o.table)
		}
	}
	for i, p := range parts {
		if p.db != nil {
			translated := route.Rank([]*schema.Database{p.db.DB}, in.Text+" "+d.keywords)[0]
			p.db.Values = translated.Values
			parts[i].tables = route.Connect(slices.Concat(p.tables, translated.Tables(in.options.Router.MaxTables)))
		}
	}
	return parts
}

var errNoDecision = errors.New("no decision")

// decideByModel takes one call, which offers tables and databases together.
func (in *inquiry) decideByModel(ctx context.Context, candidates []*route.Candidate) (d decision, err error) {
	if in.options.Model == nil {
		return d, errNoDecision
	}
	offers := append(in.documentOffers(ctx), in.databaseOffers(candidates)...)
	if offers = within(offers, in.options.PromptTokens*bytesPerToken/2); len(offers) == 0 {
		return d, errNoDecision
	}
	text, err := in.ask(ctx, prompt("decide", map[string]any{"Candidates": offers, "Question": in.Text}))
	var reply struct {
		Keywords string
		Yes      []string
	}
	if err != nil || !decodeReply(text, &reply) || reply.Yes == nil {
		return d, cmp.Or(err, errNoDecision)
	}
	for _, name := range reply.Yes {
		if o, ok := findOffer(offers, name); ok {
			d.picked = append(d.picked, o)
		}
	}
	if d.keywords = fmt.Sprintf("%.300s", reply.Keywords); len(d.picked) == 0 && len(reply.Yes) > 0 {
		return d, errNoDecision
	}
	return d, nil
}

// databaseOffers keeps to the contenders when the question's words fit one of
// them. When they do not, the answer could be anywhere.
func (in *inquiry) databaseOffers(candidates []*route.Candidate) (offers []offer) {
	contenders := alike(candidates, contention, mostContenders)
	if len(contenders) > 0 && contenders[0].Fit >= in.options.Router.Floor {
		for _, c := range contenders {
			offers = append(offers, tableOffers(c, c.Tables(contenderTables))...)
		}
		return offers
	}
	for i, c := range candidates {
		if i == 0 && (c.Score > 0 || len(candidates) == 1) {
			offers = append(offers, tableOffers(c, c.Likeliest(tablesOffered))...)
		} else {
			offers = append(offers, databaseOffer(c))
		}
	}
	return offers
}

// findOffer is lenient, since a model may name a table of a database that was
// offered whole, or the other way round.
func findOffer(offers []offer, name string) (offer, bool) {
	database, table, _ := strings.Cut(name, ".")
	for _, o := range offers {
		if strings.EqualFold(o.Name, name) || o.table != nil && strings.EqualFold(o.table.ID(), name) {
			return o, true
		}
	}
	for _, o := range offers {
		if o.db != nil && strings.EqualFold(o.db.DB.Name, database) {
			return offer{db: o.db, table: o.db.DB.Table(table)}, true
		}
	}
	return offer{}, false
}

// decideInTwoSteps asks the Decider for databases, and then for their tables.
func (in *inquiry) decideInTwoSteps(ctx context.Context, candidates []*route.Candidate) (d decision, err error) {
	if in.options.Decider == nil {
		return d, errNoDecision
	}
	offers := in.documentOffers(ctx)
	for _, c := range candidates {
		offers = append(offers, databaseOffer(c))
	}
	if d.picked, err = in.pick(ctx, offers); err != nil {
		return d, err
	}
	offers = nil
	for _, o := range d.picked {
		if o.db != nil {
			offers = append(offers, tableOffers(o.db, o.db.Likeliest(tablesOffered))...)
		}
	}
	tables, err := in.pick(ctx, offers)
	d.picked = append(d.picked, tables...)
	return d, err
}

func (in *inquiry) pick(ctx context.Context, offers []offer) (picked []offer, err error) {
	const budget = 100_000
	if offers = within(offers, budget); len(offers) == 0 {
		return nil, nil
	}
	descriptions := make([]string, len(offers))
	for i, o := range offers {
		descriptions[i] = o.Name + ": " + o.Description
	}
	started := time.Now()
	verdicts, usage, err := in.options.Decider.Decide(ctx, in.Text, descriptions)
	var names []string
	for i, needed := range verdicts {
		if needed {
			picked, names = append(picked, offers[i]), append(names, offers[i].Name)
		}
	}
	in.notes.spend(usage)
	in.notes.record(Step{Name: "model", Input: "decider", Output: strings.Join(names, ", ")}, started, err)
	return picked, err
}

// within drops the last offers, which are the least likely, to fit budget bytes.
func within(offers []offer, budget int) []offer {
	for i, o := range offers {
		if budget -= len(o.Name) + len(o.Description); budget < 0 {
			return offers[:i]
		}
	}
	return offers
}

func databaseOffer(c *route.Candidate) offer {
	tables := "tables " + strings.Join(tableIDs(c.Likeliest(tablesOffered)), ", ")
	return offer{Name: c.DB.Name, Description: strings.TrimSpace(fmt.Sprintf("%.200s %s", c.DB.Description, tables)), db: c}
}

func tableOffers(c *route.Candidate, tables []*schema.Table) (offers []offer) {
	for _, table := range tables {
		offers = append(offers, offer{Name: c.DB.Name + "." + table.ID(), Description: table.Summary(), db: c, table: table})
	}
	return offers
}

func (in *inquiry) documentOffers(ctx context.Context) []offer {
	if !in.hasDocuments() {
		return nil
	}
	documents, err := in.options.Library.Documents(ctx, in.Who)
	if err != nil || len(documents) == 0 {
		return nil // a search that fails is reported where it is made
	}
	var titles []string
	for _, document := range documents[:min(len(documents), tablesOffered)] {
		titles = append(titles, fmt.Sprintf("%.80s", cmp.Or(document.Title, document.Path)))
	}
	return []offer{{Name: documentsOffer, Description: "written texts, such as " + strings.Join(titles, "; ")}}
}
