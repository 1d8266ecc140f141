package mysql

import (
	"context"
	stdsql "database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"footnote/sql"
	"footnote/sql/internal/refuse"
	"footnote/sql/internal/server"
)

func (e *engine) Run(ctx context.Context, job sql.Job) ([]string, error) {
	conn, err := e.connect(ctx)
	if err != nil {
		return nil, err
	}
	var id int64
	if err := conn.QueryRowContext(ctx, "SELECT CONNECTION_ID()").Scan(&id); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	columns, err := e.run(ctx, cancel, conn, job)
	if ctx.Err() != nil {
		// The driver only hangs up, and the server would work on.
		_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // so that it is not lent again
		e.kill(context.WithoutCancel(ctx), id)
	}
	_ = conn.Close() // it fails only if it is closed already
	return columns, classify(err)
}

func (e *engine) kill(ctx context.Context, id int64) {
	ctx, cancel := context.WithTimeout(ctx, server.ConnectTimeout)
	defer cancel()
	_, _ = e.pool.ExecContext(ctx, fmt.Sprint("KILL ", id)) // it may be gone; if not, the server's timeout ends it
}

func (e *engine) run(ctx context.Context, cancel func(), conn *stdsql.Conn, job sql.Job) ([]string, error) {
	zone, settings := e.settings(ctx)
	if _, err := conn.ExecContext(ctx, settings); err != nil {
		return nil, err
	}
	tx, err := conn.BeginTx(ctx, &stdsql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer tx.Rollback()
	if err := checkCost(ctx, tx, job); err != nil {
		return nil, err
	}
	// A short remainder is cheaper to skip than a connection is to replace.
	skip := func(rows *stdsql.Rows) {
		defer time.AfterFunc(server.DrainTime, cancel).Stop()
		for rows.Next() {
		}
	}
	return server.Stream(ctx, skip, tx, job, func(typeName string, value any) any { return decode(typeName, value, zone) })
}

// settings returns the statement that readies a session, and the zone that it
// sets: a fixed offset, if the server has no tables of zones.
func (e *engine) settings(ctx context.Context) (*time.Location, string) {
	c, now := e.catalog.Load(), time.Now().In(e.zone)
	zone, name := e.zone, e.zone.String()
	if !c.knowsZone {
		_, offset := now.Zone()
		zone, name = time.FixedZone("", offset), now.Format("-07:00")
	}
	left := server.TimeLeft(ctx)
	limits := fmt.Sprint("max_execution_time = ", left.Milliseconds())
	if c.mariaDB { // which also ends a long recursion without an error
		limits = fmt.Sprintf("max_statement_time = %.3f, max_recursive_iterations = 4294967295", left.Seconds())
	}
	return zone, fmt.Sprintf("SET time_zone = %s, %s", dialect{}.String(name), limits)
}

func checkCost(ctx context.Context, tx *stdsql.Tx, job sql.Job) error {
	if job.MaxCost == 0 {
		return nil
	}
	var text []byte
	if err := tx.QueryRowContext(ctx, "EXPLAIN FORMAT=JSON "+job.Statement).Scan(&text); err != nil {
		return err
	}
	var plan any
	// MariaDB's plans have no cost in these units, and are not always JSON.
	if json.Unmarshal(text, &plan) == nil && highestCost(plan) > job.MaxCost {
		return refuse.TooCostly()
	}
	return nil
}

// highestCost understands both versions of MySQL's plans.
func highestCost(plan any) (cost float64) {
	switch node := plan.(type) {
	case []any:
		for _, child := range node {
			cost = max(cost, highestCost(child))
		}
	case map[string]any:
		for key, child := range node {
			if key == "query_cost" || key == "estimated_total_cost" {
				own, _ := strconv.ParseFloat(fmt.Sprint(child), 64)
				cost = max(cost, own)
			}
			cost = max(cost, highestCost(child))
		}
	}
	return cost
}
