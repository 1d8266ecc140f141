// Package direct compiles simple questions to SQL without a model.
//
// It works like any compiler. link finds every way in which the words could
// refer to the database; parse tries every way in which they form a query;
// complete and plan reject the queries that are incomplete or would count a row
// twice; print writes the one that is left. A word that nothing accounts for, a
// second reading as good as the first, or any doubt makes it abstain: a wrong
// answer costs more than a model call.
package direct

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
)

const (
	maxTokens  = 60
	maxOptions = 5
	// A value that fits two columns is ambiguous unless one reading costs more
	// than the other by more than this.
	ambiguityMargin = 3 * costPerJoin
)

// A Request is a question and what is needed to read it.
type Request struct {
	Text string
	// Now is the present, in the time zone in which days begin.
	Now time.Time
	// Choices maps the Topic of an earlier Ambiguity, in lower case, to the reply.
	Choices map[string]string
	// Assume takes the first option of an Ambiguity instead of returning it.
	Assume bool
	// Lookup finds names beyond the sample. Without it, a question that may need one abstains.
	Lookup Lookup
}

// A Reading is the one way to read a question.
type Reading struct {
	SQL string
	// Title names the result for a sentence: "Revenue by genre".
	Title string
	// Subject is Title without its groups and its period: "revenue for Spain".
	Subject string
	// Counted says exactly what the SQL counts, in the database's names.
	Counted string
	// Warnings say how the result may mislead.
	Warnings []string
	// Formats says how to show each column.
	Formats []string
	Tables  []*schema.Table
	// Chosen and Assumed are the ambiguities that were settled, and how.
	Chosen, Assumed []Pick
	// Cost grows with each thing that the reading had to assume.
	Cost int
	// Plain is set when it guessed at nothing, so that a model has nothing to add.
	Plain bool

	doubt    *Doubt
	picks    []Pick
	parts    []part
	searches []search
}

// A Pick is one way to read the words Topic.
type Pick struct {
	Topic, Option string
	// sense is equal for options that mean much the same, such as the country
	// of an invoice and of its customer.
	sense string
	// ofTable is set when the question does not say which table's column it means.
	ofTable bool
}

// An Ambiguity is an error that only the asker can settle.
type Ambiguity struct {
	Topic   string
	Options []string
	// Plain is set when no model could settle it either.
	Plain bool
}

func (d *Ambiguity) Error() string {
	return fmt.Sprintf("%q could mean %s", d.Topic, strings.Join(d.Options, " or "))
}

var (
	errLong      = errors.New("the question is too long to read without a model")
	errTwoWays   = errors.New("the question can be read in two ways")
	errNoReading = errors.New("the words do not form a simple query")
)

// Compile reads a question. Every error but an *Ambiguity says why it abstains.
func Compile(db *schema.Database, req Request) (*Reading, error) {
	req.Text = english.Tidy(req.Text)
	if len(english.Tokenize(req.Text)) > maxTokens {
		return nil, errLong
	}
	readings, err := readAll(db, req)
	if err != nil {
		return nil, err
	}
	readings = withoutNeedlessDoubts(readings)
	if doubt := readings[0].doubt; doubt != nil {
		return nil, doubt
	}
	reading, err := choose(readings, req)
	if own, ok := errors.AsType[*freeReply](err); ok {
		return own.compile(db, req)
	}
	if err == nil && reading.doubt != nil {
		return nil, reading.doubt
	}
	return reading, err
}

// withoutNeedlessDoubts drops a doubtful reading if a sure one has the same SQL.
func withoutNeedlessDoubts(readings []*Reading) []*Reading {
	sure := map[string]bool{}
	for _, r := range readings {
		sure[r.SQL] = sure[r.SQL] || r.doubt == nil
	}
	return slices.DeleteFunc(readings, func(r *Reading) bool { return r.doubt != nil && sure[r.SQL] })
}

// readAll reads the question once more if names had to be looked up.
func readAll(db *schema.Database, req Request) ([]*Reading, error) {
	readings, err := parseAll(link(db, req.Text, req.Now, nil), req.Now)
	searches := searchesOf(readings)
	if len(searches) == 0 {
		return readings, err
	}
	found, err := lookUp(searches, req.Lookup)
	if err != nil {
		return nil, err
	}
	return parseAll(link(db, req.Text, req.Now, append([]schema.Value{}, found...)), req.Now)
}

// freeReply is a reply to an Ambiguity that names none of its options.
type freeReply struct {
	*Ambiguity
	reply string
}

// compile puts the reply into the question, and reads that.
func (o *freeReply) compile(db *schema.Database, req Request) (*Reading, error) {
	at := strings.Index(strings.ToLower(req.Text), strings.ToLower(o.Topic))
	if at < 0 || at+len(o.Topic) > len(req.Text) {
		return nil, errNoReading
	}
	meant := o.reply
	if strings.HasPrefix(o.Options[0], "by ") {
		meant = o.Topic + " by " + strings.TrimPrefix(strings.ToLower(o.reply), "by ")
	}
	req.Text, req.Choices = req.Text[:at]+meant+req.Text[at+len(o.Topic):], maps.Clone(req.Choices)
	delete(req.Choices, strings.ToLower(o.Topic))
	reading, err := Compile(db, req)
	if err != nil {
		return nil, errNoReading
	}
	reading.Chosen, reading.parts = append(reading.Chosen, Pick{Topic: o.Topic, Option: o.reply}), nil
	return reading, nil
}

