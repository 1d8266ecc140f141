package config

import (
	"cmp"
	"time"
)

// Schedules bounds scheduled answers and alerts.
type Schedules struct {
	// MinInterval is the least time between two runs, and how often a limit is checked.
	MinInterval time.Duration `yaml:"min_interval"`
	// PerPerson is how many a person may have. Zero turns schedules off.
	PerPerson int `yaml:"per_person"`
}

func (s Schedules) check() error {
	return cmp.Or(
		within("schedules.min_interval", s.MinInterval, time.Minute, 24*time.Hour),
		within("schedules.per_person", s.PerPerson, 0, 100),
	)
}
