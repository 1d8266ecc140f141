// Package postgres reads PostgreSQL databases. Statements are parsed with
// PostgreSQL's own grammar, and run in a read-only transaction.
package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"

	"footnote/sql"
	"footnote/sql/internal/refuse"
	"footnote/sql/internal/server"
)

const maxRowBytes = 32 << 20

type engine struct {
	pool    *pgxpool.Pool
	zone    *time.Location
	catalog atomic.Pointer[catalog] // from the latest Inspect
}

// Open returns an engine for the database at a postgres:// URL, whose sessions
// keep time in zone. It does not connect.
func Open(url string, zone *time.Location) (sql.Engine, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil { // which can quote the password
		return nil, server.BadURL("postgres://user:password@host:5432/database")
	}
	config.MaxConns, config.MinConns, config.MaxConnIdleTime = sql.MaxConnections, 0, server.IdleTime
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return true }
	conn := config.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, server.ConnectTimeout)
	conn.MaxProtocolMessageBodyLen = maxRowBytes
	conn.DefaultQueryExecMode = pgx.QueryExecModeExec // named statements do not survive a pooler
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "footnote")
	conn.RuntimeParams["client_encoding"] = "UTF8"
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	go warmParser()
	return &engine{pool: pool, zone: zone}, nil
}

func (*engine) Dialect() sql.Dialect { return dialect{} }

func (*engine) Freshness() sql.Freshness { return sql.Freshness{Describe: server.SchemaAge} }

func (e *engine) Close() error {
	e.pool.Close()
	return nil
}

// settings make the server read a statement as the guard did, and write values
// as decode expects. JIT compilation is off because it cannot be cancelled.
const settings = `SELECT pg_catalog.set_config(name, value, true) FROM (VALUES
	('search_path', $1), ('statement_timeout', $2), ('timezone', $3), ('standard_conforming_strings', 'on'),
	('datestyle', 'ISO'), ('intervalstyle', 'postgres'), ('bytea_output', 'hex'), ('extra_float_digits', '3'), ('jit', 'off')
) AS setting (name, value)`

func (e *engine) Run(ctx context.Context, job sql.Job) (columns []string, err error) {
	c := e.catalog.Load()
	err = e.readOnly(ctx, func(tx pgx.Tx) error {
		timeout := strconv.FormatInt(server.TimeLeft(ctx).Milliseconds(), 10)
		if _, err := tx.Exec(ctx, settings, c.searchPath, timeout, e.zone.String()); err != nil {
			return err
		}
		if err := checkCost(ctx, tx.Conn().PgConn(), job); err != nil {
			return err
		}
		columns, err = c.stream(ctx, tx.Conn().PgConn(), job)
		return err
	})
	return columns, e.classify(err)
}

// readOnly lends a transaction that cannot write and is never committed.
func (e *engine) readOnly(ctx context.Context, use func(pgx.Tx) error) error {
	tx, err := e.pool.BeginTx(ctx, pgx.TxOptions{AccessMode: pgx.ReadOnly, IsoLevel: pgx.RepeatableRead})
	if err != nil {
		return e.unreachable(err)
	}
	defer func() { _ = tx.Rollback(ctx) }() // failing closes the connection, which rolls back too
	return use(tx)
}

func checkCost(ctx context.Context, conn *pgconn.PgConn, job sql.Job) error {
	if job.MaxCost == 0 {
		return nil
	}
	result := conn.ExecParams(ctx, "EXPLAIN (FORMAT JSON) "+job.Statement, nil, nil, nil, nil).Read()
	if result.Err != nil {
		return result.Err
	}
	var plans []struct {
		Plan struct {
			Cost float64 `json:"Total Cost"`
		}
	}
	if err := json.Unmarshal(result.Rows[0][0], &plans); err != nil {
		return fmt.Errorf("reading the query's plan: %w", err)
	}
	if plans[0].Plan.Cost > job.MaxCost {
		return refuse.TooCostly()
	}
	return nil
}

// stream uses the extended protocol, under which the server too accepts only
// one statement.
func (c *catalog) stream(ctx context.Context, conn *pgconn.PgConn, job sql.Job) ([]string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	result := conn.ExecParams(ctx, job.Statement, nil, nil, nil, nil)
	more := true
	for more && result.NextRow() {
		row := make([]any, len(result.Values()))
		for i, text := range result.Values() {
			if text != nil {
				row[i] = c.decode(result.FieldDescriptions()[i].DataTypeOID, string(text))
			}
		}
		more = job.Emit(row)
	}
	columns := make([]string, len(result.FieldDescriptions()))
	for i, field := range result.FieldDescriptions() {
		columns[i] = field.Name
	}
	if !more {
		// A short remainder is cheaper to skip than a connection is to replace.
		defer time.AfterFunc(server.DrainTime, cancel).Stop()
		_, _ = result.Close() // the rows that were wanted are in
		return columns, nil
	}
	_, err := result.Close()
	return columns, err
}

// classify tells a fault in a statement from one in the server, by SQLSTATE.
func (e *engine) classify(err error) error {
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return refuse.Invalid("A row is larger than %d MiB; select fewer or shorter columns.", maxRowBytes>>20)
	}
	fault, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	switch fault.Code[:min(2, len(fault.Code))] {
	case "08", "40", "53", "57", "58", "XX":
		return err
	case "25":
		return refuse.Write()
	}
	// The server's own hint is left out: it may suggest a closed column.
	return refuse.Rejected(fault.Message, fault.Code)
}

// unreachable says what to do about a failure to connect.
func (e *engine) unreachable(err error) error {
	config := e.pool.Config().ConnConfig
	address := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok {
		return server.Refused(address, fault.Message, fault.Code)
	}
	return server.Unreachable(address, err)
}
