package review

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/sql"
)

// A timeCheck finds times that are read otherwise than they are stored.
type timeCheck struct{ *reviewer }

func (r timeCheck) checkTimes(ctx context.Context, b *bind.Block) {
	for e := range b.Exprs() {
		r.checkLastDay(ctx, e)
		r.checkEpoch(e)
		for _, arg := range e.Args {
			if column := r.Column(arg); column != nil {
				r.checkTextDate(e, column)
				r.checkZone(e, arg, column)
			}
		}
	}
	for _, order := range b.OrderBy {
		column := r.Column(order.Expr)
		if i := b.Position(order.Expr); i >= 0 {
			column = b.Outputs[i].Column
		}
		if column != nil && !sortsByTime(textFormat(column)) {
			r.reportTextDate(column)
		}
	}
}

func isComparison(e *sqltree.Expr) bool { return e.Is("=", "<>", "<", "<=", ">", ">=", "BETWEEN") }

// readsDate reports whether e takes its argument for a date.
func readsDate(e *sqltree.Expr) bool {
	return e.Is("DATE", "DATETIME", "STRFTIME", "JULIANDAY", "YEAR", "MONTH", "QUARTER", "DATE_FORMAT", "DATE_TRUNC", "EXTRACT")
}

// dateLiteral returns the text of '2025-01-31' or DATE '2025-01-31', or "".
func dateLiteral(e *sqltree.Expr) string {
	if e.Kind == sqltree.Cast || e.Is("DATE") && len(e.Args) == 1 {
		return dateLiteral(e.Args[0])
	}
	if _, _, ok := parseDate(e.Text); ok && e.Kind == sqltree.String {
		return e.Text
	}
	return ""
}

func hasDateLiteral(e *sqltree.Expr) bool {
	return slices.ContainsFunc(e.Args, func(arg *sqltree.Expr) bool { return dateLiteral(arg) != "" })
}

// checkLastDay finds a bound such as '2025-11-30' that stops at that day's first moment.
func (r timeCheck) checkLastDay(ctx context.Context, e *sqltree.Expr) {
	if !e.Is("BETWEEN", "<=", "=") {
		return
	}
	term, bound := e.Args[0], e.Args[len(e.Args)-1]
	column := r.Column(term)
	if term.Is("LOCAL_TIME") && len(term.Args) > 0 {
		column = r.Column(term.Args[0])
	}
	last, err := time.Parse(time.DateOnly, dateLiteral(bound))
	if err != nil || column == nil || !column.IsDate() || slices.Equal(column.Sample.Profile.DateFormats, []string{"YYYY-MM-DD"}) {
		return
	}
	name, next := r.clock.Date(column, r.DB.Dialect.Ident(column.Name)), last.AddDate(0, 0, 1)
	lost := fmt.Sprintf("SELECT 1 FROM %s WHERE %s > %s AND %[2]s < %[4]s LIMIT 1", r.DB.TableSQL(column.Table), name, r.clock.Day(column, last), r.clock.Day(column, next))
	if rows, _ := r.probe(ctx, lost, 1); len(rows) > 0 {
		r.report(Finding{
			Kind:    LastDay,
			Warning: fmt.Sprintf("The query stops at the first moment of %s, and misses the rows of %s later that day.", last.Format(time.DateOnly), column.Table.ID()),
			Repair:  fmt.Sprintf("%s has times of day, so a day as its upper bound loses most of that day. Use >= the first day and < the day after the last.", column),
		})
	}
}

// checkEpoch finds a Unix time that is taken for one in another unit, or for a date.
func (r timeCheck) checkEpoch(e *sqltree.Expr) {
	for _, arg := range e.Args {
		column, perSecond := r.epoch(arg)
		if column == nil {
			continue
		}
		isUnix := slices.ContainsFunc(e.Args, func(modifier *sqltree.Expr) bool { return modifier.Text == "unixepoch" || modifier.Text == "auto" })
		wrong := false
		switch {
		case e.Is("TO_TIMESTAMP", "FROM_UNIXTIME"), readsDate(e) && isUnix:
			wrong = !isAbout(perSecond, 1)
		case readsDate(e):
			wrong = true
		case isComparison(e):
			wrong = hasDateLiteral(e) || slices.ContainsFunc(e.Args, func(other *sqltree.Expr) bool {
				_, its := r.epoch(other)
				return its > 0 && !isAbout(its, perSecond)
			})
		}
		if unit, _ := column.EpochUnit(); wrong {
			r.report(Finding{
				Kind:    Epoch,
				Warning: fmt.Sprintf("%s is a Unix time in %s, and the query does not read it as one.", column, unit),
				Repair:  fmt.Sprintf("%s is a Unix time in %s. Convert it from that unit in %s.", column, unit, r.quote(e)),
			})
		}
	}
}

