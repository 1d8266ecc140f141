// Package server holds what the engines for database servers agree on: how
// long to wait, and how to word a failure to connect.
package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"
)

// Times that are the same for every server.
const (
	ConnectTimeout = 5 * time.Second
	StampTimeout   = 15 * time.Second
	IdleTime       = 5 * time.Minute
	// SchemaAge is how long a schema is described without being read again.
	SchemaAge = 5 * time.Second
	// DrainTime is spent skipping unwanted rows before a query is cancelled.
	DrainTime = 20 * time.Millisecond
)

// TimeLeft is the timeout to set on the server. It ends just after ctx does,
// and stops the query if the cancellation is lost or this process dies.
func TimeLeft(ctx context.Context) time.Duration {
	const margin = 100 * time.Millisecond
	deadline, ok := ctx.Deadline()
	if !ok {
		return time.Hour
	}
	return max(time.Until(deadline), 0) + margin
}

// BadURL reports a URL that cannot be used, without repeating it.
func BadURL(form string) error {
	return fmt.Errorf("its url cannot be used; write it as %s, with special characters in the password percent-encoded", form)
}

// Refused reports a server that answered and would not have the connection.
func Refused(address, message, code string) error {
	return fmt.Errorf("%s refused the connection: %s (%s); check the user, password and database in its url", address, message, code)
}

// Unreachable reports a server that did not answer.
func Unreachable(address string, err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	cause := strings.Join(strings.Fields(err.Error()), " ")
	if network, ok := errors.AsType[*net.OpError](err); ok {
		cause = network.Err.Error()
	} else if errors.Is(err, context.DeadlineExceeded) {
		cause = "timed out"
	}
	return fmt.Errorf("%s cannot be reached (%s); check that the server is up, and the host and port in its url", address, cause)
}
