package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"footnote/internal/emoji"
)

// Store holds answers, ratings and verified queries.
type Store struct {
	URL string `yaml:"url"`
	// RetentionDays is how long an answer is kept; zero is for ever.
	RetentionDays int `yaml:"retention_days"`
}

// Feedback says how people rate answers and approve queries.
type Feedback struct {
	// Up, Down and Approve list emoji, by name or as themselves.
	Up      []string `yaml:"up"`
	Down    []string `yaml:"down"`
	Approve []string `yaml:"approve"`
	// ReviewChannel is told of nominations and thumbs-downs.
	ReviewChannel string `yaml:"review_channel"`
}

func (c *Config) defaultFeedback() {
	c.Feedback = Feedback{Up: []string{emoji.Up}, Down: []string{emoji.Down}, Approve: []string{emoji.Pin}}
}

var channelID = regexp.MustCompile(`^(?:slack:[CG][A-Z0-9]+|discord:\d+)$`)

func (c *Config) checkFeedback() error {
	if url := c.Store.URL; url != "" && !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return errors.New("store.url must start with postgres://; leave it empty to keep answers in data_dir")
	}
	if channel := c.Feedback.ReviewChannel; channel != "" && !channelID.MatchString(channel) {
		return fmt.Errorf(`feedback.review_channel is %.40q; give a channel's id, as in "slack:C034CD" or "discord:1234567890"`, channel)
	}
	return cmp.Or(within("store.retention_days", c.Store.RetentionDays, 0, 36_500), c.Feedback.checkEmoji())
}

func (f Feedback) checkEmoji() error {
	keys, meaning := []string{"up", "down", "approve"}, map[string]string{}
	for i, list := range [][]string{f.Up, f.Down, f.Approve} {
		for _, written := range list {
			same := emoji.Canonical(written)
			if same == "" || strings.ContainsAny(same, ", ") {
				return fmt.Errorf(`feedback.%s has %.40q, which is not one emoji; write a list such as ["📌", white_check_mark]`, keys[i], written)
			}
			if other := cmp.Or(meaning[same], keys[i]); other != keys[i] {
				return fmt.Errorf("%s is under both feedback.%s and feedback.%s; keep it under one", written, other, keys[i])
			}
			meaning[same] = keys[i]
		}
	}
	return nil
}
