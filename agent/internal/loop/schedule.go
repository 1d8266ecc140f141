package loop

import (
	"footnote/internal/answer"
	"footnote/internal/schedule"
)

// restated passes on a request about schedules, once the model has put it in words
// that code reads. The model may not stop one: its person is shown the buttons.
func (l *loop) restated(r reply) next {
	request, ok := schedule.Parse(r.Sentence)
	switch {
	case !l.task.MaySchedule:
		return l.failedAttempt(errNoStatement, "That is a question about the data.")
	case ok && request.Action == schedule.Create:
		return end(answer.Answer{Outcome: answer.Chatter, Restated: r.Sentence})
	case ok && request.Action == schedule.Offer:
		return end(answer.Answer{Outcome: answer.Chatter, Restated: "schedule this"})
	case ok:
		return end(answer.Answer{Outcome: answer.Chatter, Restated: "my schedules"})
	case r.Sentence != "" && l.maySendBack(unreadSchedule):
		return respond("That sentence has none of the forms given for schedule. Reply again in the same JSON form, with an empty sentence if none of them says the same.")
	}
	return end(answer.Answer{Outcome: answer.Refused, Text: schedule.Unclear})
}
