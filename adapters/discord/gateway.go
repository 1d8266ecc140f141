package discord

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"footnote/adapters"
	"footnote/adapters/internal/retry"
)

const (
	// openTimeout bounds the library's handshake, which has no deadline and
	// can deadlock.
	openTimeout = 10 * time.Second
	// maxPause keeps a connection that never holds under Discord's limit of
	// 1,000 logins a day, past which it resets the token.
	maxPause = 2 * time.Minute
	// spareLogins is what a crash loop must leave of that limit.
	spareLogins = 50
	// loginGap is Discord's five seconds between two logins, and one for the handshake.
	loginGap = 6 * time.Second
)

// Listen takes events from the gateway until ctx ends or Discord refuses the
// bot for good. It reconnects by itself, and resumes where it can.
func (a *Adapter) Listen(ctx context.Context, flow *adapters.Flow) error {
	l := newListener(ctx, a, flow)
	defer l.maintainBookmarks()()
	defer l.close()
	var c *connection
	for pause := time.Duration(0); retry.Sleep(ctx, pause) == nil; {
		if c == nil || !c.isResumable() {
			if c != nil {
				c.end(nil)
			}
			if l.awaitLogin(ctx) != nil {
				break
			}
			c = newConnection(ctx, a, l.dispatch)
		}
		began := time.Now()
		a.gateway.Store(c)
		err := c.serve()
		if final := fatal(err); final != nil {
			return final
		}
		pause = min(2*pause+250*time.Millisecond, maxPause)
		if time.Since(began) > maxPause {
			pause = 0
		}
		if errors.Is(err, errInvalidSession) {
			pause = max(pause, time.Second+rand.N(4*time.Second)) // as Discord asks
		}
		if ctx.Err() == nil {
			a.config.Log.Warn("lost the connection to Discord; reconnecting", "in", pause, "error", retry.WithoutURL(err))
		}
	}
	return nil
}

// fatal returns an error if reconnecting is forbidden.
func fatal(err error) error {
	closed, ok := errors.AsType[*websocket.CloseError](err)
	switch {
	case status(err) == http.StatusUnauthorized, ok && closed.Code == 4004:
		return errBadToken
	case ok && closed.Code == 4014:
		return errNoIntent
	case ok && closed.Code >= 4010 && closed.Code < 4014:
		return fmt.Errorf("the Discord gateway refused the bot for good (%d, %s): upgrade Footnote, or keep the bot in under 2,500 servers", closed.Code, closed.Text)
	}
	return nil
}

// awaitLogin waits for this process's turn among the replicas, and longer if
// the day's logins are nearly used up.
func (l *listener) awaitLogin(ctx context.Context) error {
	limit := discordgo.SessionInformation{MaxConcurrency: 1}
	if gateway, err := l.rest("").GatewayBot(discordgo.WithContext(ctx)); err == nil { // or the login itself will show what is wrong
		limit = gateway.SessionStartLimit
	}
	if limit.Total > 0 && limit.Remaining <= spareLogins {
		wait := time.Duration(limit.ResetAfter) * time.Millisecond
		l.config.Log.Error("the bot has logged in to Discord too often today, and waits so that its token is not reset; find out why it restarts", "wait", wait)
		if err := retry.Sleep(ctx, wait); err != nil {
			return err
		}
	}
	memory, _ := l.flow.Memory()
	for limit.MaxConcurrency > 0 && ctx.Err() == nil {
		// Without the shared state, the pause after a refusal keeps replicas apart.
		place, left, err := memory.Count(ctx, "discord:login", 1, loginGap)
		if err != nil || place == 1 {
			break
		}
		_ = retry.Sleep(ctx, left+rand.N(100*time.Millisecond))
	}
	return ctx.Err()
}

// A connection is a gateway session. The library's own reconnection is off,
// because it retries fatal errors for ever.
type connection struct {
	session *discordgo.Session
	log     *slog.Logger
	// ready is set while the session can be resumed, and live while it has a socket.
	ready, live atomic.Bool
	resumeURL   atomic.Value // a string
	dropped     chan struct{}
	// end closes the socket, which is the only way to stop a session that is stuck.
	end context.CancelCauseFunc
	ctx context.Context
}

func newConnection(ctx context.Context, a *Adapter, dispatch func(*discordgo.Event)) *connection {
	c := &connection{session: a.session(), log: a.config.Log, dropped: make(chan struct{}, 1)}
	c.ctx, c.end = context.WithCancelCause(ctx)
	s := c.session
	s.ShouldReconnectOnError, s.SyncEvents = false, true
	s.Dialer = &websocket.Dialer{HandshakeTimeout: openTimeout, NetDialContext: c.dialer("http"), NetDialTLSContext: c.dialer("https")}
	s.Identify.Intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages |
		discordgo.IntentGuildMessageReactions | discordgo.IntentDirectMessageReactions
	if a.config.MessageContent {
		s.Identify.Intents |= discordgo.IntentMessageContent
	}
	s.AddHandler(func(_ *discordgo.Session, event *discordgo.Event) {
		if event.Type == "READY" {
			c.resumeURL.Store(bookmark{}.after(event).URL)
		}
		if event.Type == "READY" || event.Type == "RESUMED" {
			c.ready.Store(true)
			c.live.Store(true)
		}
		dispatch(event)
	})
	s.AddHandler(func(*discordgo.Session, *discordgo.Disconnect) {
		select {
		case c.dropped <- struct{}{}:
		default:
		}
	})
	return c
}

func (c *connection) dialer(scheme string) func(context.Context, string, string) (net.Conn, error) {
	return func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		resumeURL, _ := c.resumeURL.Load().(string)
		go func() {
			err := relay{library: far, scheme: scheme, resumeURL: resumeURL}.run(c.ctx)
			if errors.Is(err, errInvalidSession) {
				c.end(err)
			} else if err != nil && c.ctx.Err() == nil {
				c.log.Warn("cannot reach Discord's gateway", "error", retry.WithoutURL(err))
			}
		}()
		return near, nil
	}
}

// isResumable is false also of a session that never got going.
func (c *connection) isResumable() bool { return c.ready.Load() && c.ctx.Err() == nil }

// serve opens or resumes the session, and returns when it is over.
func (c *connection) serve() error {
	defer c.live.Store(false)
	resuming := c.ready.Swap(false)
	opened := make(chan error, 1)
	go func() { opened <- c.session.Open() }()
	for timeout, dropped := time.After(openTimeout), chan struct{}(nil); ; {
		select {
		case err := <-opened:
			// A late notice of the last drop makes this one seem to have dropped.
			if err != nil && !errors.Is(err, discordgo.ErrWSAlreadyOpen) {
				_, rejected := errors.AsType[*websocket.CloseError](err)
				c.ready.Store(resuming && !rejected)
				return err
			}
			if err != nil {
				c.ready.Store(resuming)
				c.live.Store(true)
			}
			timeout, dropped = nil, c.dropped
		case <-dropped:
			return errors.New("the gateway closed it, or went silent")
		case <-timeout:
			c.end(errors.New("the gateway's handshake did not finish"))
		case <-c.ctx.Done():
			return context.Cause(c.ctx)
		}
	}
}