// parseAll returns every reading, cheapest first. If the cheapest is unsafe there
// is none: a costlier one would answer another question.
func parseAll(l *links, now time.Time) ([]*Reading, error) {
	p := parser{links: l, steps: maxSteps}
	var readings []*Reading
	var unsafe *plan
	namesSubunit := slices.ContainsFunc(l.tokens, func(t english.Token) bool { return english.Subunits[t.Stem] > 0 })
	for _, root := range l.roots() {
		p.reach = root.Ancestors()
		p.accept = func(s state) {
			plan, err := newPlan(s.query, root, p.reach)
			if err != nil {
				p.rejection = cmp.Or(p.rejection, err)
				return
			}
			plan.cost += s.cost
			plan.unsafe = cmp.Or(plan.unsafe, plan.placeLevel(plan.calendar(l.db), now))
			if plan.unsafe == nil {
				readings = append(readings, plan.reading(l, now.Location()))
			} else if unsafe == nil || plan.cost < unsafe.cost {
				unsafe = plan
			}
		}
		p.parse(state{lead: english.Asking, query: query{namesSubunit: namesSubunit}})
	}
	slices.SortStableFunc(readings, func(a, b *Reading) int { return a.Cost - b.Cost })
	switch {
	case p.steps < 0:
		return nil, errLong
	case unsafe != nil && (len(readings) == 0 || unsafe.cost <= readings[0].Cost):
		return nil, unsafe.unsafe
	case len(readings) == 0:
		return nil, p.failure()
	}
	return readings, nil
}

func choose(readings []*Reading, req Request) (*Reading, error) {
	var chosen, assumed []Pick
	for {
		ambiguity := firstAmbiguity(readings, xslices.Append(chosen, assumed...))
		if ambiguity == nil {
			break
		}
		reply, replied := req.Choices[strings.ToLower(ambiguity.Topic)]
		pick := Pick{Topic: ambiguity.Topic, Option: MatchOption(reply, ambiguity.Options)}
		switch {
		case pick.Option != "":
			chosen = append(chosen, pick)
		case replied:
			return nil, &freeReply{ambiguity, reply}
		case len(ambiguity.Options) > maxOptions:
			return nil, errors.New(ambiguity.Error())
		case req.Assume:
			pick.Option = ambiguity.Options[0]
			assumed = append(assumed, pick)
		default:
			return nil, ambiguity
		}
		readings = slices.DeleteFunc(readings, func(r *Reading) bool { return r.pick(pick.Topic).Option != pick.Option })
	}
	best := readings[0]
	if slices.ContainsFunc(readings, func(r *Reading) bool { return r.Cost == best.Cost && r.SQL != best.SQL }) {
		return nil, errTwoWays
	}
	best.Chosen, best.Assumed = chosen, assumed
	return best, nil
}

func (r *Reading) pick(topic string) Pick {
	if i := slices.IndexFunc(r.picks, func(p Pick) bool { return p.Topic == topic }); i >= 0 {
		return r.picks[i]
	}
	return Pick{}
}

// firstAmbiguity finds words that the cheapest readings take in different senses.
func firstAmbiguity(readings []*Reading, settled []Pick) *Ambiguity {
	for _, pick := range readings[0].picks {
		if slices.ContainsFunc(settled, func(p Pick) bool { return p.Topic == pick.Topic }) {
			continue
		}
		ambiguity, senses := &Ambiguity{Topic: pick.Topic, Plain: !pick.ofTable}, map[string]bool{"": true}
		dearest := readings[0].Cost + ambiguityMargin
		if pick.ofTable {
			dearest = readings[0].Cost
		}
		for _, reading := range readings {
			rival := reading.pick(pick.Topic)
			if reading.Cost <= dearest && !senses[rival.sense] {
				senses[rival.sense] = true
				ambiguity.Options = append(ambiguity.Options, rival.Option)
			}
		}
		if len(ambiguity.Options) > 1 {
			return ambiguity
		}
	}
	return nil
}

// MatchOption returns the one option that reply names, or "".
func MatchOption(reply string, options []string) (match string) {
	said := slices.DeleteFunc(english.Stems(reply), func(stem string) bool { return english.ReplyFiller[stem] })
	for _, option := range options {
		if strings.EqualFold(strings.TrimSpace(reply), option) {
			return option
		}
	}
	for _, option := range options {
		if len(said) > 0 && xslices.Subset(said, english.Stems(option)) {
			if match != "" {
				return ""
			}
			match = option
		}
	}
	return match
}
