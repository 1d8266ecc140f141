package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
	"footnote/internal/testkit/modeltest"
	"footnote/internal/testkit/slacktest"
	"footnote/rag/ragtest"
)

const againstTarget = "How did revenue do against target, by region?"

var targets = chattest.File{Name: "targets.csv", Content: "Targets for the year\n\nregion,target\nNorth,25\nSouth,40\nEast,9\n"}

// comparer plays a model that joins the shop to the targets, if it is shown them.
func comparer(r modeltest.Request) string {
	prompt := fmt.Sprint(r.Messages)
	switch {
	case strings.Contains(prompt, "Our own database combined"):
		return `{"kind":"answer","answer":"North made 30 against 25, and South 35 against 40 [2].","show":2}`
	case strings.Contains(prompt, `<database name="targets.csv"`):
		return `{"kind":"tools","tools":[{"tool":"run_sql","database":"shop","sql":"SELECT region, SUM(revenue) AS revenue FROM sales GROUP BY region"},
			{"tool":"combine","sql":"SELECT r.region, r.revenue, t.target FROM result_1 r JOIN targets t ON t.region = r.region"}]}`
	}
	return `{"kind":"no_data","sentence":"There are no targets."}`
}

func withChats(t *testing.T, config string) (folder, *slacktest.Server, *discordtest.Server) {
	slack, discord, model := slacktest.Start(t), discordtest.Start(t), modeltest.Start(t, modeltest.OpenAI, comparer)
	return folder{t, ragtest.Folder(t, map[string]string{
		"sales.csv": "region,revenue\nNorth,10\nNorth,20\nSouth,35\n",
		"config.yaml": anyPort + config + fmt.Sprintf(`
databases: [{name: shop, url: sales.csv}]
model: {base_url: %q, api_key: %s}
slack: {bot_token: %s, app_token: %s, api_url: %q}
discord: {token: %s, guilds: [%s], message_content: true, api_url: %q}`,
			model.URL, modeltest.Key, slacktest.BotToken, slacktest.AppToken, slack.URL, discordtest.Token, discordtest.Guild, discord.URL),
	})}, slack, discord
}

func drop(chat chattest.Chat, thread, text string, files ...chattest.File) string {
	return chat.Say(chattest.Words{Person: chattest.Analyst, Channel: chattest.General, Thread: thread, Text: text, Mention: chattest.Bot, Files: files})
}

func TestADroppedSheetIsJoinedToTheDatabase(t *testing.T) {
	t.Parallel()
	f, slack, discord := withChats(t, "")
	chats, threads := []chattest.Chat{slack, discord}, map[chattest.Chat]string{}
	first := f.serve()
	chattest.Eventually(t, "the bot logs in", func() bool { return discord.Logins() > 0 })
	for _, chat := range chats {
		threads[chat] = drop(chat, "", "", targets)
		chat.Seen().Await("I read targets.csv: targets, with 3 rows of region and target")
	}

	// The next process has only the shared state, as another replica would.
	first.stop()
	if err := os.RemoveAll(filepath.Join(f.dir, ".footnote", "cache")); err != nil {
		t.Fatal(err)
	}
	f.serve()
	for _, chat := range chats {
		drop(chat, threads[chat], againstTarget)
		chat.Seen().Await("South 35 against 40", "combines shop [2] and targets.csv [3]", `"East" in targets.csv has no match in shop`)
		drop(chat, "", againstTarget)
		chat.Seen().Await("There are no targets")
		drop(chat, threads[chat], "reset")
		drop(chat, threads[chat], againstTarget)
		chat.Seen().Await("There are no targets")
	}
	discord.Use(chattest.Analyst, chattest.General, "ask", map[string]any{"question": againstTarget, "file": targets})
	discord.Seen().Await("I read targets.csv", "South 35 against 40")
}

func TestAFileThatCannotBeUsedGetsAReason(t *testing.T) {
	t.Parallel()
	f, slack, discord := withChats(t, "limits: {file_mb: 1, files: 1}")
	bot := f.serve()
	chattest.Eventually(t, "the bot logs in", func() bool { return discord.Logins() > 0 })
	for _, chat := range []chattest.Chat{slack, discord} {
		thread := drop(chat, "", againstTarget, chattest.File{Name: "big.csv", Content: strings.Repeat("1\n", 600_000)})
		chat.Seen().Await("I cannot use big.csv: it is larger than 1 MB", "I have not answered")
		drop(chat, thread, "", chattest.File{Name: "book.xlsx", Content: "text"}, chattest.File{Name: "photo.png", Content: "x"})
		chat.Seen().Await("book.xlsx: it is not an xlsx workbook", "photo.png: only CSV")
		// The last asker needs no mention.
		chat.Say(chattest.Words{Person: chattest.Analyst, Channel: chattest.General, Thread: thread, Files: []chattest.File{targets, {Name: "b.csv", Content: "n\n1\n"}}})
		chat.Seen().Await("I read targets.csv", "b.csv: a conversation holds at most 1 file")
		drop(chat, thread, "", chattest.File{Name: "targets.csv", Content: "region,target\nNorth,1\n"})
		chat.Seen().Await("with 1 row", "It replaces the earlier file")
	}
	slack.Revoke("files:read")
	drop(slack, "", "", targets)
	slack.Seen().Await("add the scope files:read")

	_, reply := bot.request("POST /files?name=targets.csv", targets.Content)
	var upload struct{ Conversation string }
	if err := json.Unmarshal([]byte(reply), &upload); err != nil {
		t.Fatal(err, reply)
	}
	_, reply = bot.request("POST /query", fmt.Sprintf(`{"question": %q, "conversation": %q}`, againstTarget, upload.Conversation))
	f.holds(reply, "South 35 against 40")
	_, reply = bot.request("POST /files?name=big.csv", strings.Repeat("1\n", 600_000))
	f.holds(reply, "larger than 1 MB")
}
