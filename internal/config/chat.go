package config

// Chat tunes the flow that all platforms share.
type Chat struct{}

// Slack connects to a Slack workspace.
type Slack struct {
	BotToken      string `yaml:"bot_token"`
	AppToken      string `yaml:"app_token"`
	SigningSecret string `yaml:"signing_secret"`
	APIURL        string `yaml:"api_url"`
}

// Discord connects to Discord.
type Discord struct {
	Token  string   `yaml:"token"`
	Guilds []string `yaml:"guilds"`
	APIURL string   `yaml:"api_url"`
}

// HTTP is the bot's own server.
type HTTP struct {
	Listen string `yaml:"listen"`
}

// Redis holds state that replicas share.
type Redis struct {
	URL string `yaml:"url"`
}

// Store holds answers and ratings.
type Store struct{}

func (c *Config) defaultChat() { c.HTTP.Listen = "127.0.0.1:8080" }

func (c *Config) checkChat() error { return nil }
