// Package trino reads one catalog of a Trino cluster. Go has no parser for its
// SQL, so the server's own planner says what a statement reads.
package trino

import (
	"cmp"
	"context"
	stdsql "database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/trinodb/trino-go-client/trino"

	"footnote/sql"
	"footnote/sql/internal/refuse"
	"footnote/sql/internal/server"
)

// schemaAge is long because listing a warehouse is slow. Analyze checks the
// tables of each statement afresh.
const schemaAge = time.Minute

type engine struct {
	pool *stdsql.DB
	// planner has no catalog or schema, so a short name reaches no table.
	planner         *stdsql.DB
	address         string
	catalog, schema string // schema is empty for all of them
	known           atomic.Pointer[known]
}

// Open returns an engine for trino://user@host:port/catalog/schema, where the
// schema is optional, with sessions that keep time in zone. It does not connect.
func Open(location string, zone *time.Location) (sql.Engine, error) {
	config, address, err := configure(location)
	if err != nil {
		return nil, server.BadURL("trino://user:password@host:8080/catalog/schema")
	}
	config.Source, config.TimeZone = cmp.Or(config.Source, "footnote"), zone.String()
	config.RequestRetryMaxAttempts = cmp.Or(config.RequestRetryMaxAttempts, new(3))
	e := &engine{address: address, catalog: config.Catalog, schema: config.Schema}
	if e.pool, err = openPool(config); err != nil {
		return nil, err
	}
	config.Catalog, config.Schema = "", ""
	e.planner, err = openPool(config)
	return e, err
}

// configure speaks HTTPS if there is a secret to send, or the URL asks for it.
func configure(location string) (config *trino.Config, address string, err error) {
	u, err := url.Parse(location)
	if err != nil {
		return nil, "", err
	}
	options := u.Query()
	_, hasPassword := u.User.Password()
	port := "8080"
	u.Scheme = "http"
	if hasPassword || options.Has("accessToken") || options.Get("tls") == "true" || u.Port() == "443" {
		u.Scheme, port = "https", "443"
	}
	options.Del("tls")
	u.Host, u.RawQuery = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)), options.Encode()
	u.User = cmp.Or(u.User, url.User("footnote"))
	config, err = trino.ParseDSN(u.String())
	if err == nil && (config.Catalog == "" || u.Hostname() == "") {
		err = errors.New("no host or catalog")
	}
	return config, u.Host, err
}

func openPool(config *trino.Config) (*stdsql.DB, error) {
	connector, err := trino.NewConnector(config)
	if err != nil {
		return nil, fmt.Errorf("its url cannot be used: %w", err)
	}
	pool := stdsql.OpenDB(connector)
	pool.SetMaxOpenConns(sql.MaxConnections)
	pool.SetConnMaxIdleTime(server.IdleTime)
	return pool, nil
}

func (*engine) Dialect() sql.Dialect { return dialect{} }

func (*engine) Freshness() sql.Freshness { return sql.Freshness{Describe: schemaAge, Guard: schemaAge} }

func (e *engine) Close() error { return errors.Join(e.pool.Close(), e.planner.Close()) }

// Account cannot ask: Trino's rights live in each cluster's access control.
func (e *engine) Account(context.Context) (*sql.Account, error) {
	return &sql.Account{Notes: []string{fmt.Sprintf(
		`Trino does not say whether the account can write; in its access control, give the user only {"catalog": %q, "allow": "read-only"}`, e.catalog)}}, nil
}

// session sets a timeout on the server. It also keeps the planner from dropping
// a subquery's ORDER BY, which would hide what that reads.
func session(ctx context.Context) stdsql.NamedArg {
	return stdsql.Named("X-Trino-Session", fmt.Sprintf("query_max_run_time=%dms,skip_redundant_sort=false", server.TimeLeft(ctx).Milliseconds()))
}

func (e *engine) Run(ctx context.Context, job sql.Job) ([]string, error) {
	columns, err := e.run(ctx, job)
	return columns, e.classify(err)
}

