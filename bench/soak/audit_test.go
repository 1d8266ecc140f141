//go:build linux

package soak

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/feedback"
	"footnote/internal/testkit/chattest"
)

// A tally is what came of a crowd's visits.
type tally struct {
	acknowledged, unacknowledged, answers, ratings int
	notices                                        map[string]int
	// broken counts the promises that were not kept.
	broken map[string]int
}

// audit waits for the visitors and the bot to finish, and fails the test on
// each broken promise.
func (c *crowd) audit(patience time.Duration) tally {
	c.visiting.Wait()
	store := c.openAnswers()
	kept := func(key string, want feedback.Rating) bool {
		shown, err := store.Linked(c.Context(), key)
		if err != nil {
			return false
		}
		votes, err := store.Ratings(c.Context(), shown.Answer)
		return err == nil && len(votes) == 1 && votes[0].Rating == want
	}
	t := tally{notices: map[string]int{}, broken: map[string]int{}}
	deadline := time.Now().Add(patience)
	soon := func(holds func() bool) bool {
		for !holds() {
			if time.Sleep(100 * time.Millisecond); time.Now().After(deadline) {
				return false
			}
		}
		return true
	}
	for _, v := range c.visits {
		for key, rating := range v.rated {
			if t.ratings++; !soon(func() bool { return kept(key, rating) }) {
				c.breach(&t, v, "lost rating")
			}
		}
	}
	if !soon(c.inboxIsEmpty) {
		c.Error("the inbox is not empty")
	}
	for _, v := range c.visits {
		c.auditVisit(&t, v)
	}
	c.Logf("%d questions acknowledged, and %d not: %d answers, notices %v; %d ratings; broken promises: %v",
		t.acknowledged, t.unacknowledged, t.answers, t.notices, t.ratings, t.broken)
	return t
}

// isOffer matches what follows a thumbs-down.
func isOffer(m chattest.Message) bool { return strings.Contains(m.Text, "To say what was wrong") }

func (c *crowd) auditVisit(t *tally, v *visit) {
	t.acknowledged, t.unacknowledged = t.acknowledged+v.acknowledged, t.unacknowledged+len(v.questions)-v.acknowledged
	messages := slices.DeleteFunc(v.seen(), isOffer)
	replies := slices.DeleteFunc(slices.Clone(messages), unfinished)
	switch {
	case len(replies) < v.acknowledged:
		c.breach(t, v, "no reply")
	case len(replies) > len(v.questions):
		c.breach(t, v, "two replies")
	case len(replies) < len(messages):
		c.breach(t, v, "stray sign of work")
	}
	var answered []int
	for _, m := range replies {
		i := slices.IndexFunc(v.questions, func(n int) bool { return strings.Contains(m.Text, ticket(n)) })
		switch {
		case i < 0:
			t.notices[noticeIn(m)]++
			continue
		case slices.Contains(answered, i):
			c.breach(t, v, "two answers")
		case len(m.Files) > 1:
			c.breach(t, v, "two charts")
		}
		t.answers, answered = t.answers+1, append(answered, i)
	}
	if !slices.IsSorted(answered) {
		c.breach(t, v, "out of order")
	}
}

// noticeIn returns the start of what a message says, below any question.
func noticeIn(m chattest.Message) string {
	for line := range strings.Lines(m.Text) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "How many") {
			return fmt.Sprintf("%.50q", line)
		}
	}
	return ""
}

func (c *crowd) breach(t *tally, v *visit, promise string) {
	const examples = 3
	key := promise + " on " + v.platform
	if t.broken[key]++; t.broken[key] > examples {
		return
	}
	var seen strings.Builder
	for _, m := range v.seen() {
		fmt.Fprintf(&seen, "\n%s %.120q", m.ID, m.Text)
	}
	c.Errorf("%s: person %s asked %v in style %d, and sees:%s", key, v.person, v.questions, v.style, &seen)
}
