package main

import (
	"encoding/json"
	"fmt"
	"testing"

	"footnote/agent"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
	"footnote/internal/testkit/slacktest"
	"footnote/rag/ragtest"
)

func TestAWarningIsShownOnEveryPlatform(t *testing.T) {
	const question, warning = "Which region has the highest total amount?", "The ranking ends in a tie: 2 rows are level at 30"
	slack, discord := slacktest.Start(t), discordtest.Start(t)
	f := folder{t, ragtest.Folder(t, map[string]string{
		"sales.csv": "region,amount\nNorth,10\nNorth,20\nSouth,30\nWest,5\n",
		"config.yaml": anyPort + fmt.Sprintf(`
databases: [{name: shop, url: sales.csv}]
slack: {bot_token: %s, app_token: %s, api_url: %q}
discord: {token: %s, guilds: [%s], message_content: true, api_url: %q}`,
			slacktest.BotToken, slacktest.AppToken, slack.URL, discordtest.Token, discordtest.Guild, discord.URL),
	})}
	_, terminal, _ := f.run(question+"\n", "chat")
	f.holds(terminal, "Warning: "+warning)
	f.holds(fmt.Sprint(f.ask(question).Warnings), warning)

	_, reply := f.serve().request("POST /query", fmt.Sprintf(`{"question": %q}`, question))
	var answer agent.Answer
	if err := json.Unmarshal([]byte(reply), &answer); err != nil {
		t.Fatal(err, reply)
	}
	f.holds(fmt.Sprint(answer.Warnings), warning)

	chattest.Eventually(t, "the bot logs in", func() bool { return discord.Logins() > 0 })
	for _, chat := range []chattest.Chat{slack, discord} {
		mentionBot(chat, question)
		chat.Seen().Await(warning)
	}
}
