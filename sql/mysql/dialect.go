package mysql

import (
	"fmt"
	"strings"
	"time"

	"github.com/pingcap/tidb/pkg/parser"

	"footnote/sql"
	"footnote/sql/internal/names"
	"footnote/sql/internal/rewrite"
)

type dialect struct{ database string }

func (dialect) Name() string { return "MySQL" }

func (dialect) Advice() string {
	return "Put text in single quotes and awkward names in backticks; a table's name must keep its case. Join text with CONCAT, never ||. " +
		"For dates use DATE_FORMAT, YEAR, TIMESTAMPDIFF and INTERVAL 7 DAY. " +
		"There is no FULL JOIN, and no variables or hints are allowed. Name columns instead of *."
}

func (dialect) Ident(name string) string {
	if names.Plain(name) && name[0] != '_' && !keywords[strings.ToLower(name)] { // _utf8 and its kin are prefixes
		return name
	}
	return names.Quote(name, "`")
}

func (dialect) String(text string) string {
	return names.Quote(strings.ReplaceAll(text, `\`, `\\`), "'")
}

// Day gives an instant as seconds, which is exact even on a server that does
// not know the zone.
func (d dialect) Day(day string, kind sql.Kind, zone string) string {
	if location, err := time.LoadLocation(zone); err == nil && kind == sql.Instant {
		if start, err := time.ParseInLocation(time.DateOnly, day, location); err == nil && start.Unix() > 0 && start.Year() < 2038 {
			return fmt.Sprintf("FROM_UNIXTIME(%d)", start.Unix())
		}
	}
	return d.String(day)
}

func (dialect) DropsFractions() bool { return false }

// Period needs no zone: a TIMESTAMP is read in the session's.
func (d dialect) Period(expr string, unit sql.Unit, kind sql.Kind, calendar sql.Calendar) string {
	if calendar.IsFiscal(unit) {
		shifted := fmt.Sprintf("DATE_ADD(%s, INTERVAL %d MONTH)", expr, calendar.YearLead)
		return "CONCAT('FY', " + d.Period(shifted, unit, kind, sql.Calendar{}) + ")"
	}
	switch unit {
	case sql.Year:
		return fmt.Sprintf("DATE_FORMAT(%s, '%%Y')", expr)
	case sql.Quarter:
		return fmt.Sprintf("CONCAT(YEAR(%s), '-Q', QUARTER(%[1]s))", expr)
	case sql.Month:
		return fmt.Sprintf("DATE_FORMAT(%s, '%%Y-%%m')", expr)
	case sql.Week:
		days := "WEEKDAY(" + expr + ")"
		if calendar.WeekLead > 0 {
			days = fmt.Sprintf("MOD(%s + %d, 7)", days, calendar.WeekLead)
		}
		expr = fmt.Sprintf("DATE_SUB(%s, INTERVAL %s DAY)", expr, days)
	}
	return fmt.Sprintf("DATE_FORMAT(%s, '%%Y-%%m-%%d')", expr)
}

func (d dialect) Rewriting() rewrite.Syntax {
	return rewrite.Syntax{Scan: lexical.Scan, Schema: d.database, Fence: "LIMIT 9223372036854775807"}
}

// keywords are those that the parser reserves, and those that only servers do.
var keywords = func() names.Set {
	reserved := names.NewSet(`accessible asensitive before condition connection cube current_role dec declare deterministic each empty
		external function get grouping insensitive io_after_gtids io_before_gtids json_table lateral library loop manual
		master_bind modifies offset optimizer_costs parallel portion purge qualify reads resignal return returning schema
		schemas sensitive separator signal specific system undo`)
	for _, keyword := range parser.Keywords {
		if keyword.Reserved {
			reserved[strings.ToLower(keyword.Word)] = true
		}
	}
	return reserved
}()