func isAbout(a, b float64) bool { return math.Abs(a/b-1) < 0.01 }

// epoch returns how many of e's units make a second, if it is a Unix time, and else 0.
// column is set if it is made from one.
func (r timeCheck) epoch(e *sqltree.Expr) (column *schema.Column, perSecond float64) {
	switch {
	case r.Column(e) != nil:
		if _, perSecond := r.Column(e).EpochUnit(); perSecond > 0 {
			return r.Column(e), perSecond
		}
	case e.Kind == sqltree.Number:
		n, _ := strconv.ParseFloat(e.Text, 64)
		_, perSecond = schema.EpochUnitOf(n)
		return nil, perSecond
	case e.Is("UNIXEPOCH", "UNIX_TIMESTAMP", "TO_UNIXTIME"),
		e.Is("STRFTIME", "EXTRACT", "DATE_PART") && len(e.Args) > 0 && slices.Contains([]string{"%s", "epoch"}, strings.ToLower(e.Args[0].Text)):
		return nil, 1
	case e.Kind == sqltree.Cast, e.Is("+", "-", "FLOOR", "ROUND") && len(e.Args) > 0:
		if len(e.Args) == 2 && r.Column(e.Args[1]) != nil {
			return nil, 0 // a length of time
		}
		return r.epoch(e.Args[0])
	case e.Is("*", "/", "DIV") && e.Args[1].Kind == sqltree.Number:
		factor, _ := strconv.ParseFloat(e.Args[1].Text, 64)
		if !e.Is("*") {
			factor = 1 / factor
		}
		column, perSecond = r.epoch(e.Args[0])
		return column, perSecond * factor
	}
	return nil, 0
}

// textFormat returns how a column writes its dates, if that is not ISO's way.
func textFormat(c *schema.Column) string {
	if formats := c.Sample.Profile.DateFormats; len(formats) > 0 && !strings.HasPrefix(formats[0], "YYYY-MM") && !c.IsKey() {
		return formats[0]
	}
	return ""
}

func sortsByTime(format string) bool { return format == "" || strings.HasPrefix(format, "YYYY") }

// checkTextDate finds a date such as 31/01/2025 that is compared or cut as if it were ISO's.
func (r timeCheck) checkTextDate(e *sqltree.Expr, column *schema.Column) {
	format := textFormat(column)
	orders := e.Is("<", "<=", ">", ">=", "BETWEEN", "MIN", "MAX")
	takenForISO := readsDate(e) || (isComparison(e) || e.Is("LIKE") && !strings.HasPrefix(format, "YYYY")) && hasDateLiteral(e)
	if format != "" && (takenForISO || orders && !sortsByTime(format)) {
		r.reportTextDate(column)
	}
}

func (r timeCheck) reportTextDate(column *schema.Column) {
	format := strings.Join(column.Sample.Profile.DateFormats, " or ")
	r.report(Finding{
		Kind:    TextDate,
		Warning: fmt.Sprintf("%s holds dates as text in the form %s, which the query does not put in order of time.", column, format),
		Repair:  fmt.Sprintf("%s is text in the form %s. Convert it to a date before you compare, sort or cut it.", column, format),
	})
}

// checkZone finds a time with a zone whose day is not taken in the team's own.
func (r timeCheck) checkZone(e, arg *sqltree.Expr, column *schema.Column) {
	zone := r.Now.Location()
	cuts := readsDate(e) && !e.Is("JULIANDAY") && (zone.String() != "UTC" || len(e.Args) > 2) || e.Is("SUBSTR", "SUBSTRING")
	byDay := slices.ContainsFunc(e.Args, func(bound *sqltree.Expr) bool {
		_, unit, ok := parseDate(dateLiteral(bound))
		return ok && (unit != sql.Day || len(strings.TrimRight(dateLiteral(bound), "%")) == len(time.DateOnly))
	})
	if r.clock.Converts(column) && (cuts || byDay && (isComparison(e) || e.Is("LIKE"))) {
		r.report(Finding{
			Kind:    TimeZone,
			Warning: fmt.Sprintf("The days of %s are not taken in %s, so rows near midnight may fall on the wrong one.", column, zone),
			Repair:  fmt.Sprintf("%s holds times with a zone. Write %s in its place.", column, r.clock.Date(column, r.text(arg))),
		})
	}
}
