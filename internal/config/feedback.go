package config

import "errors"

// Store holds answers and ratings.
type Store struct {
	URL string `yaml:"url"`
}

// Feedback says how people rate answers and approve queries.
type Feedback struct{}

func (c *Config) defaultFeedback() {}

func (c *Config) checkFeedback() error {
	if c.Store.URL != "" {
		return errors.New("store.url is set, but this release keeps answers only in data_dir; leave it empty")
	}
	return nil
}
