// Package config reads config.yaml and .env into checked, typed settings.
package config

import (
	"cmp"
	"math"
	"time"

	"footnote/internal/access"
)

// Config is every setting, with defaults filled in and paths made absolute.
type Config struct {
	DataDir    string `yaml:"data_dir"`
	CatalogDir string `yaml:"catalog_dir"`
	TimeZone   string `yaml:"time_zone"`
	Calendar   `yaml:",inline"`

	Model     Model     `yaml:"model"`
	Embedding Embedding `yaml:"embedding"`
	Judge     Judge     `yaml:"judge"`
	Agent     Agent     `yaml:"agent"`
	Router    Router    `yaml:"router"`
	Limits    Limits    `yaml:"limits"`
	Access    Access    `yaml:"access"`

	Databases []Database `yaml:"databases"`
	Guard     Guard      `yaml:"guard"`

	Documents []Documents `yaml:"documents"`
	Search    Search      `yaml:"search"`
	Weaviate  Weaviate    `yaml:"weaviate"`

	Chat    Chat    `yaml:"chat"`
	Slack   Slack   `yaml:"slack"`
	Discord Discord `yaml:"discord"`
	Redis   Redis   `yaml:"redis"`

	Store     Store     `yaml:"store"`
	Feedback  Feedback  `yaml:"feedback"`
	Schedules Schedules `yaml:"schedules"`

	HTTP      HTTP      `yaml:"http"`
	Health    Health    `yaml:"health"`
	Telemetry Telemetry `yaml:"telemetry"`

	// Demo is set when no source is declared, so that the built-in demo serves.
	Demo bool `yaml:"-"`
	// Overridden is set when --db or --docs replaced the configured sources.
	Overridden bool              `yaml:"-"`
	Location   *time.Location    `yaml:"-"`
	Directory  *access.Directory `yaml:"-"`
}

// Limits bound what one question, person or day may use.
type Limits struct {
	Rows               int           `yaml:"rows"`
	CSVRows            int           `yaml:"csv_rows"`
	FileMB             int           `yaml:"file_mb"`
	Files              int           `yaml:"files"`
	QueryTimeout       time.Duration `yaml:"query_timeout"`
	QuestionsPerMinute int           `yaml:"questions_per_minute"`
	TokensPerDay       int           `yaml:"tokens_per_day"`
}

func defaults() *Config {
	c := &Config{
		DataDir:    ".footnote",
		CatalogDir: "catalog",
		TimeZone:   "UTC",
		Limits:     Limits{Rows: 100, CSVRows: 50_000, FileMB: 25, Files: 10, QueryTimeout: 10 * time.Second, QuestionsPerMinute: 20},
		Schedules:  Schedules{MinInterval: 15 * time.Minute, PerPerson: 20},
		Access:     Access{DefaultRole: access.AnalystRole},
	}
	c.defaultAgent()
	c.defaultDatabases()
	c.defaultDocuments()
	c.defaultChat()
	c.defaultFeedback()
	c.defaultHTTP()
	return c
}

// check lets zero stand for no limit on questions and tokens.
func (l Limits) check() error {
	return cmp.Or(
		within("limits.rows", l.Rows, 1, 1_000_000),
		within("limits.csv_rows", l.CSVRows, 1, 1_000_000),
		within("limits.file_mb", l.FileMB, 1, 500),
		within("limits.files", l.Files, 1, 100),
		within("limits.query_timeout", l.QueryTimeout, time.Millisecond, time.Hour),
		within("limits.questions_per_minute", l.QuestionsPerMinute, 0, 1_000_000_000),
		within("limits.tokens_per_day", l.TokensPerDay, 0, math.MaxInt),
	)
}
