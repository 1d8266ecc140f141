package discord

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

// The library's gateway client has four faults that no setting changes. So it is
// given one end of a pipe, and a relay passes its frames on, except that:
//
//   - a session is resumed at its own address, which the library ignores;
//   - no close frame is sent, since the library's would end the session for good;
//   - a socket carries one login, where the library would answer op 9 with
//     another at once, without end;
//   - silence ends the socket in seconds, where the library waits for minutes.

// ackTimeout is how long the gateway may take to answer a heartbeat.
const ackTimeout = 10 * time.Second

var errInvalidSession = errors.New("the gateway declared the session invalid")

// A relay carries one WebSocket between the library and the gateway.
type relay struct {
	library net.Conn
	// scheme is that of the address which the library dialled, and resumeURL, if set, replaces that address.
	scheme, resumeURL string
}

// run returns when either side has gone, or ctx ends.
func (r relay) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = r.library.Close() })
	gateway, err := r.upgrade(ctx)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = gateway.Close() })

	var awaitingReply atomic.Bool
	silence := time.AfterFunc(ackTimeout, cancel)
	defer silence.Stop()
	go func() {
		defer cancel()
		heard := writerFunc(func(data []byte) (int, error) {
			silence.Stop()
			awaitingReply.Store(false)
			return r.library.Write(data)
		})
		_, _ = io.Copy(heard, gateway) // the library reports the loss
	}()
	// The library writes each frame whole, and a pipe keeps writes apart.
	for frame, loggedIn := make([]byte, 8192), false; ; {
		n, err := r.library.Read(frame)
		if err != nil || n < 2 {
			return nil
		}
		// Only a login is too long for the one-byte form of a frame's length.
		kind, isLogin := int(frame[0]&0x0f), frame[1]&0x7f > 125
		switch {
		case kind == websocket.CloseMessage:
			return nil
		case isLogin && loggedIn:
			return errInvalidSession
		case kind == websocket.TextMessage && !awaitingReply.Swap(true):
			silence.Reset(ackTimeout)
		}
		loggedIn = loggedIn || kind == websocket.TextMessage // the first is IDENTIFY or RESUME
		if _, err := gateway.Write(frame[:n]); err != nil {
			return err
		}
	}
}

// upgrade makes the library's opening request, through any proxy and with TLS.
func (r relay) upgrade(ctx context.Context) (io.ReadWriteCloser, error) {
	request, err := http.ReadRequest(bufio.NewReader(r.library))
	if err != nil {
		return nil, err
	}
	request.URL.Scheme, request.URL.Host = r.scheme, request.Host
	if resume, err := url.Parse(r.resumeURL); err == nil && resume.Host != "" {
		request.Host, request.URL.Host, request.URL.Path = resume.Host, resume.Host, resume.Path
	}
	response, err := http.DefaultTransport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	gateway, upgraded := response.Body.(io.ReadWriteCloser)
	if !upgraded {
		return nil, errors.Join(fmt.Errorf("the gateway answered %s", response.Status), response.Body.Close())
	}
	response.Body = nil
	if err := response.Write(r.library); err != nil {
		return nil, errors.Join(err, gateway.Close())
	}
	return gateway, nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }
