package discord

import (
	"cmp"
	"compress/zlib"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"footnote/adapters/internal/retry"
)

// Discord holds a session's events for a few minutes after its socket closes.
// So each process keeps a bookmark of its session in the shared state, and
// whoever finds one abandoned resumes that session to save what it missed.

const (
	bookmarksKey = "discord:sessions"
	// bookmarkLife is far beyond the time for which a session can be resumed.
	bookmarkLife  = time.Hour
	replayTimeout = 30 * time.Second
)

// A bookmark says that a session's events up to Seq are saved.
type bookmark struct {
	Session string    `json:"session"`
	URL     string    `json:"url"`
	Seq     int64     `json:"seq"`
	At      time.Time `json:"at"` // when it was written
	// Left is set by a process that stopped in good order.
	Left bool `json:"left,omitempty"`
}

func (b bookmark) after(event *discordgo.Event) *bookmark {
	if event.Type == "READY" {
		var r ready
		_ = json.Unmarshal(event.RawData, &r) // onReady reports what is wrong
		b = bookmark{Session: r.Session, URL: r.ResumeURL}
	}
	b.Seq = max(b.Seq, event.Sequence)
	return &b
}

func (l *listener) write(ctx context.Context, b bookmark) error {
	if b.Session == "" || b.URL == "" {
		return errors.New("there is no session that could be resumed")
	}
	b.At = time.Now()
	data, err := json.Marshal(b)
	if err != nil {
		return err
	}
	memory, _ := l.flow.Memory()
	return memory.SetField(ctx, bookmarksKey, b.Session, data, bookmarkLife)
}

// maintainBookmarks writes this process's bookmark and recovers abandoned sessions,
// until leave is called.
func (l *listener) maintainBookmarks() (leave func()) {
	var running sync.WaitGroup
	running.Go(func() {
		_, lease := l.flow.Memory()
		var written bookmark
		var at time.Time
		for healthy := false; retry.Sleep(l.ctx, min(lease/8, 500*time.Millisecond)) == nil; {
			b, wasHealthy := *l.saved.Load(), healthy
			if b != written || !healthy || time.Since(at) > lease/4 {
				written, at, healthy = b, time.Now(), l.write(l.ctx, b) == nil
			}
			// An old session may go only once this one covers what follows it.
			// After an outage of the state, other processes get time to renew their bookmarks.
			if healthy && wasHealthy && l.Connected() {
				for _, old := range l.claimAbandoned(b.Session) {
					running.Go(func() { l.recoverSession(old) })
				}
			}
		}
	})
	return func() {
		running.Wait()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(l.ctx), time.Second)
		defer cancel()
		last := *l.saved.Load()
		last.Left = true
		_ = l.write(ctx, last) // or it is found once it is stale
	}
}

func (l *listener) claimAbandoned(own string) (claimed []bookmark) {
	memory, lease := l.flow.Memory()
	fields, _ := memory.Fields(l.ctx, bookmarksKey) // the next round looks again
	for session, text := range fields {
		var b bookmark
		if session == own || json.Unmarshal([]byte(text), &b) != nil || !b.Left && time.Since(b.At) < lease {
			continue
		}
		if n, _, err := memory.Count(l.ctx, "salvaging:"+session, 1, min(lease, replayTimeout)); err == nil && n == 1 {
			claimed = append(claimed, b)
		}
	}
	return claimed
}

var errSessionOver = errors.New("the session is over")

// recoverSession saves what an abandoned session missed. The inbox recognises what
// other processes have saved already.
func (l *listener) recoverSession(b bookmark) {
	events, err := l.replay(b)
	closed, _ := errors.AsType[*websocket.CloseError](err)
	if errors.Is(err, errSessionOver) || closed != nil && closed.Code >= 4000 || err != nil && time.Since(b.At) > bookmarkLife {
		l.config.Log.Warn("Discord no longer holds the events of an earlier connection; any sent while no process was connected are lost", "since", b.At)
		err = nil
	}
	for i, event := range events {
		// A reaction gets the earliest time that it can have had, so that it
		// undoes nothing that another process has seen since.
		l.handle(event, b.At.Add(time.Duration(i)*time.Microsecond))
	}
	if memory, _ := l.flow.Memory(); cmp.Or(err, l.ctx.Err()) == nil {
		err = memory.SetField(l.ctx, bookmarksKey, b.Session, nil, 0)
	}
	if err != nil && l.ctx.Err() == nil {
		l.config.Log.Warn("could not catch up with an earlier connection to Discord; trying again", "error", err)
	}
}

// replay resumes a session for just long enough to hear what it missed. The
// library can resume only sessions that it began.
func (l *listener) replay(b bookmark) (events []*discordgo.Event, err error) {
	const opDispatch, opHeartbeat, opResume, opInvalidSession, opHello, opHeard = 0, 1, 6, 9, 10, 11
	ctx, cancel := context.WithTimeout(l.ctx, replayTimeout)
	defer cancel()
	address := strings.TrimSuffix(b.URL, "/") + "/?v=" + discordgo.APIVersion + "&encoding=json"
	socket, _, err := websocket.DefaultDialer.DialContext(ctx, address, nil) //nolint:bodyclose // the library says not to
	if err != nil {
		return nil, err
	}
	// Without a close frame the session stays resumable, should its owner be alive after all.
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	for {
		event, err := readEvent(socket)
		switch {
		case err != nil:
			return events, err
		case event.Operation == opInvalidSession:
			return events, errSessionOver
		case event.Operation == opHello:
			login := map[string]any{"token": "Bot " + l.config.Token, "session_id": b.Session, "seq": b.Seq}
			if err := socket.WriteJSON(map[string]any{"op": opResume, "d": login}); err != nil {
				return nil, err
			}
		case event.Type == "RESUMED":
			// It may be the replay of an earlier one, so read on until a heartbeat is answered.
			if err := socket.WriteJSON(map[string]any{"op": opHeartbeat, "d": event.Sequence}); err != nil {
				return events, err
			}
		case event.Operation == opHeard:
			return events, nil
		case event.Operation == opDispatch:
			events = append(events, event)
		}
	}
}

// readEvent also takes compressed frames, which the library asks for when it logs in.
func readEvent(socket *websocket.Conn) (*discordgo.Event, error) {
	kind, frame, err := socket.NextReader()
	if err == nil && kind == websocket.BinaryMessage {
		frame, err = zlib.NewReader(frame)
	}
	if err != nil {
		return nil, err
	}
	event := new(discordgo.Event)
	return event, json.NewDecoder(frame).Decode(event)
}
