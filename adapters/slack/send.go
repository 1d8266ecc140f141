package slack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"footnote/adapters"
	"footnote/adapters/internal/message"
	"footnote/adapters/internal/recent"
	"footnote/adapters/internal/retry"
	"footnote/internal/emoji"
)

// Post implements adapters.Platform. What is private and has to last goes by
// direct message, since an ephemeral one takes no edits, files or reactions.
func (a *Adapter) Post(ctx context.Context, e adapters.Event, to adapters.Reach, m message.Message) (adapters.Ref, error) {
	switch {
	case e.Place.Direct:
		return a.post(ctx, e.Place.Channel, e.Place.Thread, m)
	case to == adapters.Direct:
		return a.post(ctx, e.Person, "", m)
	case to == adapters.Here && !e.Private:
		ref, err := a.post(ctx, e.Place.Channel, e.Place.Thread, m)
		if e.Kind == adapters.Commanded {
			ref.Detail = askedBy + e.Person
		}
		return ref, err
	case to == adapters.Aside && len(render(m).files) == 0:
		return adapters.Ref{}, a.postEphemeral(ctx, e, m)
	}
	ref, err := a.post(ctx, e.Person, "", m)
	if err == nil && ref.Channel != e.Place.Channel {
		a.logFailure(a.postEphemeral(ctx, e, message.Say("I am replying by direct message.")))
	}
	return ref, err
}

// A Ref's Detail is the message's thread or, for the reply to a slash command,
// which has none, askedBy and the person: nobody else saw them ask.
const askedBy = "@"

// Edit implements adapters.Platform.
func (a *Adapter) Edit(ctx context.Context, ref adapters.Ref, m message.Message) error {
	if id, ok := strings.CutPrefix(ref.Detail, askedBy); ok {
		ref.Detail = ""
		if who, err := a.directory.person(ctx, id, recent.MaxAge); err == nil && who.name != "" {
			m.Parts = slices.Clip(m.Parts)
			m.Add(message.Small, "Asked by "+who.name)
		}
	}
	sent, err := a.send(m, func(r rendering) error {
		_, _, _, err := a.api.UpdateMessageContext(ctx, ref.Channel, ref.Message, r.options()...)
		return err
	})
	if err != nil {
		return explain("chat.update", err)
	}
	return a.addExtras(ctx, ref, m, sent.files)
}

// post checks the history before it sends a message again, since even a 5xx may come after
// Slack has taken it.
func (a *Adapter) post(ctx context.Context, channel, thread string, m message.Message) (adapters.Ref, error) {
	const tries = 3
	for try := 1; ; try++ {
		if ref, err := a.find(ctx, channel, thread, m.Once); err != nil {
			return ref, err
		} else if ref.Message != "" {
			return ref, a.addExtras(ctx, ref, m, render(m).files)
		}
		ref, err := a.postOnce(ctx, channel, thread, m)
		if status, ok := errors.AsType[slack.StatusCodeError](err); !ok || !status.Retryable() || try == tries {
			return ref, err
		}
		m.Once.Again = true
		if err := retry.Sleep(ctx, time.Duration(try)*time.Second); err != nil {
			return adapters.Ref{}, err
		}
	}
}

func (a *Adapter) postOnce(ctx context.Context, channel, thread string, m message.Message) (adapters.Ref, error) {
	ref := adapters.Ref{Detail: thread}
	sent, err := a.send(m, func(r rendering) (err error) {
		r.label(m.Once.Key)
		ref.Channel, ref.Message, err = a.api.PostMessageContext(retry.Once(ctx), channel, r.options(inThread(thread)...)...)
		if err == nil && ref.Message == "" {
			return errors.New("the reply names no message")
		}
		return err
	})
	if err != nil {
		return adapters.Ref{}, explain("chat.postMessage", err)
	}
	return ref, a.addExtras(ctx, ref, m, sent.files)
}

func inThread(thread string) []slack.MsgOption {
	if thread == "" {
		return nil
	}
	return []slack.MsgOption{slack.MsgOptionTS(thread)}
}

