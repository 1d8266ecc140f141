package sqlitefile

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"
)

// maxStatements is more than any one store has.
const maxStatements = 64

// A connector's connections keep their compiled statements. The driver compiles
// one at each use, which costs more than running most of them.
type connector struct{ driver.Connector }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &connection{conn.(driverConn), map[string]statement{}}, nil
}

type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// A connection is used by one goroutine at a time.
type connection struct {
	driverConn
	idle map[string]statement
}

// take lends a statement, so that a query may be run again within its own rows.
func (c *connection) take(ctx context.Context, text string) (statement, error) {
	if s, ok := c.idle[text]; ok {
		delete(c.idle, text)
		return s, nil
	}
	s, err := c.PrepareContext(ctx, text)
	if err != nil {
		return nil, err
	}
	return s.(statement), nil
}

// release keeps a statement, unless its use ended in an error, which it returns.
func (c *connection) release(text string, s statement, err error) error {
	if err != nil || c.idle[text] != nil || len(c.idle) >= maxStatements {
		_ = s.Close() // it can only repeat err
	} else {
		c.idle[text] = s
	}
	return err
}

func (c *connection) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	if len(args) == 0 { // scripts and pragmas
		return c.driverConn.ExecContext(ctx, text, args)
	}
	s, err := c.take(ctx, text)
	if err != nil {
		return nil, err
	}
	result, err := s.ExecContext(ctx, args)
	return result, c.release(text, s, err)
}

func (c *connection) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	if len(args) == 0 && !strings.HasPrefix(text, "SELECT") {
		return c.driverConn.QueryContext(ctx, text, args)
	}
	s, err := c.take(ctx, text)
	if err != nil {
		return nil, err
	}
	found, err := s.QueryContext(ctx, args)
	if err != nil {
		return nil, c.release(text, s, err)
	}
	return rows{found, func() error { return c.release(text, s, found.Close()) }}, nil
}

func (c *connection) Close() (err error) {
	for _, s := range c.idle {
		err = errors.Join(err, s.Close())
	}
	return errors.Join(err, c.driverConn.Close())
}

type rows struct {
	driver.Rows
	close func() error
}

func (r rows) Close() error { return r.close() }
