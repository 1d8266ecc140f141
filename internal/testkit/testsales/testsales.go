// Package testsales makes the shipments of a wholesaler, with all that moves real
// figures when nothing has happened: weekdays, seasons, growth, good and bad days,
// and a few large clients whose appetite varies from month to month.
package testsales

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// Catalog defines the metrics of the tables that Script makes.
const Catalog = `version: 1
metrics:
  turnover: {sql: SUM(shipments.net_value), date: shipments.booked_at, format: money}
  basket size: {sql: AVG(shipments.net_value), date: shipments.booked_at}
  active clients: {sql: COUNT(DISTINCT shipments.client_id), date: shipments.booked_at}
`

// Large is how many clients are large. They come first, and bring a fifth of the turnover.
const Large = 4

const clients = 200

var (
	towns       = strings.Fields("Oslo Bergen Porto Braga Graz Linz Cork Sligo")
	territories = strings.Fields("Norway Portugal Austria Ireland") // of two towns each
	tiers       = strings.Fields("basic plus premium")
	families    = strings.Fields("paint timber tools seeds lamps")
	carriers    = strings.Fields("road rail air")
	weekdays    = [7]float64{0.6, 1.2, 1.15, 1.1, 1.1, 1.15, 0.7}
)

// A Shipment is one row, with what it belongs to.
type Shipment struct {
	At                    time.Time
	Client                int
	Family, Carrier       string
	Town, Territory, Tier string
	Value                 float64
}

// A Business says what to make.
type Business struct {
	Seed uint64
	// From and To bound the days, and PerDay is how many shipments an average one has.
	From, To time.Time
	PerDay   float64
	// Plant, if set, may change a shipment, and says how many times as often it happens.
	Plant func(*Shipment) float64
}

func shipmentOf(client int) Shipment {
	town := client * 7 / 3 % len(towns)
	return Shipment{Client: client, Town: towns[town], Territory: territories[town/2], Tier: tiers[client/5%len(tiers)]}
}

// Shipments returns the same rows for the same seed.
func (b Business) Shipments() (all []Shipment) {
	const largeShare, largeSize = 0.04, 6
	random := rand.New(rand.NewPCG(b.Seed, 1))
	around := func(spread float64) float64 { return math.Exp(spread*random.NormFloat64() - spread*spread/2) }
	count := func(mean float64) (n int) { // Poisson
		for sum := random.ExpFloat64(); sum < mean; sum += random.ExpFloat64() {
			n++
		}
		return n
	}
	ship := func(day time.Time, client int, size float64) {
		s := shipmentOf(client)
		s.At, s.Value = day.Add(time.Duration(random.IntN(24*60))*time.Minute), 400*size*around(0.6)
		s.Family, s.Carrier = families[random.IntN(len(families))], carriers[random.IntN(5)%len(carriers)]
		times := 1.0
		if b.Plant != nil {
			times = b.Plant(&s)
		}
		s.Value = math.Round(100*s.Value) / 100
		for range int(times + random.Float64()) {
			all = append(all, s)
		}
	}
	var appetites [Large]float64
	phase := 2 * math.Pi * random.Float64()
	for day := b.From; day.Before(b.To); day = day.AddDate(0, 0, 1) {
		years := day.Sub(b.From).Hours() / 24 / 365
		demand := b.PerDay * weekdays[day.Weekday()] * (1 + 0.2*math.Sin(2*math.Pi*years+phase)) * (1 + 0.1*years) * around(0.03)
		for client := range Large {
			if day.Day() == 1 || appetites[client] == 0 {
				appetites[client] = around(0.3)
			}
			for range count(demand * largeShare / Large * appetites[client]) {
				ship(day, client, largeSize)
			}
		}
		for range count(demand * (1 - largeShare)) {
			ship(day, Large+random.IntN(clients-Large), 1)
		}
	}
	return all
}

// Script returns SQL that makes the tables, with timestamp as the type of a time.
func (b Business) Script(timestamp string) string {
	var script strings.Builder
	fmt.Fprintf(&script, `CREATE TABLE clients (id INTEGER PRIMARY KEY, name TEXT, town TEXT, territory TEXT, tier TEXT);
CREATE TABLE shipments (id INTEGER PRIMARY KEY, client_id INTEGER REFERENCES clients (id), booked_at %s, family TEXT, carrier TEXT, net_value DECIMAL(12, 2));
`, timestamp)
	insert := func(table string, rows int, row func(int) string) {
		const atOnce = 2000
		for i := range rows {
			if i%atOnce == 0 {
				script.WriteString("INSERT INTO " + table + " VALUES ")
			}
			end := ", "
			if i%atOnce == atOnce-1 || i == rows-1 {
				end = ";\n"
			}
			fmt.Fprintf(&script, "(%d, %s)%s", i, row(i), end)
		}
	}
	insert("clients", clients, func(i int) string {
		c := shipmentOf(i)
		return fmt.Sprintf("'Client %d', '%s', '%s', '%s'", i, c.Town, c.Territory, c.Tier)
	})
	all := b.Shipments()
	insert("shipments", len(all), func(i int) string {
		s := all[i]
		return fmt.Sprintf("%d, '%s', '%s', '%s', %.2f", s.Client, s.At.Format(time.DateTime), s.Family, s.Carrier, s.Value)
	})
	return script.String()
}