// send tries a message with blocks and, if Slack refuses those, with an
// ordinary table and then without any.
func (a *Adapter) send(m message.Message, try func(rendering) error) (rendering, error) {
	r := render(m)
	err := try(r)
	if refusesBlocks(err) && r.has(slack.MBTDataTable) {
		r = renderBlocks(m, false)
		err = try(r)
	}
	// Tables have also been seen to cause internal errors.
	hasTable := r.has(slack.MBTTable) || r.has(slack.MBTDataTable)
	if refusesBlocks(err) || hasTable && (code(err) == "internal_error" || code(err) == "fatal_error") {
		a.config.Log.Warn("Slack refused a message's blocks, so it is sent as plain text", "error", err)
		r = renderPlainly(m)
		err = try(r)
	}
	return r, err
}

func refusesBlocks(err error) bool {
	return slices.Contains([]string{"invalid_blocks", "invalid_blocks_format", "invalid_attachments", "msg_blocks_too_long", "msg_too_long"}, code(err))
}

// addExtras adds thumbs and files to a message. The message is out, so their
// failure is reported rather than returned.
func (a *Adapter) addExtras(ctx context.Context, ref adapters.Ref, m message.Message, files []message.File) error {
	// Thumbs meet Slack's rate limit before answers do, and are not worth waiting out.
	brief, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for _, reaction := range m.Reactions {
		if name := emoji.Name(reaction); name != "" {
			if err := a.api.AddReactionContext(brief, name, slack.NewRefToMessage(ref.Channel, ref.Message)); code(err) != "already_reacted" {
				a.logFailure(explain("reactions.add", err))
			}
		}
	}
	for _, file := range files {
		if err := a.attach(ctx, ref, file, m.Once.Again); err != nil && ctx.Err() == nil {
			a.logFailure(explain("upload "+file.Name, err))
			_, err = a.post(ctx, ref.Channel, ref.Detail, message.Say("I could not attach "+file.Name+"; the cause is in my log."))
			a.logFailure(err)
		}
	}
	return ctx.Err()
}

// attach uploads a file under a message. After a fault it looks first, and
// waits before it does, since Slack shares a file a moment after taking it.
func (a *Adapter) attach(ctx context.Context, ref adapters.Ref, file message.File, again bool) (err error) {
	const tries = 5
	for try := 1; ; try, again = try+1, true {
		var found bool
		var unsure error
		if again {
			found, unsure = a.isFileShared(ctx, ref, file)
		}
		switch {
		case found:
			return nil
		case try > tries, unsure == nil && refused(err):
			return cmp.Or(err, unsure)
		case unsure == nil:
			if _, err = a.api.UploadFileContext(ctx, slack.UploadFileParameters{
				Reader: bytes.NewReader(file.Data), FileSize: len(file.Data), Filename: file.Name,
				Title: escape(message.Clip(file.Title, 100)), Channel: ref.Channel, ThreadTimestamp: ref.Detail,
			}); err == nil {
				return nil
			}
		}
		if err := retry.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

// postEphemeral shows a message to one person, where they are.
func (a *Adapter) postEphemeral(ctx context.Context, e adapters.Event, m message.Message) error {
	var err error
	if e.Kind != adapters.Commanded {
		thread := e.Place.Thread
		if e.Kind != adapters.Clicked && e.Subject == (adapters.Ref{}) {
			thread = "" // it would not show in a thread that does not exist yet
		}
		_, err = a.send(m, func(r rendering) error {
			_, err := a.api.PostEphemeralContext(ctx, e.Place.Channel, e.Person, r.options(inThread(thread)...)...)
			return err
		})
		if !refused(err) || e.Token == "" {
			return explain("chat.postEphemeral", err)
		}
	}
	// The event's own address works where the bot or the person is no member.
	r := render(m)
	err = slack.PostWebhookCustomHTTPContext(ctx, e.Token, a.http, &slack.WebhookMessage{
		Text: r.text, Blocks: &slack.Blocks{BlockSet: r.blocks}, ThreadTimestamp: e.Place.Thread,
		ResponseType: slack.ResponseTypeEphemeral, Parse: "none", UnfurlLinks: new(false), UnfurlMedia: new(false),
	})
	if status, ok := errors.AsType[slack.StatusCodeError](err); ok && !status.Retryable() {
		_, err = a.post(ctx, e.Person, "", m) // the address has expired
		return err
	}
	return explain("response_url", err)
}

// logFailure logs the failure of something that the reply can do without.
func (a *Adapter) logFailure(err error) {
	if err != nil {
		a.config.Log.Warn(`a Slack call failed; "bot doctor" checks the app's scopes`, "error", err)
	}
}
