package main

import (
	"encoding/json"
	"slices"
	"strings"

	"footnote/bench/modelstub"
)

// A task is a question about Chinook, what a model would reply to it, and
// something that the right result holds.
type task struct{ question, tables, sql, result string }

var tasks = []task{
	{"How many customers are there in Brazil?", "Customer", "SELECT COUNT(*) AS customers FROM Customer WHERE Country = 'Brazil'", "5"},
	{
		"Which five billing countries have the highest invoice total?", "Invoice",
		"SELECT BillingCountry, ROUND(SUM(Total), 2) AS total FROM Invoice GROUP BY BillingCountry ORDER BY total DESC LIMIT 5", "523.06",
	},
	{
		"Which artist has the most albums?", "Artist, Album",
		"SELECT a.Name, COUNT(*) AS albums FROM Artist a JOIN Album b ON b.ArtistId = a.ArtistId GROUP BY a.ArtistId ORDER BY albums DESC LIMIT 1", "Iron Maiden",
	},
	{
		"What do the invoice lines add up to for each genre?", "Genre, Track, InvoiceLine",
		"SELECT g.Name, ROUND(SUM(l.UnitPrice * l.Quantity), 2) AS revenue FROM InvoiceLine l JOIN Track t ON t.TrackId = l.TrackId " +
			"JOIN Genre g ON g.GenreId = t.GenreId GROUP BY g.GenreId ORDER BY revenue DESC", "826.65",
	},
	{
		"How many invoices were there in each year?", "Invoice",
		"SELECT strftime('%Y', InvoiceDate) AS year, COUNT(*) AS invoices FROM Invoice GROUP BY year ORDER BY year", "83",
	},
}

// play is a model that is always right at once. Its answer repeats the rows
// that it was shown, so an answer with the result proves that the query ran.
func play(r modelstub.Request) modelstub.Reply {
	asked, rows := r.Last("user"), r.Last("tool")
	at := slices.IndexFunc(tasks, func(t task) bool { return strings.HasSuffix(asked, t.question) || asked == t.sql })
	if at < 0 {
		return modelstub.Reply{Text: "That is not in the script."}
	}
	call := func(tool, key, value string) modelstub.Reply {
		arguments, _ := json.Marshal(map[string]string{key: value}) // texts always encode
		return modelstub.Reply{Tool: tool, Text: string(arguments)}
	}
	switch t := tasks[at]; {
	case r.Schema == "sql":
		return call("", "sql", t.sql)
	case slices.Contains(r.Tools, "sql_db_schema"):
		return call("sql_db_schema", "table_names", t.tables)
	case rows != "" && !strings.Contains(rows, "CREATE TABLE"):
		return modelstub.Reply{Text: "The result is " + rows}
	case slices.Contains(r.Tools, "run_sql"):
		return call("run_sql", "sql", t.sql)
	default:
		return call("sql_db_query", "query", t.sql)
	}
}
