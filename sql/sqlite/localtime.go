package sqlite

import (
	"database/sql/driver"
	"fmt"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
)

// SQLite knows no time zones, so connections get a function that does.
var readDriver = sync.OnceValue(func() *sqlite.Driver {
	d := new(sqlite.Driver)
	d.MustRegisterDeterministicScalarFunction("local_time", 2, localTime)
	return d
})

// LocalTime writes the time that clocks in zone show at the instant expr.
func (d dialect) LocalTime(expr, zone string) string {
	return "local_time(" + expr + ", " + d.String(zone) + ")"
}

var (
	instantLayouts = []string{"2006-01-0215:04:05Z07:00", "2006-01-0215:04:05", "2006-01-0215:04:05Z0700", "2006-01-0215:04:05Z07", "2006-01-0215:04Z07:00", "2006-01-0215:04"}
	// separators differ from one writer to the next, so they are dropped before parsing.
	separators = strings.NewReplacer("UTC", "", "T", "", " ", "")
	// zones caches each *time.Location by name, since loading one reads a file.
	zones sync.Map
)

// localTime takes a time with no zone for UTC, as SQLite does. It returns what is no time unchanged.
func localTime(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	name, _ := args[1].(string)
	zone, err := loadZone(name)
	if err != nil {
		return nil, err
	}
	text, _ := args[0].(string)
	text = separators.Replace(text)
	for _, layout := range instantLayouts {
		if instant, err := time.Parse(layout, text); err == nil {
			return instant.In(zone).Format(time.DateTime), nil
		}
	}
	return args[0], nil
}

func loadZone(name string) (*time.Location, error) {
	cached, _ := zones.Load(name)
	if zone, ok := cached.(*time.Location); ok {
		return zone, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("local_time takes a zone such as 'Europe/Paris', and not %.60q", name)
	}
	zones.Store(name, zone)
	return zone, nil
}
