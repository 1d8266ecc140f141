// Package footnote holds the starting files that "bot init" writes, which are
// those at the top of the repository. The program is in cmd/bot.
package footnote

import "embed"

// Starter holds config.yaml and .env.example.
//
//go:embed config.yaml .env.example
var Starter embed.FS
