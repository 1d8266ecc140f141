package demo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"footnote/internal/sqlitefile"
)

const (
	artistCount   = 60
	customerCount = 400
)

var (
	firstDay = time.Date(2023, 1, 1, 0, 0, 0, 0, time.UTC)
	lastDay  = time.Date(2025, 12, 31, 0, 0, 0, 0, time.UTC)

	// Lists put the commonest first.
	genres   = split("Rock, Pop, Electronic, Hip-Hop, Latin, Jazz, Metal, Folk, Classical, Blues")
	channels = split("web, mobile app, partner")
	cities   = split(`Chicago/United States, London/United Kingdom, Berlin/Germany, Austin/United States, Madrid/Spain, Lyon/France,
		Toronto/Canada, São Paulo/Brazil, Osaka/Japan, Hamburg/Germany, Leeds/United Kingdom, Valencia/Spain, Utrecht/Netherlands,
		Guadalajara/Mexico, Melbourne/Australia, Malmö/Sweden`)
	givenNames = split(`Amara, Ben, Camille, Daniel, Elena, Farid, Greta, Hugo, Inés, Jonas, Keiko, Liam, Marta, Noah, Olivia, Pedro,
		Rosa, Samir, Tessa, Viktor, Wen, Yara, Zoë, Arjun, Clara`)
	familyNames = split(`Almeida, Becker, Castillo, Dubois, Eriksson, Fischer, García, Hughes, Ito, Jansen, Kowalski, Lindgren, Moreau,
		Nakamura, Okafor, Patel, Quinn, Rossi, Santos, Turner, Vargas, Walsh, Yilmaz, Zimmermann`)
	adjectives = split(`Amber, Brass, Cobalt, Distant, Faded, Gilded, Hollow, Ivory, Lunar, Marble, Northern, Paper, Quiet, Rusted,
		Saffron, Tidal, Velvet, Winter, Wandering, Crooked`)
	bandNouns  = split("Herons, Lanterns, Pilots, Orchards, Foxes, Engines, Sparrows, Tailors, Comets, Ferrymen, Kites, Willows")
	titleNouns = split(`Avenue, Bloom, Compass, Daylight, Echo, Fields, Garden, Harbour, Island, Junction, Letters, Meridian, Nocturne,
		Overpass, Parade, Rain, Signal, Thread, Undertow, Voyage, Waltz, Window, Shoreline, Embers, Postcard, Skyline, Tremor, Mirage`)
	verbs = split("Chasing, Leaving, Finding, Painting, Crossing")
)

func split(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}

