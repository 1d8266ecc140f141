package compose

import (
	"context"
	"errors"
	"fmt"
	"time"

	"footnote/agent/internal/english"
	"footnote/internal/answer"
	"footnote/sql"
)

// ReadOnly is the answer to any request to change data.
func ReadOnly() answer.Answer {
	return answer.Answer{Outcome: answer.Refused, Text: "I only read data, and never change it; ask me to show or count those rows instead."}
}

// A TimeoutError is the cause of a question's context that ran out of its time.
type TimeoutError time.Duration

func (e TimeoutError) Error() string {
	return fmt.Sprintf("I ran out of time after %s; try a narrower question, or raise agent.timeout", time.Duration(e))
}

// Failure words an error that the asker may read.
func Failure(ctx context.Context, err error) answer.Answer {
	if failure, ok := errors.AsType[*sql.QueryError](err); ok {
		return QueryFailure(failure, 1)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, context.Canceled):
		return answer.Answer{Outcome: answer.Failed, Text: "I was stopped before I finished; please ask again."}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return answer.Answer{Outcome: answer.Failed, Text: "I ran out of time; try a narrower question."}
	}
	return answer.Answer{Outcome: answer.Failed, Text: english.Sentence(err.Error())}
}

// QueryFailure words the last of some attempts that gave no result.
func QueryFailure(failure *sql.QueryError, attempts int) answer.Answer {
	switch {
	case failure.Cause == sql.Writes:
		return ReadOnly()
	case failure.Refused():
		return answer.Answer{Outcome: answer.Refused, Text: "The query was refused: " + failure.Hint}
	case attempts > 1:
		return answer.Answer{Outcome: answer.Failed, Text: fmt.Sprintf("I could not write a working SQL query in %d attempts. The last one failed: %s", attempts, failure.Hint)}
	}
	return answer.Answer{Outcome: answer.Failed, Text: "The SQL query failed: " + failure.Hint}
}
