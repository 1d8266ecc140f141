package config

// A Database is a source that is queried with SQL.
type Database struct {
	Name string `yaml:"name"`
	// URL is a server's URL, or the absolute path of a file.
	URL string `yaml:"url"`
}

// Guard extends or narrows what statements may do.
type Guard struct{}

func (c *Config) defaultDatabases() {}

func (c *Config) checkDatabases() error { return nil }
