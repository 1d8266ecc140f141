// Bot answers analysts' questions from databases and documents, in Slack,
// Discord, a browser and the terminal. Run "bot --help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"syscall"

	"github.com/alecthomas/kong"

	"footnote/internal/config"
)

// commandLine is everything that can be typed after "bot".
type commandLine struct {
	Config  string   `help:"Read this file instead of config.yaml." placeholder:"FILE"`
	DB      []string `help:"Use this database instead of the configured sources. Repeats." name:"db" sep:"none" placeholder:"URL_OR_FILE"`
	Docs    []string `help:"Use this file or folder instead of the configured sources. Repeats." sep:"none" placeholder:"PATH"`
	Verbose bool     `help:"Log every step to standard error." short:"v"`

	Ask       askCommand       `cmd:"" help:"Answer one question."`
	Route     routeCommand     `cmd:"" help:"Show where a question would be looked up."`
	Catalog   catalogCommand   `cmd:"" help:"Write or update the catalog file of each database."`
	Eval      evalCommand      `cmd:"" help:"Measure the bot on questions with known answers."`
	Chat      chatCommand      `cmd:"" default:"withargs" help:"Hold a conversation in the terminal."`
	Serve     serveCommand     `cmd:"" help:"Answer in Slack, Discord, a browser and over HTTP."`
	MCP       mcpCommand       `cmd:"" name:"mcp" help:"Offer the bot and its tools to another agent, over standard input and output."`
	SQL       sqlCommand       `cmd:"" name:"sql" help:"Run one statement through the guard."`
	Ingest    ingestCommand    `cmd:"" help:"Bring the document index up to date."`
	Search    searchCommand    `cmd:"" help:"Show the passages that a question finds."`
	Extract   extractCommand   `cmd:"" help:"Print the text that would be indexed for a file."`
	ReadFiles readFilesCommand `cmd:"" hidden:"" name:"read-files"`
	Feedback  feedbackCommands `cmd:"" help:"See how answers were rated, and manage verified queries."`
	Schedules scheduleCommands `cmd:"" help:"List, stop and resume schedules and alerts."`
	Trace     traceCommand     `cmd:"" help:"Show how a stored answer was found."`
	Backup    backupCommand    `cmd:"" help:"Copy what is stored in data_dir, also while the bot runs."`
	Init      initCommand      `cmd:"" help:"Write a starting config.yaml and .env."`
	Doctor    doctorCommand    `cmd:"" help:"Check the set-up, and say how to fix each fault."`
	Version   versionCommand   `cmd:"" help:"Print the version."`
}

// A standalone command works even where the configuration is missing or wrong.
type standalone interface{ needsNoConfig() }

// An exitCode ends a command that has already said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

const usageError exitCode = 2

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole program. It returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	e := &env{stdin: stdin, stdout: stdout, stderr: stderr}
	err := execute(ctx, args, e)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err != nil {
		fmt.Fprintln(stderr, "bot:", e.secrets.Hide(err.Error()))
		return 1
	}
	return 0
}

func execute(ctx context.Context, args []string, e *env) (err error) {
	var line commandLine
	helped := false
	parser, err := kong.New(&line,
		kong.Name("bot"),
		kong.Description("Footnote answers questions from your databases and documents, and cites every number."),
		kong.Writers(e.stdout, e.stderr),
		kong.Exit(func(int) { helped = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	if err != nil {
		return err
	}
	command, err := parser.Parse(args)
	if helped {
		return nil
	}
	if err != nil {
		fmt.Fprintf(e.stderr, "bot: %.300s; see \"bot --help\"\n", err)
		return usageError
	}
	flags := config.Flags{File: line.Config, Databases: line.DB, Documents: line.Docs}
	if _, ok := reflect.TypeAssert[standalone](command.Selected().Target); ok {
		return command.Run(e, flags)
	}
	if err := e.configure(flags, line.Verbose); err != nil {
		return err
	}
	if e.cfg.Demo {
		if err := e.useDemo(ctx); err != nil {
			return err
		}
	}
	defer func() { err = errors.Join(err, e.close()) }()
	a := newApp(ctx, e)
	return command.Run(e, a, a.stores, a.databases, a.documents)
}
