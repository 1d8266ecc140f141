package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
	_ "time/tzdata" // time_zone must work where the system has no zone files

	"go.yaml.in/yaml/v3"

	"footnote/internal/textfile"
	"footnote/internal/yamlfile"
)

const (
	defaultFile = "config.yaml"
	maxFileSize = 4 << 20
)

// withoutFile stands in for a missing config.yaml, so that the usual variables
// work from any folder.
const withoutFile = `
model:
  base_url: ${OPENAI_BASE_URL}
  api_key: ${OPENAI_API_KEY}
  name: ${OPENAI_MODEL}
slack:
  bot_token: ${SLACK_BOT_TOKEN}
  app_token: ${SLACK_APP_TOKEN}
  signing_secret: ${SLACK_SIGNING_SECRET}
http:
  tokens:
    - {name: admin, role: admin, token: "${ADMIN_TOKEN}"}
    - {name: api, token: "${API_TOKEN}"}
`

// Flags are the settings given on the command line.
type Flags struct {
	File      string // empty means config.yaml, if there is one
	Databases []string
	Documents []string
}

// Load reads the configuration.
func Load(flags Flags) (*Config, error) {
	path := cmp.Or(flags.File, defaultFile)
	text, err := textfile.Read(path, maxFileSize)
	switch {
	case errors.Is(err, fs.ErrNotExist) && flags.File == "":
		text = withoutFile
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the config file %s does not exist; check the path given to --config", path)
	case err != nil:
		return nil, fmt.Errorf("cannot read the config file: %w", err)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	env, err := readEnvironment(filepath.Join(filepath.Dir(path), ".env"))
	if err != nil {
		return nil, err
	}
	c, document, err := decode(text, env)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	if err := c.complete(dir, document, flags); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := c.override(flags); err != nil {
		return nil, err
	}
	return c, nil
}

func decode(text string, env environment) (*Config, *yaml.Node, error) {
	text, fill := env.mark(text)
	document, err := yamlfile.Parse(text)
	if err != nil {
		return nil, nil, err
	}
	if err := env.checkBraces(document); err != nil {
		return nil, nil, err
	}
	fill(document)
	c := defaults()
	c.HTTP.Listen = env.listenAddress()
	return c, document, yamlfile.Decode(document, c)
}

// complete derives what the file implies, and checks the whole.
func (c *Config) complete(dir string, document *yaml.Node, flags Flags) (err error) {
	c.DataDir, c.CatalogDir = absolute(dir, c.DataDir), absolute(dir, c.CatalogDir)
	for i, path := range c.HTTP.BenchCases {
		c.HTTP.BenchCases[i] = absolute(dir, path)
	}
	if c.Redis.CAFile != "" {
		c.Redis.CAFile = absolute(dir, c.Redis.CAFile)
	}
	c.Location, err = time.LoadLocation(c.TimeZone)
	if err != nil || c.TimeZone == "Local" {
		return fmt.Errorf("time_zone %q is unknown; use a name such as UTC or Europe/Berlin", c.TimeZone)
	}
	if c.Directory, err = c.Access.directory(document); err != nil {
		return err
	}
	c.Overridden = len(flags.Databases)+len(flags.Documents) > 0
	c.Demo = c.Databases == nil && c.Documents == nil && !c.Overridden
	if err := c.locateSources(dir); err != nil {
		return err
	}
	return cmp.Or(c.Limits.check(), c.checkAgent(), c.checkDatabases(), c.checkDocuments(), c.checkChat(), c.checkFeedback(), c.Schedules.check(), c.checkHTTP())
}

func absolute(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func isWebAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func within[N int | float64 | time.Duration](key string, value, least, most N) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("%s is %v; set it between %v and %v", key, value, least, most)
}
