package eval

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"footnote/agent"
	"footnote/internal/display"
	"footnote/llm"
)

// Rated is a logged answer, with people's thumbs.
type Rated struct {
	Answer   agent.Answer
	Up, Down int
}

// A Calibration says how far a judge agrees with people.
type Calibration struct {
	Agreement Share `json:"agreement"`
	// Kappa is Cohen's: 1 is full agreement, and 0 what chance would give. It is
	// absent when people and the judge all gave one and the same verdict.
	Kappa *float64 `json:"kappa,omitempty"`
	// PassedUp is of the answers that people liked, FailedDown of the others.
	PassedUp   Share `json:"passed_up"`
	FailedDown Share `json:"failed_down"`
	// Skipped counts ties, replies that are no answers, and those that the judge failed on.
	Skipped       int            `json:"skipped"`
	Disagreements []Disagreement `json:"disagreements"`
	Usage         llm.Usage      `json:"usage"`
}

// A Disagreement is an answer that people and the judge see differently.
type Disagreement struct {
	ID       agent.AnswerID `json:"id"`
	Question string         `json:"question"`
	Up       int            `json:"up"`
	Down     int            `json:"down"`
	Opinion  Opinion        `json:"judge"`
}

// Calibrate has the judge score rated answers, without seeing their ratings.
func (j Judge) Calibrate(ctx context.Context, rated []Rated, parallel int) (Calibration, error) {
	usable := slices.DeleteFunc(slices.Clone(rated), func(r Rated) bool { return r.Up == r.Down || r.Answer.Outcome != agent.Answered })
	opinions := make([]Opinion, len(usable))
	var group errgroup.Group
	group.SetLimit(max(parallel, 1))
	for i, r := range usable {
		group.Go(func() error {
			opinions[i] = j.Score(ctx, r.Answer, "")
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return Calibration{}, err
	}
	c := Calibration{Disagreements: []Disagreement{}}
	for i, r := range usable {
		o, liked := opinions[i], r.Up > r.Down
		c.Usage.Add(o.Usage)
		if o.Error != "" {
			continue
		}
		c.Agreement.count(true, o.Passed == liked)
		c.PassedUp.count(liked, o.Passed)
		c.FailedDown.count(!liked, !o.Passed)
		if o.Passed != liked {
			c.Disagreements = append(c.Disagreements, Disagreement{r.Answer.ID, r.Answer.Question, r.Up, r.Down, o})
		}
	}
	c.Skipped, c.Kappa = len(rated)-c.Agreement.Of, c.kappa()
	if len(usable) > 0 && c.Agreement.Of == 0 {
		return c, fmt.Errorf("the judge scored no answer: %s", opinions[0].Error)
	}
	return c, nil
}

func (c Calibration) kappa() *float64 {
	n := float64(max(c.Agreement.Of, 1))
	liked, passed := float64(c.PassedUp.Of)/n, float64(c.PassedUp.Met+c.FailedDown.Of-c.FailedDown.Met)/n
	chance := liked*passed + (1-liked)*(1-passed)
	if chance == 1 {
		return nil
	}
	return new((float64(c.Agreement.Met)/n - chance) / (1 - chance))
}

// Print writes the calibration for people.
func (c Calibration) Print(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "The judge beside people's thumbs, with 95%% intervals\n  agrees               %v\n  passes thumbs-up     %v\n  fails thumbs-down    %v\n  skipped              %d\n",
		c.Agreement, c.PassedUp, c.FailedDown, c.Skipped)
	if c.Kappa != nil {
		fmt.Fprintf(&out, "  Cohen's kappa        %.2f (0 is chance, 1 is full agreement)\n", *c.Kappa)
	}
	for _, d := range c.Disagreements {
		fmt.Fprintf(&out, "\n%s  %d up, %d down  %s\n  %s\n", d.ID, d.Up, d.Down, display.Line(d.Question), display.Line(d.Opinion.Reason))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
