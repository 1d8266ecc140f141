package main

import (
	"fmt"
	"strings"
	"testing"

	"footnote/internal/testkit/chattest"
)

func TestPublicAnswersObeyTheChannelsRowRules(t *testing.T) {
	t.Parallel()
	f, slack, _ := withChats(t, fmt.Sprintf(`
access:
  roles:
    north: {rows: {shop.sales: "region = 'North'"}}
    own: {rows: {shop.sales: "region = :asker"}}
  channels: {"slack:C%s": north, "slack:C%s": own}`, chattest.General, chattest.Finance))
	f.serve()
	const question = "total revenue by region"
	mentionBot(slack, question)
	answer := slack.Seen().Await("North", "only part of the data")
	slack.Click(chattest.Analyst, answer, "CSV")
	if rows, _ := slack.Seen().File("result-1.csv"); !strings.Contains(rows, "North,30") || strings.Contains(rows+answer.Text, "South") {
		t.Errorf("the answer is %q, and its CSV %q", answer.Text, rows)
	}

	slack.Say(chattest.Words{Person: chattest.Analyst, Channel: chattest.Finance, Text: question, Mention: chattest.Bot})
	if private := slack.Seen().Await("South", "Why this route"); private.OnlyFor == "" {
		t.Errorf("under a personal rule, the channel sees %q", private.Text)
	}
}
