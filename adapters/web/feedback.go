package web

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"footnote/agent"
	"footnote/feedback"
)

// announceTimeout is how long a rating's reply waits for the chat platform.
const announceTimeout = 5 * time.Second

var errNoAnswerID = &refusal{Status: http.StatusBadRequest, Message: "The body needs answer_id, the id of an answer."}

func handleRate(c *call) error {
	var body struct {
		AnswerID agent.AnswerID  `json:"answer_id"`
		Rating   feedback.Rating `json:"rating"`
		Comment  string          `json:"comment,omitempty"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	if body.AnswerID == "" {
		return errNoAnswerID
	}
	if err := c.config.Desk.Rate(c.r.Context(), c.caller.who, body.AnswerID, body.Rating, body.Comment); err != nil {
		return err
	}
	c.config.Log.Info("rated", "person", c.caller.who.ID, "answer", body.AnswerID, "rating", body.Rating)
	announceVote(c, feedback.Vote{Answer: body.AnswerID, Rating: body.Rating, Comment: strings.TrimSpace(body.Comment)})
	return c.send(http.StatusOK, body)
}

// announceVote tells the review channel of a stored vote, which stands even if that fails.
func announceVote(c *call, vote feedback.Vote) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.r.Context()), announceTimeout)
	defer cancel()
	// With one ID for an answer, changing a comment floods no channel.
	e := c.event("")
	e.ID = c.caller.name + "/" + string(vote.Answer)
	if err := c.flow.Rated(ctx, e, vote); err != nil {
		c.config.Log.Warn("the review channel was not told of a rating", "answer", vote.Answer, "error", err)
	}
}

func handleUnrate(c *call) error {
	if err := c.config.Desk.Unrate(c.r.Context(), c.caller.who, c.answerID()); err != nil {
		return err
	}
	return c.send(http.StatusOK, map[string]any{"answer_id": c.answerID()})
}

// number reads a parameter of the URL, which is fallback when absent.
func (c *call) number(name string, fallback, most int) (int, error) {
	text := c.r.URL.Query().Get(name)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, invalid("%s must be a whole number from 1 to %d.", name, most)
	}
	return n, nil
}

// periodStart is the start of the days that the caller asks about.
func periodStart(c *call) (time.Time, error) {
	days, err := c.number("days", 0, 36_500)
	if days == 0 {
		return time.Time{}.In(c.config.Location), err
	}
	return time.Now().In(c.config.Location).AddDate(0, 0, -days), nil
}

func handleSummary(c *call) error {
	since, err := periodStart(c)
	if err != nil {
		return err
	}
	summary, err := c.config.Desk.Store.Summary(c.r.Context(), since)
	if err != nil {
		return err
	}
	// These hold other people's questions, and the names of all databases.
	if !c.caller.who.IsAdmin() {
		summary.Worst, summary.NoData, summary.ByDatabase = []feedback.Complaint{}, []feedback.Gap{}, []feedback.Group{}
	}
	return c.send(http.StatusOK, summary)
}

// A ratedAnswer is what an admin needs to review an answer.
type ratedAnswer struct {
	ID         agent.AnswerID  `json:"answer_id"`
	Question   string          `json:"question"`
	Text       string          `json:"text"`
	SQL        []string        `json:"sql"`
	Asker      string          `json:"asker"`
	At         time.Time       `json:"at"`
	Approvable bool            `json:"approvable"`
	Ratings    []feedback.Vote `json:"ratings"`
}

func handleRated(c *call) error {
	ctx, rating := c.r.Context(), feedback.Rating(c.r.URL.Query().Get("rating"))
	since, badDays := periodStart(c)
	limit, badLimit := c.number("limit", 50, 500)
	if err := cmp.Or(badDays, badLimit); err != nil {
		return err
	}
	if rating != "" && rating != feedback.Up && rating != feedback.Down {
		return invalid(`rating must be "up" or "down".`)
	}
	answers := []ratedAnswer{}
	for entry, err := range c.config.Desk.Store.Entries(ctx, feedback.Filter{Since: since, Rating: rating}) {
		if err != nil {
			return err
		}
		a := entry.Answer
		item := ratedAnswer{ID: a.ID, Question: a.Question, SQL: []string{}, Asker: entry.Asker, At: entry.At, Ratings: entry.Ratings}
		// An admin's role may be denied a table too.
		if c.config.Agent.MayRead(ctx, c.caller.who, a) {
			_, item.Approvable = a.Verifiable()
			item.Text, item.SQL = a.Text, statements(a)
		}
		answers = append(answers, item)
		if len(answers) == limit {
			break
		}
	}
	return c.send(http.StatusOK, map[string]any{"answers": answers})
}