// createStore writes beside path and then renames, so that no process opens a
// half-made store.
func createStore(ctx context.Context, path string) error {
	dir, err := os.MkdirTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	draft := filepath.Join(dir, "store")
	uri, err := sqlitefile.URI(draft, nil)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", uri)
	if err != nil {
		return err
	}
	schema, err := files.ReadFile("files/schema.sql")
	if err == nil {
		_, err = db.ExecContext(ctx, "BEGIN;"+string(schema)+generate()+"COMMIT;")
	}
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// A generator makes the same rows every time.
type generator struct {
	*rand.Rand
	rows   map[string][]string
	used   map[string]bool
	prices []float64 // by track
	joined []time.Time
}

func generate() string {
	g := &generator{Rand: rand.New(rand.NewPCG(2023, 2025)), rows: map[string][]string{}, used: map[string]bool{}}
	for _, genre := range genres {
		g.insert("genres", genre)
	}
	for i := range artistCount {
		g.artist(i)
	}
	for i := range customerCount {
		g.customer(i)
	}
	for day := firstDay; !day.After(lastDay); day = day.AddDate(0, 0, 1) {
		g.sales(day)
	}
	var script strings.Builder
	for table, rows := range g.rows {
		fmt.Fprintf(&script, "INSERT INTO %s VALUES %s;\n", table, strings.Join(rows, ","))
	}
	return script.String()
}

// insert adds a row and returns its id. No text here holds a quote.
func (g *generator) insert(table string, values ...any) int {
	id := len(g.rows[table]) + 1
	cells := []string{strconv.Itoa(id)}
	for _, value := range values {
		cells = append(cells, fmt.Sprintf("'%v'", value)) // a column's type turns the text into a number
	}
	g.rows[table] = append(g.rows[table], "("+strings.Join(cells, ",")+")")
	return id
}

func (g *generator) any(list []string) string { return list[g.IntN(len(list))] }

// skewed picks among n, the first ones more often.
func (g *generator) skewed(n int) int { return int(float64(n) * math.Pow(g.Float64(), 1.8)) }

// unique joins one word from each list into a name that is not yet taken.
func (g *generator) unique(lists ...[]string) string {
	for {
		parts := make([]string, len(lists))
		for i, list := range lists {
			parts[i] = g.any(list)
		}
		if name := strings.Join(parts, " "); !g.used[name] {
			g.used[name] = true
			return name
		}
	}
}

func (g *generator) artist(i int) {
	name := g.unique([]string{"The"}, adjectives, bandNouns)
	if i%3 == 2 {
		name = g.unique(givenNames, familyNames)
	}
	artist, genre := g.insert("artists", name), g.skewed(len(genres))
	if i%6 == 0 { // every genre has an artist
		genre = i / 6
	}
	for range 1 + g.IntN(3) {
		released := firstDay.AddDate(0, 0, -1-g.IntN(12*365))
		album := g.insert("albums", g.unique(adjectives, titleNouns), artist, released.Format(time.DateOnly))
		for range 6 + g.IntN(5) {
			price := []float64{0.99, 1.29, 1.49}[g.skewed(3)]
			g.insert("tracks", g.unique(verbs, adjectives, titleNouns), album, genre+1, 140+g.IntN(260), price)
			g.prices = append(g.prices, price)
		}
	}
}

// customer signs a quarter of the customers up before the first sale, and the
// rest evenly after it.
func (g *generator) customer(i int) {
	name := g.unique(givenNames, familyNames)
	city, country, _ := strings.Cut(cities[g.skewed(len(cities))], "/")
	joined := firstDay.AddDate(0, 0, (i-customerCount/4)*4*365/customerCount)
	g.insert("customers", name, fmt.Sprintf("customer%d@example.com", i+1), city, country, joined.Format(time.DateOnly))
	g.joined = append(g.joined, joined)
}

// sales grow from year to year, and peak in December's promotion.
func (g *generator) sales(day time.Time) {
	demand, discount := 3+0.4*float64(day.Year()-firstDay.Year()), 1.0
	if day.Month() == time.December {
		demand, discount = demand*1.6, 0.8
	}
	customers := 0
	for customers < len(g.joined) && !g.joined[customers].After(day) {
		customers++
	}
	for i := range int(demand*(0.5+g.Float64()) + 0.5) {
		status := "paid"
		if g.IntN(25) == 0 {
			status = "refunded"
		}
		at := day.Add(time.Duration(8+i)*time.Hour + time.Duration(g.IntN(3600))*time.Second)
		customer, channel := 1+g.IntN(customers), channels[g.skewed(len(channels))]
		order := g.insert("orders", customer, g.delayed(at, channel).Format(time.DateTime), channel, status)
		for range 1 + g.skewed(7) {
			track := g.skewed(len(g.prices))
			g.insert("order_items", order, track+1, math.Round(g.prices[track]*discount*100)/100, 1+g.IntN(20)/19)
		}
	}
}

// delayed gives the demo a change to explain: the web checkout failed for most
// customers in August 2025, and they came back over the next three months.
func (g *generator) delayed(at time.Time, channel string) time.Time {
	n := len(g.rows["orders"])
	if at.Year() != 2025 || at.Month() != time.August || channel != "web" || n%10 == 0 {
		return at
	}
	return at.AddDate(0, 0, 31+n*7%60)
}
