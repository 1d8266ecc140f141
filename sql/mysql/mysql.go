// Package mysql reads MySQL and MariaDB databases. Statements are parsed with
// TiDB's MySQL grammar, and run in a read-only transaction.
package mysql

import (
	"context"
	stdsql "database/sql"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"

	"footnote/sql"
	"footnote/sql/internal/refuse"
	"footnote/sql/internal/server"
)

type engine struct {
	pool     *stdsql.DB
	address  string
	database string
	zone     *time.Location
	catalog  atomic.Pointer[catalog] // from the latest Inspect
}

// Open returns an engine for the database at a mysql:// URL, whose sessions
// keep time in zone. It does not connect.
func Open(location string, zone *time.Location) (sql.Engine, error) {
	config, err := configure(location)
	if err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	pool := stdsql.OpenDB(connector)
	pool.SetMaxOpenConns(sql.MaxConnections)
	pool.SetMaxIdleConns(sql.MaxConnections)
	pool.SetConnMaxIdleTime(server.IdleTime)
	return &engine{pool: pool, address: config.Addr, database: config.DBName, zone: zone}, nil
}

func (e *engine) Dialect() sql.Dialect { return dialect{e.database} }

func (*engine) Freshness() sql.Freshness { return sql.Freshness{Describe: server.SchemaAge} }

func (e *engine) Close() error { return e.pool.Close() }

// connect bounds the handshake too, which the driver's own timeout does not.
func (e *engine) connect(ctx context.Context) (*stdsql.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, server.ConnectTimeout)
	defer cancel()
	conn, err := e.pool.Conn(ctx)
	if fault, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return nil, server.Refused(e.address, fault.Message, strconv.Itoa(int(fault.Number)))
	} else if err != nil {
		return nil, server.Unreachable(e.address, err)
	}
	return conn, nil
}

func classify(err error) error {
	fault, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return err
	}
	const diskFull, outOfMemory, shutdown, lockWait, interrupted, killed = 1021, 1037, 1053, 1205, 1317, 1927
	switch fault.Number {
	case diskFull, outOfMemory, shutdown, lockWait, interrupted, killed:
		return err
	}
	if string(fault.SQLState[:]) == "25006" {
		return refuse.Write()
	}
	return refuse.Rejected(fault.Message, fmt.Sprint(fault.Number))
}
