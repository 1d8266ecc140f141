package adapters

import (
	"context"
	"errors"

	"footnote/adapters/internal/message"
)

const replyingDirectly = "I do not answer in this channel, so I am replying by direct message."

var errNoDirect = errors.New("the person takes no direct messages")

// showPlaceholder posts the message that will become the answer.
func (j *job) showPlaceholder(ctx context.Context) error {
	if j.progress.Reply != (Ref{}) {
		return nil
	}
	if j.private() || !j.exposed {
		switch err := j.postPlaceholder(ctx); {
		case !errors.Is(err, ErrUndeliverable):
			return err
		case j.private():
			return errors.Join(errNoDirect, err)
		}
	}
	if err := j.moveToDirect(ctx); err != nil {
		return err
	}
	if err := j.notify(ctx, replyingDirectly); err != nil {
		j.log.Debug("could not point to a direct message", "error", err)
	}
	return nil
}

func (j *job) postPlaceholder(ctx context.Context) error {
	ref, err := j.post(ctx, Here, placeholder())
	if err != nil {
		return err
	}
	j.progress.Reply = ref
	return j.checkpoint(ctx)
}

func placeholder() message.Message {
	m := message.Say("Looking into it…")
	m.Interim = true
	return m
}

// moveToDirect moves the reply to a direct message.
func (j *job) moveToDirect(ctx context.Context) error {
	ref, err := j.post(ctx, Direct, placeholder())
	if errors.Is(err, ErrUndeliverable) {
		return errors.Join(errNoDirect, err)
	} else if err != nil {
		return err
	}
	j.progress.Abandoned, j.progress.Reply, j.progress.Direct = j.progress.Reply, ref, true
	return j.checkpoint(ctx)
}