func (e *engine) run(ctx context.Context, job sql.Job) ([]string, error) {
	tokens, err := refuse.Shape(lexical.Scan(job.Statement))
	if err != nil {
		return nil, err
	}
	job.Statement = tokens.In(job.Statement) // the server takes no final semicolon
	// Rolling back must still work once ctx has ended.
	lasting, release := context.WithTimeout(context.WithoutCancel(ctx), server.TimeLeft(ctx)+server.ConnectTimeout)
	defer release()
	tx, err := e.pool.BeginTx(lasting, &stdsql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer tx.Rollback()
	if err := checkPlan(ctx, tx, job.Statement, job.MaxCost); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The client tells the server to stop only if it can first fetch another
	// page. Should none come, the server's own timeout ends the query.
	stop := func(rows *stdsql.Rows) {
		defer time.AfterFunc(server.TimeLeft(ctx)/2, cancel).Stop()
		_ = rows.Close() // the rows that were wanted are in
	}
	return server.Stream(ctx, stop, tx, job, decode, session(ctx))
}

// An estimate holds numbers of bytes, or "NaN" without statistics.
type estimate struct{ CPUCost any }

// checkPlan asks the server whether the very statement writes, and what it
// costs: the kilobytes that it would process.
func checkPlan(ctx context.Context, tx *stdsql.Tx, statement string, maxCost float64) error {
	var text []byte
	if err := tx.QueryRowContext(ctx, "EXPLAIN (TYPE IO, FORMAT JSON) "+statement, session(ctx)).Scan(&text); err != nil {
		return err
	}
	var plan struct {
		InputTableColumnInfos []struct{ Estimate estimate }
		OutputTable           any
		Estimate              estimate
	}
	if json.Unmarshal(text, &plan) != nil {
		return refuse.NotSelect()
	}
	if plan.OutputTable != nil {
		return refuse.Write()
	}
	var scanned float64
	for _, input := range plan.InputTableColumnInfos {
		bytes, _ := input.Estimate.CPUCost.(float64)
		scanned += bytes
	}
	if whole, _ := plan.Estimate.CPUCost.(float64); maxCost > 0 && max(whole, scanned)/1000 > maxCost {
		return refuse.TooCostly()
	}
	return nil
}

// position starts a message. It would mislead, since the planner sees the
// statement with stand-ins before it.
var position = regexp.MustCompile(`^line \d+:\d+: `)

// classify tells a fault in a statement from one in the cluster.
func (e *engine) classify(err error) error {
	fault, ok := errors.AsType[*trino.ErrTrino](err)
	switch {
	case !ok:
		return e.unreachable(err)
	case fault.ErrorName == "READ_ONLY_VIOLATION":
		return refuse.Write()
	case fault.ErrorType == "USER_ERROR" || fault.ErrorType == "INSUFFICIENT_RESOURCES" && fault.ErrorName != "QUERY_QUEUE_FULL":
		return refuse.Rejected(position.ReplaceAllString(fault.Message, ""), fault.ErrorName)
	}
	// A connector's message can quote the data that it failed to read.
	return fmt.Errorf("the cluster failed with %s; its query log has the cause", fault.ErrorName)
}

// unreachable says what to do about a failure to connect.
func (e *engine) unreachable(err error) error {
	if _, ok := errors.AsType[*sql.QueryError](err); ok || err == nil || errors.Is(err, sql.ErrStale) {
		return err
	}
	if fault, ok := errors.AsType[*trino.ErrTrino](err); ok {
		return server.Refused(e.address, position.ReplaceAllString(fault.Message, ""), fault.ErrorName)
	}
	if failed, ok := errors.AsType[*trino.ErrQueryFailed](err); ok && failed.StatusCode >= http.StatusBadRequest {
		return server.Refused(e.address, http.StatusText(failed.StatusCode), strconv.Itoa(failed.StatusCode))
	}
	return server.Unreachable(e.address, err)
}
