package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"time"

	"footnote/feedback"
)

const (
	mostListed = 20
	// Every time zone's midnight falls on a quarter of an hour.
	quarterHour = `900000000`

	tallied = `(
		SELECT answer_id, count(*) FILTER (WHERE rating = 'up') AS up, count(*) FILTER (WHERE rating = 'down') AS down
		FROM @ratings GROUP BY answer_id) t`
)

func (s store) Summary(ctx context.Context, since time.Time) (summary feedback.Summary, err error) {
	err = errors.Join(s.tally(ctx, since, &summary), s.worst(ctx, since, &summary), s.gaps(ctx, since, &summary))
	return summary, explain("sum up the answers", err)
}

type groups map[string]feedback.Tally

func (g groups) add(name string, t feedback.Tally) {
	sum := g[name]
	g[name] = feedback.Tally{Answers: sum.Answers + t.Answers, Up: sum.Up + t.Up, Down: sum.Down + t.Down}
}

func (g groups) list() []feedback.Group {
	list := []feedback.Group{}
	for _, name := range slices.Sorted(maps.Keys(g)) {
		if name != "" {
			list = append(list, feedback.Group{Name: name, Tally: g[name]})
		}
	}
	return list
}

func (s store) tally(ctx context.Context, since time.Time, summary *feedback.Summary) error {
	total, routes, sources, databases, weeks := groups{}, groups{}, groups{}, groups{}, groups{}
	_, err := all(ctx, s.reports, func(rows *sql.Rows, _ *struct{}) error {
		var route, source, database string
		var at time.Time
		var t feedback.Tally
		err := rows.Scan(&route, &source, &database, instant{&at}, &t.Answers, &t.Up, &t.Down)
		at = at.In(since.Location())
		total.add("", t)
		routes.add(route, t)
		sources.add(source, t)
		databases.add(database, t)
		weeks.add(at.AddDate(0, 0, -int(at.Weekday()+6)%7).Format(time.DateOnly), t)
		return err
	}, `SELECT a.route, a.source, a.database, min(a.at), count(*), coalesce(sum(t.up), 0), coalesce(sum(t.down), 0)
		FROM @answers a LEFT JOIN `+tallied+` ON t.answer_id = a.id
		WHERE a.at >= $1 GROUP BY a.route, a.source, a.database, a.at / `+quarterHour, since.UnixMicro())
	summary.Tally, summary.ByRoute, summary.BySource = total[""], routes.list(), sources.list()
	summary.ByDatabase, summary.ByWeek = databases.list(), weeks.list()
	return err
}

func (s store) worst(ctx context.Context, since time.Time, summary *feedback.Summary) error {
	worst, err := all(ctx, s.reports, func(rows *sql.Rows, c *feedback.Complaint) error {
		return rows.Scan(&c.Answer, &c.Question, &c.Private, &c.Up, &c.Down)
	}, `SELECT a.id, a.question, a.private, t.up, t.down FROM `+tallied+` JOIN @answers a ON a.id = t.answer_id
		WHERE t.down > 0 AND a.at >= $1 ORDER BY t.up - t.down, a.at DESC LIMIT $2`, since.UnixMicro(), mostListed)
	if err != nil {
		return err
	}
	summary.Worst = []feedback.Complaint{}
	for _, c := range worst {
		comments, err := all(ctx, s.reports, scanValue[string],
			`SELECT comment FROM @ratings WHERE answer_id = $1 AND rating = 'down' AND comment <> '' ORDER BY at LIMIT $2`, string(c.Answer), mostListed)
		if err != nil {
			return err
		}
		c.Comments = append([]string{}, comments...)
		summary.Worst = append(summary.Worst, c)
	}
	return nil
}

func (s store) gaps(ctx context.Context, since time.Time, summary *feedback.Summary) error {
	gaps, err := all(ctx, s.reports, func(rows *sql.Rows, g *feedback.Gap) error {
		return rows.Scan(&g.Question, &g.Times, instant{&g.Last}, &g.Private)
	}, `SELECT min(question), count(*), max(at), count(*) FILTER (WHERE NOT private) = 0 FROM @answers
		WHERE outcome = 'no_data' AND at >= $1 GROUP BY question_key ORDER BY 2 DESC, 3 DESC LIMIT $2`, since.UnixMicro(), mostListed)
	summary.NoData = append([]feedback.Gap{}, gaps...)
	return err
}
