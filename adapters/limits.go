package adapters

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"footnote/adapters/internal/message"
	"footnote/llm"
)

// Limits bound what people may use. For a rate or a budget, zero is no limit.
type Limits struct {
	// QuestionsPerMinute is for each person, and counts clicks and commands too.
	QuestionsPerMinute int
	// TokensPerDay is for everyone together, and TokensPerPerson for each
	// person in a day. Days end at midnight in Location.
	TokensPerDay, TokensPerPerson int
	Location                      *time.Location
	// CSVRows is the row cap of the full CSV.
	CSVRows int
	// FileBytes bounds an attached file, and Files those of one conversation. Zero takes the default.
	FileBytes int64
	Files     int
}

// A limiter enforces Limits across all replicas.
type limiter struct {
	Limits
	state store
}

// A delay is how long someone must wait before asking again, and why.
type delay struct {
	length time.Duration
	reason string
}

func (d *delay) Error() string { return d.reason }

func (d *delay) message() message.Message {
	m := message.Say(d.reason)
	m.RetryAfter = d.length
	return m
}

// notifyDelay tells the person of a delay, if there is one.
func (j *job) notifyDelay(ctx context.Context, d *delay) error {
	if d == nil {
		return nil
	}
	_, err := j.post(ctx, Aside, d.message())
	return err
}

// checkRate counts the event, and says how long to wait if it is one too many.
func (l limiter) checkRate(ctx context.Context, j *job) (*delay, error) {
	limit := l.QuestionsPerMinute
	// An event that is tried again may have been let through, and started.
	if limit == 0 || j.attempt > 1 {
		return nil, nil
	}
	asked, left, err := l.state.Count(ctx, "pace:"+j.event.who(), 1, time.Minute)
	if err != nil || asked <= int64(limit) {
		return nil, err
	}
	return &delay{left, fmt.Sprintf("You have reached the limit of %s a minute. Please try again in %s.", count(limit, "question"), inWords(left))}, nil
}

// An allowance is a daily budget of tokens.
type allowance struct {
	key, whose string
	tokens     int
}

// allowances returns the budgets that apply today, and when they are renewed.
func (l limiter) allowances(j *job) (list []allowance, renewal time.Time) {
	now := time.Now().In(l.Location)
	key := "tokens:" + now.Format(time.DateOnly)
	if l.TokensPerDay > 0 {
		list = append(list, allowance{key, "The team's", l.TokensPerDay})
	}
	if l.TokensPerPerson > 0 {
		list = append(list, allowance{key + ":" + j.event.who(), "Your", l.TokensPerPerson})
	}
	return list, time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location())
}

// checkBudget says how long to wait if a budget is used up. The question that
// passes a budget is still answered, since its cost is known only afterwards.
func (l limiter) checkBudget(ctx context.Context, j *job) (*delay, error) {
	list, renewal := l.allowances(j)
	for _, a := range list {
		spent, err := l.charge(ctx, a, 0, renewal)
		if err != nil {
			return nil, err
		}
		if spent >= a.tokens {
			return &delay{time.Until(renewal), fmt.Sprintf("%s budget of %s a day is used up, and this question needs the model. Please try again in %s, after midnight %s.",
				a.whose, count(a.tokens, "model token"), inWords(time.Until(renewal)), l.Location)}, nil
		}
	}
	return nil, nil
}

func (l limiter) spend(ctx context.Context, j *job, usage llm.Usage) (err error) {
	list, renewal := l.allowances(j)
	for _, a := range list {
		_, failed := l.charge(ctx, a, usage.InputTokens+usage.OutputTokens, renewal)
		err = errors.Join(err, failed)
	}
	return err
}

// charge adds to what an allowance has used today, and returns the total. The
// count outlasts the day, in case replicas' clocks differ.
func (l limiter) charge(ctx context.Context, a allowance, tokens int, renewal time.Time) (int, error) {
	total, _, err := l.state.Count(ctx, a.key, int64(tokens), time.Until(renewal)+time.Hour)
	return int(total), err
}

// inWords rounds a wait up, so that trying again after it works.
func inWords(wait time.Duration) string {
	unit, name := time.Second, "second"
	switch {
	case wait > 2*time.Hour:
		unit, name = time.Hour, "hour"
	case wait > 2*time.Minute:
		unit, name = time.Minute, "minute"
	}
	return count(max(1, int(math.Ceil(float64(wait)/float64(unit)))), name)
}
