package main

import (
	"context"
	"os"
	"os/user"
	"runtime"

	"golang.org/x/term"

	"footnote/adapters"
	"footnote/adapters/terminal"
)

type chatCommand struct{ roleFlag }

func (c chatCommand) Run(ctx context.Context, a *app) error {
	if _, err := a.principal(c.Role); err != nil {
		return err
	}
	config, err := a.flowConfig()
	if err != nil {
		return err
	}
	// The pace is there to share a server, and questions may come from a pipe.
	config.Limits.QuestionsPerMinute = 0
	// Windows' older console prints escape codes as they are.
	plainConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == ""
	session := terminal.New(terminal.Config{
		// A choice made in one role may name what another may not see.
		Person: localUser() + "/" + c.Role, Role: c.Role, In: a.stdin, Out: a.stdout, Folder: ".",
		Interactive: isTerminal(a.stdin) && isTerminal(a.stdout),
		Styled:      isTerminal(a.stdout) && !plainConsole && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	})
	return session.Run(ctx, adapters.New(config, session))
}

func localUser() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "user"
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
