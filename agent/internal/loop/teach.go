package loop

import (
	"context"

	"footnote/agent/internal/tools"
	"footnote/internal/answer"
)

// learn takes the rule in a reply as the task's proposal. It returns a response
// for the model if the rule does not hold up.
func (l *loop) learn(ctx context.Context, r reply) string {
	t := l.task
	if len(r.Rules) == 0 || !t.Chat {
		return ""
	}
	rule := r.Rules[0]
	rule.Author = ""
	rule.Database = l.databaseFor(tools.Call{Tool: tools.DescribeTable, Database: r.Database, Table: rule.Table})
	proposal, err := t.Tools.Approved.VetDefinition(ctx, rule)
	switch {
	case err == nil:
		t.Proposal = &proposal
	case l.maySendBack(faultyRule):
		return "The rule cannot be kept: " + tools.FenceTags(err.Error()) + "\nReply again in the same JSON form."
	default:
		t.Trace.Warn("I could not turn that into a definition, so it is not remembered.")
	}
	return ""
}

func (l *loop) chatter(r reply) next {
	if !l.task.Chat {
		return l.failedAttempt(errNoStatement, "That is a question about the data.")
	}
	if len(r.Rules) > 0 && l.task.Proposal == nil {
		return end(answer.Answer{Outcome: answer.Failed, Text: "Please say it again, with the table or column that it is about."})
	}
	return end(answer.Answer{Outcome: answer.Chatter, Text: l.remark(r.Sentence)})
}
