package discord

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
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
)

// Listen takes events from the gateway until ctx ends or Discord refuses the
// bot for good. It reconnects by itself, and resumes where it can.
func (a *Adapter) Listen(ctx context.Context, flow *adapters.Flow) error {
	l := newListener(ctx, a, flow)
	defer l.maintainBookmarks()()
	defer l.close()
	var c *connection
	for pause := time.Duration(0); retry.Sleep(ctx, pause) == nil; {
		// Only a session that got going is worth resuming.
		if c == nil || !c.ready.Load() {
			if a.awaitLogin(ctx) != nil {
				break
			}
			if c != nil {
				c.end()
			}
			c = newConnection(a, l.dispatch)
		}
		began := time.Now()
		a.gateway.Store(c)
		err := c.serve(ctx)
		if final := fatal(err); final != nil {
			return final
		}
		pause = min(2*pause+250*time.Millisecond, maxPause)
		if time.Since(began) > maxPause {
			pause = 0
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

// awaitLogin waits if the day's logins are nearly used up.
func (a *Adapter) awaitLogin(ctx context.Context) error {
	gateway, err := a.rest("").GatewayBot(discordgo.WithContext(ctx))
	if err != nil {
		return ctx.Err() // the login itself will show what is wrong
	}
	limit := gateway.SessionStartLimit
	if limit.Total == 0 || limit.Remaining > spareLogins {
		return nil
	}
	wait := time.Duration(limit.ResetAfter) * time.Millisecond
	a.config.Log.Error("the bot has logged in to Discord too often today, and waits so that its token is not reset; find out why it restarts", "wait", wait)
	return retry.Sleep(ctx, wait)
}

// A connection is a gateway session. The library's own reconnection is off,
// because it retries fatal errors for ever.
type connection struct {
	session *discordgo.Session
	// ready is set while the session can be resumed, and live while it has a socket.
	ready, live atomic.Bool
	dropped     chan struct{}

	mu     sync.Mutex
	socket net.Conn
	ended  bool
}

func newConnection(a *Adapter, dispatch func(*discordgo.Event)) *connection {
	c := &connection{session: a.session(), dropped: make(chan struct{}, 1)}
	s := c.session
	s.ShouldReconnectOnError, s.SyncEvents = false, true
	s.Dialer = &websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: openTimeout, NetDialContext: c.dial}
	s.Identify.Intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages |
		discordgo.IntentGuildMessageReactions | discordgo.IntentDirectMessageReactions
	if a.config.MessageContent {
		s.Identify.Intents |= discordgo.IntentMessageContent
	}
	s.AddHandler(func(_ *discordgo.Session, event *discordgo.Event) {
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

// dial keeps hold of the socket, since closing it is the only way to stop a
// session that is stuck.
func (c *connection) dial(ctx context.Context, network, address string) (net.Conn, error) {
	socket, err := new(net.Dialer).DialContext(ctx, network, address)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && c.ended {
		return nil, errors.Join(net.ErrClosed, socket.Close())
	}
	c.socket = socket
	return socket, err
}

func (c *connection) end() {
	c.ready.Store(false)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = true
	if c.socket != nil {
		_ = c.socket.Close()
	}
}

// serve opens or resumes the session, and returns when it is over.
func (c *connection) serve(ctx context.Context) error {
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
			return errors.New("the gateway closed it")
		case <-timeout:
			c.end()
			return errors.New("the gateway's handshake did not finish")
		case <-ctx.Done():
			c.end()
			return nil
		}
	}
}
